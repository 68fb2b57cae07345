/* One change to make to a program, with its evidence and everything that it applies to. */
#ifndef UMSCOPE_TRACE_FINDINGS_FINDING_H
#define UMSCOPE_TRACE_FINDINGS_FINDING_H

#include <stdbool.h>

#include "common/host/alloc.h"
#include "common/model/policy.h"

/*
 * Each kind has a file in kinds/ that defines NAME_rule. They look at an allocation in this order,
 * and a fault that one has claimed is not there for the next.
 */
#define FINDING_KINDS(X)                    \
    X(EVICTION, eviction)                   \
    X(HARMFUL_HINT, harmful_hint)           \
    X(EARLY_READ_MOSTLY, early_read_mostly) \
    X(ALLOCATION_CHURN, allocation_churn)   \
    X(SHARED_READ, shared_read)             \
    X(FALSE_SHARING, false_sharing)         \
    X(HELD_ON_CPU, held_on_cpu)             \
    X(THRASHING, thrashing)                 \
    X(PING_PONG, ping_pong)                 \
    X(SPARSE_ACCESS, sparse_access)         \
    X(DEMAND_STREAMING, demand_streaming)   \
    X(DEMAND_READBACK, demand_readback)     \
    X(FIRST_TOUCH, first_touch)             \
    X(SLOW_COPY, slow_copy)                 \
    X(REDUNDANT_PREFETCH, redundant_prefetch)

enum finding_kind {
#define ENUMERATE(constant, name) FINDING_##constant,
    FINDING_KINDS(ENUMERATE)
#undef ENUMERATE
    FINDING_READ_ONLY_BOUNCE, /* only in older summaries, so it has no rule */
    FINDING_KIND_END
};

/* The allocations of one call stack that share a finding, and where in the costliest it is. */
struct finding_target {
    int64_t allocation; /* the costliest one's id */
    const char *allocation_name, *variable;
    int64_t allocation_count;
    int64_t time_ns;     /* of all of them */
    const char *kernel;  /* short; or NULL */
    const char *used_at; /* the launch, or the CPU's line, that the finding is about; or NULL */
    const char *address;
    int64_t offset, bytes;
    int64_t begin_ns, end_ns;
    bool no_write_faults; /* it goes back and forth, and may be read-only; only timing can tell */
};

struct trace_finding {
    enum finding_kind kind;
    const char *title, *evidence, *advice;
    const char *command; /* that applies or measures the change with no edit, or NULL */
    const char *code;    /* one call that makes it, with placeholders in capitals; or "" */
    enum policy policy;  /* for --what-if, or POLICY_END */
    /* Spent on it over all targets, and so the most that the change can save. */
    int64_t estimated_time_ns;
    int64_t saving_ns; /* to be expected of the change, without the tracer; or COUNT_UNKNOWN */
    struct finding_target costliest;
    LIST_OF(struct finding_target) targets; /* costliest first */
};

struct finding_list {
    struct trace_finding *items;
    size_t count, capacity;
};

#endif
