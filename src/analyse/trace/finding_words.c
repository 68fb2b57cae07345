#include <stdlib.h>

#include "analyse/trace/finding.h"
#include "analyse/trace/policy.h"
#include "base/format.h"

#define BYTES(value) format_bytes(value).text
#define COUNT(value) format_count(value).text

static const struct wording {
    const char *key, *title, *advice;
    enum policy policy; /* that tries the advice, or POLICY_END */
} wordings[FINDING_KIND_END] = {
    [FINDING_DEMAND_STREAMING] = {"demand_streaming", "Streamed to the GPU on demand",
                                  "Prefetch it in the kernel's stream, before the launch.",
                                  POLICY_PREFETCH},
    [FINDING_DEMAND_READBACK] = {"demand_readback", "Faulted back to the CPU piece by piece",
                                 "Prefetch it to the CPU after the last kernel, and wait for the "
                                 "stream before the CPU uses it.",
                                 POLICY_END},
    [FINDING_PING_PONG] = {"ping_pong", "Ping-pong between the CPU and the GPU",
                           "Keep it on the CPU, where the GPU reaches it over the link; or move "
                           "the CPU's part of the loop into a kernel.",
                           POLICY_PREFERRED_CPU},
    [FINDING_FALSE_SHARING] = {"false_sharing", "False sharing of a page",
                               "Put the CPU's data and the GPU's in different 2 MiB blocks. If "
                               "they must stay together, keep them on the CPU.",
                               POLICY_PREFERRED_CPU},
    [FINDING_READ_ONLY_BOUNCE] = {"read_only_bounce", "Read-only data bounces",
                                  "Once it is filled, let each side keep a copy. A write that "
                                  "follows a read raises no fault, so check that neither side "
                                  "writes it.",
                                  POLICY_READ_MOSTLY},
    [FINDING_SPARSE_ACCESS] = {"sparse_access", "Sparse access drags whole blocks",
                               "Let the GPU reach it in place. Only faults are seen: if the kernel "
                               "goes on to use the pages in between, prefetch instead.",
                               POLICY_ACCESSED_BY},
    [FINDING_REDUNDANT_PREFETCH] = {"redundant_prefetch", "Prefetches with nothing to move",
                                    "Make this call once, before the loop, and again only after "
                                    "the other side has used the data.",
                                    POLICY_END},
    [FINDING_EARLY_READ_MOSTLY] = {"early_read_mostly",
                                   "Read-mostly set before the data is written",
                                   "Move this call to after the loop that fills it.", POLICY_END},
    [FINDING_THRASHING] = {"thrashing", "Thrashing",
                           "Keep it on the CPU from the start, so that the driver has nothing to "
                           "work around.",
                           POLICY_PREFERRED_CPU},
    [FINDING_EVICTION] = {"eviction", "Evicted from the GPU",
                          "The working set does not fit. Work in pieces, and send each finished "
                          "one back yourself.",
                          POLICY_END},
};

static json_t *streaming_evidence(const struct finding_subject *subject)
{
    const struct access_pattern *pattern = &subject->allocation->pattern;
    const char *in = subject->kernel ? ", most of all in " : "";
    const char *kernel = subject->kernel ? subject->kernel : "";
    if (pattern->demand_bytes[SIDE_GPU] == 0)
        return json_textf(
            "The GPU touched it first, and waited for its pages in %s fault events%s%s.",
            COUNT(pattern->gpu_faults.count), in, kernel);
    return json_textf("%s came to the GPU by way of %s fault events%s%s.",
                      BYTES(pattern->demand_bytes[SIDE_GPU]), COUNT(pattern->gpu_faults.count), in,
                      kernel);
}

static json_t *bounce_evidence(const struct access_pattern *pattern, const char *detail)
{
    return json_textf("The same pages went to the GPU and back %s times (%s in, %s out); %s.",
                      COUNT(finding_round_trips(pattern)), BYTES(pattern->demand_bytes[SIDE_GPU]),
                      BYTES(pattern->demand_bytes[SIDE_CPU]), detail);
}

static const char *writers_of(const struct access_pattern *pattern)
{
    if (pattern->cpu_pull_writes > 0 && pattern->gpu_writes > 0)
        return "both sides write them";
    return pattern->gpu_writes > 0 ? "the GPU writes them" : "the CPU writes them";
}

static json_t *evidence_for(enum finding_kind kind, const struct finding_subject *subject)
{
    const struct access_pattern *pattern = &subject->allocation->pattern;
    switch (kind) {
    case FINDING_DEMAND_STREAMING:
        return streaming_evidence(subject);
    case FINDING_DEMAND_READBACK:
        return json_textf("%s came back by way of %s CPU faults.",
                          BYTES(pattern->demand_bytes[SIDE_CPU]), COUNT(pattern->cpu_pulls.count));
    case FINDING_PING_PONG:
        return bounce_evidence(pattern, writers_of(pattern));
    case FINDING_FALSE_SHARING:
        return bounce_evidence(
            pattern, pattern->crowded_pulls > 0
                         ? "the page holds other allocations too, and a fault names only the page"
                         : "the two sides never fault on the same page, but the driver moves 64 "
                           "KiB at a time");
    case FINDING_READ_ONLY_BOUNCE:
        return bounce_evidence(pattern, "every fault that moved them was a read");
    case FINDING_SPARSE_ACCESS:
        return json_textf("The GPU faulted on %s lone pages (%s), and %s came with them.",
                          COUNT(pattern->gpu_pages), BYTES(pattern->gpu_pages * subject->page_size),
                          BYTES(pattern->arrived_bytes));
    case FINDING_REDUNDANT_PREFETCH:
        return json_textf("%s of %s prefetches found every page already there.",
                          COUNT(pattern->idle_prefetches.count), COUNT(pattern->prefetches));
    case FINDING_EARLY_READ_MOSTLY:
        return json_textf("Under read-mostly each page faults on its first write: %s CPU faults.",
                          COUNT(pattern->early_writes.count));
    case FINDING_THRASHING:
        return json_textf("The driver reported thrashing %s times, and held a processor back or "
                          "pinned pages %s times.",
                          COUNT(pattern->thrashing), COUNT(pattern->mitigations));
    default:
        return json_textf("The driver evicted %s in %s steps.", BYTES(pattern->evicted_bytes),
                          COUNT(pattern->evictions.count));
    }
}

static char *code_for(enum finding_kind kind, const struct finding_subject *subject)
{
    uint64_t bytes = subject->allocation->bytes;
    if (kind == FINDING_DEMAND_READBACK || kind == FINDING_EVICTION)
        return prefetch_to_cpu_code(bytes, subject->python);
    enum policy policy = kind == FINDING_REDUNDANT_PREFETCH  ? POLICY_PREFETCH
                         : kind == FINDING_EARLY_READ_MOSTLY ? POLICY_READ_MOSTLY
                                                             : wordings[kind].policy;
    return policy_code(policy, bytes, subject->python);
}

void finding_put_words(json_t *finding, enum finding_kind kind,
                       const struct finding_subject *subject)
{
    const struct wording *wording = &wordings[kind];
    bool managed = subject->allocation->kind == ALLOCATOR_MANAGED;
    bool needs_managed = !managed && kind == FINDING_READ_ONLY_BOUNCE &&
                         subject->allocation->kind != ALLOCATOR_DRIVER;
    char *code = code_for(kind, subject);
    put(finding, "kind", json_text(wording->key));
    put(finding, "title", json_text(wording->title));
    put(finding, "evidence", evidence_for(kind, subject));
    put(finding, "advice",
        json_textf("%s%s", wording->advice,
                   needs_managed ? " System memory is never duplicated: allocate it with "
                                   "cudaMallocManaged first."
                                 : ""));
    put(finding, "code", json_text(code));
    put(finding, "policy",
        json_text(managed && wording->policy != POLICY_END ? policy_names[wording->policy] : NULL));
    free(code);
}
