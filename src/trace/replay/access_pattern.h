/* The evidence for findings, gathered for each allocation as its events are replayed. */
#ifndef UMSCOPE_TRACE_REPLAY_ACCESS_PATTERN_H
#define UMSCOPE_TRACE_REPLAY_ACCESS_PATTERN_H

#include "trace/replay/driver_model.h"

/* Something that happened several times: its cost, and where and when. */
struct episode {
    int64_t count, time;
    int64_t begin, end;
    uint64_t lowest, highest;
};

struct cpu_faults {
    int64_t bytes;      /* distinct ones that they brought or populated */
    uint32_t site;      /* of most of them, where one has most */
    int64_t sites_lead; /* Boyer and Moore's count, which finds it */
    uint32_t thread;    /* of the first */
    int64_t on_other_threads;
};

/*
 * An allocation's faults by kind; none is of two kinds. A pull is a fault on a page that is on the
 * other side. A repeat is a fault where the CPU has pulled before; the others are firsts.
 */
struct fault_kinds {
    struct episode first_touches, cpu_firsts, cpu_repeats, gpu_firsts, gpu_repeats;
    struct episode early_writes; /* under read-mostly, before the page is shared */
    struct episode refaults;     /* the GPU's, on what was evicted */
};

struct access_pattern {
    struct fault_kinds faults;
    struct cpu_faults touches, pulls;
    int64_t hot_pages,
        repeated_bytes; /* distinct pages of the CPU's repeats, and all that they moved */
    int64_t demand_bytes[SIDES];
    int64_t gpu_writes, gpu_atomics, cpu_pull_writes; /* faults: later writes raise none */
    int64_t repeated_writes;      /* those among either side's repeats, and so not of the setup */
    int64_t contested;            /* pulls of a page that the other side has pulled too */
    int64_t pulls_beside_kernels; /* the CPU's, while a kernel ran */
    int64_t crowded_pulls;        /* repeats on a page that holds several allocations */
    int64_t gpu_pages, gpu_granules, gpu_blocks; /* distinct ones with a GPU fault */
    int64_t arrived_bytes,
        gpu_filled_bytes;            /* distinct ones that GPU faults copied, or populated */
    struct episode duplicate_writes; /* under read-mostly, once the page is shared */
    struct episode thrashing, held;  /* `held`: mapped for the GPU, and left on the CPU */
    bool held_by_advice;
    bool is_advised; /* or attached to a stream, by the program. Boost then leaves it alone */
    int64_t mitigations, prefetches;
    struct episode idle_prefetches;
    struct episode slow_copies; /* to or from it; their time is what no kernel ran in */
    int64_t slowly_copied_bytes;
    uint32_t copy_site;       /* of the first */
    struct episode evictions; /* its time is that of the prefetches that brought data back */
    int64_t evicted_bytes, returned_bytes;
};

struct traced_block {
    uint64_t address;
    int64_t known_since; /* the opening of the last window in which it was used */
    struct block_model model;
    /* For eviction.h. */
    int64_t served_at;     /* for the GPU, by a fault or a prefetch */
    uint32_t older, newer; /* its neighbours among those that the GPU holds */
    bool held, needed;     /* `needed`: it is held, or would be if there were room */
    bool evicted;          /* since the CPU last used it */
    struct block_mask pulled[SIDES], hot, gpu_faulted, moved_to[SIDES];
};

void episode_add(struct episode *episode, int64_t time, uint64_t address, int64_t cost);

struct cpu_fault_setting {
    uint32_t site;
    bool crowded; /* its page holds several allocations */
    bool beside_kernel;
};

/* Call these before the model serves the fault. The first returns whether it is a first touch. */
bool pattern_add_cpu_fault(struct access_pattern *pattern, struct traced_block *block,
                           const struct event *fault, int64_t cost,
                           struct cpu_fault_setting setting);
void pattern_add_gpu_fault(struct access_pattern *pattern, struct traced_block *block,
                           const struct event *fault, int64_t cost);
/* What serving faults on one side did. */
void pattern_add_service(struct access_pattern *pattern, struct traced_block *block, enum side to,
                         struct block_mask copied, struct block_mask populated);

#endif
