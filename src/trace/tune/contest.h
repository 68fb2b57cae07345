/* Timed runs of a program, as it is and under plans, within a budget. */
#ifndef UMSCOPE_TRACE_TUNE_CONTEST_H
#define UMSCOPE_TRACE_TUNE_CONTEST_H

#include "trace/tune/rehearsal.h"

#define FEWEST_ROUNDS 3
#define MOST_ROUNDS 100
#define MOST_ENTRANTS 24

enum measure {
    MEASURE_PROGRAM,
    MEASURE_WORK, /* without CUDA's start and end, which no plan changes but which are noisy */
    MEASURE_GPU_STEP,
    MEASURE_KERNELS,
    MEASURE_END
};

struct entrant {
    const char *name;
    struct plan plan;
    size_t runs;
    double samples[MEASURE_END][MOST_ROUNDS]; /* nanoseconds; NaN if not observed */
    uint64_t output_hashes[MOST_ROUNDS];
    int64_t calls, calls_refused, helped_bytes; /* in the last run */
    int64_t peak_bytes;                         /* the same, of host memory */
    int64_t h2d_bytes, d2h_bytes;               /* from a run of their own, if there was one */
    enum policy policy; /* POLICY_END unless it is one policy throughout, as --what-if applies it */
    bool dropped, overran;
    const char *failure; /* or NULL */
};

struct contest {
    struct arena *arena;
    struct recording_request request;
    struct entrant entrants[MOST_ENTRANTS]; /* the first is the program as it is */
    size_t count;
    int64_t began, budget; /* 0 for no limit */
    int64_t runs;
    /* Why it is over, if it is. */
    bool out_of_time;
    int interruption;
    struct error failure;
};

/* NULL if there is no room. */
struct entrant *contest_enter(struct contest *contest, const char *name, struct plan plan);
/* Whether so many more runs would fit the budget. */
bool contest_affords(const struct contest *contest, size_t runs);
/* One run with no tracker. False, and nothing more may be run, once the contest is over. */
bool contest_time(struct contest *contest, struct entrant *entrant);
/* One run with the driver's counters, for the bytes that moved. Its time is not used. */
void contest_count(struct contest *contest, struct entrant *entrant);

/* The median of its work; infinite if it has not run, failed, or changed the output. */
double entrant_time(const struct contest *contest, const struct entrant *entrant);
/* Unknown if the program's own output varies. */
enum truth entrant_keeps_output(const struct entrant *entrant, const struct entrant *baseline);

#endif
