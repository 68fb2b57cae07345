/* Judging figures, for the comparisons of results and of traces. */
#ifndef UMSCOPE_ANALYSE_COMPARE_JUDGE_H
#define UMSCOPE_ANALYSE_COMPARE_JUDGE_H

#include "analyse/compare/compare.h"

enum verdict {
    VERDICT_REGRESSION,
    VERDICT_IMPROVEMENT,
    VERDICT_NOTE, /* worth knowing, and neither */
    VERDICT_END
};

struct judge {
    struct compare_budgets budgets;
    json_t *changes;
    int64_t figures, unjudged;
    const char *subject, *phase; /* what the next changes are about; `phase` may be NULL */
};

struct figure_pair {
    const char *name, *unit;
    double before, after;
    double allowed; /* as a fraction of the smaller */
    double least;   /* a difference up to this is never a change */
};

/* Records a regression or an improvement, if it is one. */
void judge_figure(struct judge *judge, struct figure_pair pair);
/* Records a change that is no figure. */
void judge_event(struct judge *judge, enum verdict verdict, const char *format, ...) PRINTF_LIKE(3);
/* The bytes and faults of two phases, or of two traces' totals, for one round. */
void judge_counts(struct judge *judge, const json_t *before, const json_t *after);

void compare_results(struct judge *judge, const json_t *before, const json_t *after);
void compare_traces(struct judge *judge, const json_t *before, const json_t *after);
/* The "platform_changes". */
json_t *compare_platforms(const json_t *before, const json_t *after);

extern const char *const verdict_names[VERDICT_END];

#endif
