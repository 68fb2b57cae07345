/* Kernels that use a page across the link take no fault, so only their times show it. Atomics are
 * what makes it dear. Lacking faster runs to go by, all of their time is in question. */
#include "trace/findings/rule.h"

/* Kernels that take this many times as long as they have been seen to are held up by something. */
#define SLOWED 2

static const struct traced_name *kernel_of(const struct suspect *suspect)
{
    return &suspect->analysis->names.items[suspect->allocation->costliest_kernel];
}

static struct episode find(struct suspect *suspect)
{
    const struct traced_name *kernel = kernel_of(suspect);
    struct episode held = suspect->pattern->held;
    int64_t runs = kernel->faultless.count;
    if (held.count == 0 || suspect->pattern->gpu_atomics == 0 || runs < FEWEST_REPEATS)
        return NOT_FOUND;
    bool slowed = kernel->faultless.time / runs > SLOWED * kernel->fastest_faulting;
    if (!slowed && !suspect->pattern->held_by_advice)
        return NOT_FOUND;
    held.time = kernel->faultless.time - (slowed ? runs * kernel->fastest_faulting : 0);
    if (bounces(suspect) || thrashes(suspect))
        add_bounded(&held.time, claim_bounce(suspect).time);
    return held;
}

static struct finding_words explain(const struct suspect *suspect,
                                    const struct finding_target *target, struct arena *arena)
{
    const struct traced_name *kernel = kernel_of(suspect);
    bool advised = suspect->pattern->held_by_advice;
    return (struct finding_words){
        "Kernels are slowed by a page that is held on the CPU",
        WORDS("%s, so the atomics of %s cross the link. %s runs with no fault took %s each; the "
              "fastest with faults took %s.",
              advised ? "The program's own advice keeps it on the CPU"
                      : "The driver pinned it on the CPU to stop thrashing",
              text_or(target->kernel, "a kernel"), COUNT(kernel->faultless.count),
              TIME((double)kernel->faultless.time / (double)kernel->faultless.count),
              TIME(kernel->fastest_faulting)),
        advice_for_bounce(target,
                          WORDS("%s it before each launch%s, so that the driver never pins it.",
                                advised ? "Remove that advice, and prefetch" : "Prefetch",
                                at_its_line(target, arena)),
                          arena),
        advised ? REMEDY_TUNE : REMEDY_BOOST, .call = ADVISE_PREFETCH};
}

const struct finding_rule held_on_cpu_rule = {find, explain, .user = BY_KERNEL};
