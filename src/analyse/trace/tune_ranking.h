/* Judging policies by their timed runs: the document that schemas/tune.schema.json describes. */
#ifndef UMSCOPE_ANALYSE_TUNE_RANKING_H
#define UMSCOPE_ANALYSE_TUNE_RANKING_H

#include "analyse/trace/policy.h"
#include "store/document.h"

#define FEWEST_ROUNDS 3
#define MOST_ROUNDS 100

extern const struct document_format tune_format;

enum measure {
    MEASURE_PROGRAM,
    MEASURE_WORK, /* the program without CUDA's start and end, which no policy changes but are noisy
                   */
    MEASURE_GPU_STEP,
    MEASURE_KERNELS,
    MEASURE_END
};

struct trial {
    enum policy policy; /* POLICY_END for the program as it is */
    size_t runs;
    double samples[MEASURE_END][MOST_ROUNDS]; /* nanoseconds; NaN if not observed */
    uint64_t output_hashes[MOST_ROUNDS];
    int64_t calls, calls_refused, h2d_bytes, d2h_bytes; /* in the last run */
    struct error failure;                               /* empty unless a run failed */
};

/* trials[0] is the program as it is. Takes over `targets`, from plan_targets. */
json_t *tune_rank(const struct trial *trials, size_t count, json_t *targets);

#endif
