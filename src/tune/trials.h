/*
 * Timed runs of a program, as it is and as each candidate, within a budget. A timed run has in it
 * only what the candidate would have in real use, so that measuring favours none.
 */
#ifndef UMSCOPE_TUNE_TRIALS_H
#define UMSCOPE_TUNE_TRIALS_H

#include "tune/hidden_run.h"

/* Nothing is claimed from fewer runs. */
#define FEWEST_ROUNDS 3
#define MOST_ROUNDS 100
#define MOST_CANDIDATES 24

enum measure {
    MEASURE_PROGRAM,
    MEASURE_WORK,  /* without CUDA's start and end, which no plan changes but which are noisy */
    MEASURE_RANGE, /* inside the NVTX range that the user named */
    MEASURE_END
};

struct candidate {
    const char *name;
    const struct plan *plan; /* NULL to change nothing */
    char *const *words;      /* another command, or NULL for the program */
    size_t runs;
    double samples[MEASURE_END][MOST_ROUNDS]; /* nanoseconds; NaN if not observed */
    struct {
        size_t runs;
        uint64_t hash; /* of the first */
        bool varies, printed;
    } output;
    int64_t calls, calls_refused, helped_bytes; /* in the last run */
    int64_t peak_bytes;                         /* the same, of host memory */
    int64_t h2d_bytes, d2h_bytes;               /* from a run of their own, if there was one */
    const char *failure;                        /* or NULL */
    int complexity; /* of candidates that cannot be told apart, the least wins */
    bool dropped, overran;
};

struct trials {
    struct arena *arena;
    struct repeated_program *program;
    struct text_list command; /* as it may be stored */
    enum source source;
    const char *range; /* or NULL */
    /* Is told of each run before it starts, and may end the trials by returning false. */
    bool (*before_run)(const struct trials *trials, const char *name);

    struct candidate candidates[MOST_CANDIDATES]; /* the first is the program as it is */
    size_t count;
    struct text_list untried; /* the changes to a plan that there was no room for */
    int64_t began, budget;    /* 0 for no limit. No run is cut short for it */
    int64_t most_runs;        /* of the program, the one that was learnt from included */
    /* The last run was cut short, failed, or was not the program's own, and may have left files so.
     */
    bool files_in_doubt;
    /* Why they are over, if they are. */
    bool out_of_time, declined;
    struct error failure;
};

/* It copies the plan. NULL if there is no room. */
struct candidate *trials_enter(struct trials *trials, const char *name, const struct plan *plan,
                               int complexity);
/* Whether so many more runs would fit the budget. */
bool trials_afford(const struct trials *trials, size_t runs);
/* One timed run. False, and nothing more may be run, once the trials are over. */
bool trials_time(struct trials *trials, struct candidate *candidate);
/* One run with the driver's counters, for the bytes that moved. Its time is not used. */
void trials_count(struct trials *trials, struct candidate *candidate);
/* If the program's files are in doubt, runs it once more as it is. */
void trials_restore_files(struct trials *trials);

/* The one that candidates are ranked by. */
enum measure trials_measure(const struct trials *trials);
/* Its median by that; infinite if it has not run, failed, or changed the output. */
double candidate_time(const struct trials *trials, const struct candidate *candidate);
/* Unknown if the program prints nothing, or its own output varies. */
enum truth candidate_keeps_output(const struct candidate *candidate,
                                  const struct candidate *baseline);

#endif
