#include <string.h>

#include "analyse/trace/finding.h"

#define FEWEST_REPEATS 3
#define LEAST_STREAM ((int64_t)MIB)
/* From this much in each trip on, moving the data in bulk beats leaving it on one side. */
#define BULK_TRIP (8 * (int64_t)MIB)
#define FEWEST_EARLY_WRITES 64
/* A lone thread that reads a block from end to end faults in 6 of its 32 granules. */
#define MORE_THAN_SEQUENTIAL 12

int64_t finding_round_trips(const struct access_pattern *pattern)
{
    return pattern->cpu_pulls.count / LARGER(pattern->pulled_pages, 1);
}

static struct episode joined(struct episode a, const struct episode *b)
{
    if (a.count == 0 || b->count == 0)
        return a.count ? a : *b;
    a.count += b->count;
    add_bounded(&a.time, b->time);
    a.begin = SMALLER(a.begin, b->begin);
    a.end = LARGER(a.end, b->end);
    a.lowest = SMALLER(a.lowest, b->lowest);
    a.highest = LARGER(a.highest, b->highest);
    return a;
}

/* The two sides fault on different pages of one granule, or on a page of several allocations. */
static bool shares_falsely(const struct access_pattern *pattern)
{
    int64_t pulls = pattern->cpu_pulls.count;
    bool granule_at_a_time = pattern->demand_bytes[SIDE_CPU] / pulls <= (int64_t)FAULT_REGION;
    bool gpu_takes_it = pattern->demand_bytes[SIDE_GPU] > 0;
    return pattern->crowded_pulls * 2 > pulls ||
           (pattern->contested == 0 && granule_at_a_time && gpu_takes_it);
}

/* FINDING_KIND_END if the same pages do not keep changing sides, or do so in bulk. */
static enum finding_kind kind_of_bounce(const struct access_pattern *pattern)
{
    int64_t trips = finding_round_trips(pattern);
    bool bounces = trips >= FEWEST_REPEATS;
    if (bounces && shares_falsely(pattern))
        return FINDING_FALSE_SHARING;
    if (pattern->thrashing > 0 && pattern->mitigations > 0)
        return FINDING_THRASHING;
    if (!bounces || pattern->demand_bytes[SIDE_GPU] == 0)
        return FINDING_KIND_END;
    if (pattern->cpu_pull_writes == 0 && pattern->gpu_writes == 0)
        return FINDING_READ_ONLY_BOUNCE;
    bool both_write = pattern->cpu_pull_writes > 0 && pattern->gpu_writes > 0;
    return both_write || pattern->demand_bytes[SIDE_CPU] / trips < BULK_TRIP ? FINDING_PING_PONG
                                                                             : FINDING_KIND_END;
}

/* Lone pages fault, and not in the pattern that reading straight through leaves. */
static bool is_sparse(const struct access_pattern *pattern)
{
    bool lone_pages = pattern->gpu_pages * 10 <= pattern->gpu_granules * 11;
    bool dragged = pattern->arrived_bytes >= LEAST_STREAM &&
                   pattern->arrived_bytes >= 8 * pattern->gpu_pages * (int64_t)BIT_BYTES;
    bool scattered = pattern->gpu_granules >= MORE_THAN_SEQUENTIAL * pattern->gpu_blocks ||
                     pattern->arrived_bytes * 2 < pattern->gpu_blocks * (int64_t)UVM_BLOCK;
    return lone_pages && dragged && scattered;
}

static void diagnose_traffic(const struct access_pattern *pattern,
                             struct episode episodes[FINDING_KIND_END])
{
    enum finding_kind bounce = kind_of_bounce(pattern);
    if (bounce != FINDING_KIND_END) {
        episodes[bounce] = joined(pattern->gpu_faults, &pattern->cpu_pulls);
        return;
    }
    bool first_touch = pattern->gpu_pulls == 0 && pattern->gpu_writes > 0 &&
                       pattern->gpu_granules * (int64_t)FAULT_REGION >= LEAST_STREAM;
    if (is_sparse(pattern))
        episodes[FINDING_SPARSE_ACCESS] = pattern->gpu_faults;
    else if (pattern->demand_bytes[SIDE_GPU] >= LEAST_STREAM || first_touch)
        episodes[FINDING_DEMAND_STREAMING] = pattern->gpu_faults;
    if (pattern->demand_bytes[SIDE_CPU] >= LEAST_STREAM)
        episodes[FINDING_DEMAND_READBACK] = pattern->cpu_pulls;
}

void finding_diagnose(const struct access_pattern *pattern,
                      struct episode episodes[FINDING_KIND_END])
{
    memset(episodes, 0, FINDING_KIND_END * sizeof *episodes);
    diagnose_traffic(pattern, episodes);
    if (pattern->idle_prefetches.count >= FEWEST_REPEATS)
        episodes[FINDING_REDUNDANT_PREFETCH] = pattern->idle_prefetches;
    if (pattern->early_writes.count >= FEWEST_EARLY_WRITES)
        episodes[FINDING_EARLY_READ_MOSTLY] = pattern->early_writes;
    episodes[FINDING_EVICTION] = pattern->evictions;
}
