/* One CPU thread populates a large buffer. */
#include "trace/findings/rule.h"

static struct episode find(struct suspect *suspect)
{
    const struct cpu_faults *touches = &suspect->pattern->touches;
    return could_use_threads(suspect, touches, suspect->unclaimed.first_touches, touches->bytes)
               ? claim(&suspect->unclaimed.first_touches)
               : NOT_FOUND;
}

static struct finding_words explain(const struct suspect *suspect,
                                    const struct finding_target *target, struct arena *arena)
{
    const struct access_pattern *pattern = suspect->pattern;
    bool dense = is_dense(target, pattern->touches.bytes);
    bool by_call = dense && library_can_move(suspect);
    return (struct finding_words){
        "The CPU's first touch faults block by block",
        WORDS("One thread populated %s by way of %s CPU faults.", BYTES(pattern->touches.bytes),
              COUNT(pattern->faults.first_touches.count)),
        by_call ? WORDS("Just before the loop that fills it%s, make this call for %s. It waits for "
                        "the stream, and then has several threads take the faults beside the loop; "
                        "CUDA's prefetch to the CPU does not help.",
                        at_its_line(target, arena), it_or_its_part(suspect, target, arena))
                : WORDS("Share the loop that fills it%s among several threads: the driver serves "
                        "different 2 MiB blocks in parallel. A prefetch to the CPU does not help.",
                        at_its_line(target, arena)),
        dense ? REMEDY_BOOST : REMEDY_TUNE,
        by_call ? ADVISE_TO_HOST : ADVISE_NO_CALL,
        dense ? PERCENT_SAVED_BY_THREADS : 0};
}

const struct finding_rule first_touch_rule = {find, explain, .user = BY_FIRST_TOUCH};
