/* The two sides fault on different pages of one granule, or on a page of several allocations. */
#include "trace/findings/rule.h"

static struct episode find(struct suspect *suspect)
{
    const struct access_pattern *pattern = suspect->pattern;
    if (!bounces(suspect))
        return NOT_FOUND;
    int64_t pulls = pattern->faults.cpu_repeats.count;
    bool granule_at_a_time = pattern->repeated_bytes / pulls <= (int64_t)FAULT_REGION;
    return pattern->crowded_pulls * 2 > pulls || (pattern->contested == 0 && granule_at_a_time)
               ? claim_bounce(suspect)
               : NOT_FOUND;
}

static struct finding_words explain(const struct suspect *suspect,
                                    const struct finding_target *target, struct arena *arena)
{
    return (struct finding_words){
        "False sharing of a page",
        WORDS("The same %s went to the GPU and back %s times; %s.", BYTES(target->bytes),
              COUNT(round_trips(suspect->pattern)),
              suspect->pattern->crowded_pulls > 0
                  ? "the page holds other allocations too, and a fault names only the page"
                  : "the two sides never fault on the same page, but the driver moves 64 KiB at "
                    "a time"),
        "Put the CPU's data and the GPU's in different 2 MiB blocks. If they must stay together, "
        "it may pay to keep them on the CPU.",
        REMEDY_TUNE, .call = ADVISE_PREFERRED_CPU};
}

const struct finding_rule false_sharing_rule = {find, explain, .user = BY_KERNEL};
