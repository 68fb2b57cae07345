/* Both sides use the same pages at the same time, and no fault is a write. That would be a race if
 * either wrote them. Where they take turns it shows nothing, since a write may follow a read. */
#include "trace/findings/rule.h"

/* While one side waits for a page, the other may be at work. */
#define PERCENT_SAVED 50

/* When the sides race, the CPU faults on other pages each time, so count by the bytes too. */
static bool keeps_coming_back(const struct suspect *suspect)
{
    return saw_no_write(suspect->pattern) ||
           demand_bytes(suspect, SIDE_CPU) / FEWEST_REPEATS >= (int64_t)suspect->allocation->bytes;
}

static struct episode find(struct suspect *suspect)
{
    const struct access_pattern *pattern = suspect->pattern;
    int64_t pulls = pattern->faults.cpu_firsts.count + pattern->faults.cpu_repeats.count;
    /* On system memory, read-mostly does nothing (uvm_hmm_set_read_duplication). */
    return !suspect->bounce_claimed && allocation_is_managed(suspect->allocation) &&
                   keeps_coming_back(suspect) &&
                   pattern->cpu_pull_writes + pattern->gpu_writes == 0 && pattern->contested > 0 &&
                   pattern->pulls_beside_kernels * 4 > pulls
               ? claim_traffic(suspect)
               : NOT_FOUND;
}

static struct finding_words explain(const struct suspect *suspect,
                                    const struct finding_target *target, struct arena *arena)
{
    (void)target;
    return (struct finding_words){
        "Both sides seem only to read it",
        WORDS("The CPU took pages back %s times while a kernel ran, %s went to the GPU, and none "
              "of those faults was a write.",
              COUNT(suspect->pattern->pulls_beside_kernels),
              BYTES(demand_bytes(suspect, SIDE_GPU))),
        "If neither side writes it, mark it read-mostly once it has been filled, so that each "
        "keeps a copy. Faults cannot prove that, and the advice is costly where it is wrong.",
        REMEDY_TUNE,
        ADVISE_READ_MOSTLY,
        PERCENT_SAVED};
}

const struct finding_rule shared_read_rule = {find, explain, .user = BY_KERNEL};
