/* The driver found pages changing sides quickly, and held a processor back or pinned them. */
#include "trace/findings/rule.h"

static struct episode find(struct suspect *suspect)
{
    return thrashes(suspect) ? claim_bounce(suspect) : NOT_FOUND;
}

static struct finding_words explain(const struct suspect *suspect,
                                    const struct finding_target *target, struct arena *arena)
{
    return (struct finding_words){
        "Thrashing",
        WORDS("The driver reported thrashing %s times within %s, and held a processor back or "
              "pinned pages %s times.",
              COUNT(suspect->pattern->thrashing.count), BYTES(target->bytes),
              COUNT(suspect->pattern->mitigations)),
        advice_for_bounce(target,
                          "Give the two sides data of their own. Failing that, it may pay to keep "
                          "it on the CPU, or to prefetch it with each launch.",
                          arena),
        REMEDY_TUNE, .call = ADVISE_PREFERRED_CPU};
}

const struct finding_rule thrashing_rule = {find, explain, .user = BY_KERNEL};
