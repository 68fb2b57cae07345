/* What can be wrong with the way one allocation is used: the rules, and the words for each. */
#ifndef UMSCOPE_ANALYSE_FINDING_H
#define UMSCOPE_ANALYSE_FINDING_H

#include "analyse/trace/trace_analysis.h"

enum finding_kind {
    FINDING_DEMAND_STREAMING,
    FINDING_DEMAND_READBACK,
    FINDING_PING_PONG,
    FINDING_FALSE_SHARING,
    FINDING_READ_ONLY_BOUNCE,
    FINDING_SPARSE_ACCESS,
    FINDING_REDUNDANT_PREFETCH,
    FINDING_EARLY_READ_MOSTLY,
    FINDING_THRASHING,
    FINDING_EVICTION,
    FINDING_KIND_END
};

/* Fills in the episode behind each kind of finding; its count is 0 where there is none. */
void finding_diagnose(const struct access_pattern *pattern,
                      struct episode episodes[FINDING_KIND_END]);

/* How often the CPU took the same pages back from the GPU. */
int64_t finding_round_trips(const struct access_pattern *pattern);

struct finding_subject {
    const struct traced_allocation *allocation;
    uint32_t page_size;
    const char *kernel; /* or NULL */
    bool python;
};

/* Puts "kind", "title", "evidence", "advice", "code" and "policy". */
void finding_put_words(json_t *finding, enum finding_kind kind,
                       const struct finding_subject *subject);

#endif
