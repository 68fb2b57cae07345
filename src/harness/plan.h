/* Selected cases, multiplied out by size and parameter, and checked before any of them runs. */
#ifndef UMSCOPE_HARNESS_PLAN_H
#define UMSCOPE_HARNESS_PLAN_H

#include "base/alloc.h"
#include "harness/series.h"
#include "model/budget.h"
#include "store/json.h"

struct plan_options {
    const struct series *sizes; /* in whole pages; NULL for each case's own */
    bool quick;                 /* take the quick suite's smaller sizes */
    const char **settings;      /* "NAME=VALUES" from --set; ends with NULL */
    int64_t repetitions;        /* 0 for each case's own */
};

struct step {
    json_t *identity; /* the start of its entry in the result: name, question, bytes, parameters */
    int64_t repetitions;
    uint64_t footprint;       /* the most it holds on either side */
    struct error skip_reason; /* set if it is known beforehand that it cannot run */
};

struct plan {
    LIST_OF(struct step) steps;
    bool sizes_were_given;
};

bool plan_make(struct plan *plan, const json_t *selected, const struct plan_options *options,
               struct error *error);
/* A size the user gave that is over the budget is an error. A default one is skipped. */
bool plan_fit(struct plan *plan, struct memory_amounts available, struct error *error);
void plan_free(struct plan *plan);

#endif
