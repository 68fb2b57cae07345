/* One CPU thread faults results back as it goes through them. */
#include "trace/findings/rule.h"

/* A pool hands out the same pages again, so there an array's own are not new ones. */
static int64_t bytes_of(const struct suspect *suspect)
{
    return LARGER(suspect->pattern->pulls.bytes,
                  suspect->bounce_claimed ? 0 : suspect->pattern->demand_bytes[SIDE_CPU]);
}

static struct episode find(struct suspect *suspect)
{
    struct fault_kinds *faults = &suspect->unclaimed;
    struct episode repeats = faults->cpu_repeats, all = episode_joined(faults->cpu_firsts, repeats);
    if (!could_use_threads(suspect, &suspect->pattern->pulls, all, bytes_of(suspect)))
        return NOT_FOUND;
    /* A change within the rounds must not fetch what is only read once, after them. */
    if (claim(&faults->cpu_repeats).count > claim(&faults->cpu_firsts).count) {
        all.lowest = repeats.lowest;
        all.highest = repeats.highest;
    }
    return all;
}

static struct finding_words explain(const struct suspect *suspect,
                                    const struct finding_target *target, struct arena *arena)
{
    const struct fault_kinds *faults = &suspect->pattern->faults;
    bool dense = is_dense(target, bytes_of(suspect)), by_call = dense && library_can_move(suspect);
    return (struct finding_words){
        "Faulted back to the CPU piece by piece",
        WORDS("%s came back by way of %s CPU faults.", BYTES(demand_bytes(suspect, SIDE_CPU)),
              COUNT(faults->cpu_firsts.count + faults->cpu_repeats.count)),
        by_call ? WORDS("Just before the CPU's loop%s, make this call for %s. It waits for the "
                        "stream, and then has several threads take the faults beside the loop; "
                        "CUDA's prefetch to the CPU can be slower than the faults.",
                        at_its_line(target, arena), it_or_its_part(suspect, target, arena))
                : WORDS("Share the CPU's loop%s among several threads, each in different 2 MiB "
                        "blocks. A prefetch to the CPU can be slower than the faults.",
                        at_its_line(target, arena)),
        dense && !suspect->pattern->is_advised ? REMEDY_BOOST : REMEDY_TUNE,
        by_call ? ADVISE_TO_HOST : ADVISE_NO_CALL,
        dense ? PERCENT_SAVED_BY_THREADS : 0};
}

const struct finding_rule demand_readback_rule = {find, explain, .user = BY_READ_BACK};
