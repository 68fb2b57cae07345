/* What tuning found: the document that schemas/tune.schema.json describes. */
#ifndef UMSCOPE_TUNE_RANKING_H
#define UMSCOPE_TUNE_RANKING_H

#include "tune/trials.h"

enum difference {
    DIFFERENCE_FASTER,
    DIFFERENCE_SLOWER,
    DIFFERENCE_SAME,
    DIFFERENCE_END
};

struct timing {
    double median_ns;
    LIST_OF(double) samples;
    double speedup;  /* the baseline's median over this one */
    double noise_ns; /* how far apart the medians must be to count as different */
    enum difference change;
};

/* Best first. */
enum standing {
    STANDING_HELPS,
    STANDING_HELPS_GPU_STEP, /* only in rankings that timed kernels */
    STANDING_NO_CHANGE,
    STANDING_UNPROVEN, /* too few runs to say */
    STANDING_NOT_APPLIED,
    STANDING_HURTS,
    STANDING_CHANGES_OUTPUT,
    STANDING_FAILED,
    STANDING_END
};

struct trial {
    const char *name;
    struct timing timings[MEASURE_END];
    struct timing gpu_step, kernels; /* old rankings have them; timing kernels slows a program */
    int64_t h2d_bytes, d2h_bytes, calls, calls_refused;
    enum truth same_output, printed;
    const char *failure;
    enum standing verdict;
    bool dropped, overran;
};

struct tune_target {
    int64_t allocation;
    const char *allocation_name;
    int64_t bytes;
    const char *kernel;
    int64_t launches, faulting_launches;
    const char *code;
};

struct tune_ranking {
    struct text_list command;
    const char *gpu;
    const char *range;   /* the NVTX range that it ranks by, or NULL for the work */
    const char *against; /* the other command, if it compares two */
    int64_t allocation, rounds, runs, duration_ns;
    const char *best;       /* NULL if none helps */
    const char *stopped_by; /* "budget" or "interrupt", if that cut it short */
    struct trial *baseline; /* NULL if nothing was timed */
    LIST_OF(struct trial) policies;
    struct text_list untried; /* the changes to a plan that there was no room for */
    LIST_OF(struct tune_target) targets;
    struct plan *plan; /* the best one */
};

extern const struct document_format tune_format;
extern const struct codec tune_ranking_codec;

/* It lives in the arena of the trials, and borrows from the summary, which may be empty. */
struct tune_ranking tune_rank(const struct trials *trials, const struct trace_summary *learnt,
                              int64_t allocation);
/* NULL if none helps. */
const struct trial *tune_best(const struct tune_ranking *ranking);

#endif
