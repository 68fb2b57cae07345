/* Lone pages fault, and not in the pattern that reading straight through leaves. */
#include "trace/findings/rule.h"

/* A lone thread that reads a block from end to end faults in 6 of its 32 granules. */
#define MORE_THAN_SEQUENTIAL 12

static struct episode find(struct suspect *suspect)
{
    const struct access_pattern *pattern = suspect->pattern;
    bool lone_pages = pattern->gpu_pages * 10 <= pattern->gpu_granules * 11;
    bool dragged = pattern->arrived_bytes >= (int64_t)MIB &&
                   pattern->arrived_bytes >= 8 * pattern->gpu_pages * suspect->process->page_size;
    bool scattered = pattern->gpu_granules >= MORE_THAN_SEQUENTIAL * pattern->gpu_blocks ||
                     pattern->arrived_bytes * 2 < pattern->gpu_blocks * (int64_t)UVM_BLOCK;
    return lone_pages && dragged && scattered ? claim_gpu_faults(suspect) : NOT_FOUND;
}

static struct finding_words explain(const struct suspect *suspect,
                                    const struct finding_target *target, struct arena *arena)
{
    (void)target;
    const struct access_pattern *pattern = suspect->pattern;
    /* On system memory, accessed-by alone still migrates it. */
    return (struct finding_words){
        "Sparse access drags whole blocks",
        WORDS("The GPU faulted on %s lone pages (%s), and %s came with them.",
              COUNT(pattern->gpu_pages), BYTES(pattern->gpu_pages * suspect->process->page_size),
              BYTES(SMALLER(pattern->arrived_bytes, demand_bytes(suspect, SIDE_GPU)))),
        "It may pay to let the GPU reach it in place, unless the kernel goes on to use the pages "
        "in between.",
        REMEDY_TUNE,
        .call =
            allocation_is_system(suspect->allocation) ? ADVISE_PREFERRED_CPU : ADVISE_ACCESSED_BY};
}

const struct finding_rule sparse_access_rule = {find, explain, .user = BY_KERNEL};
