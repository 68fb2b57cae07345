/* The two sides take turns with the same pages. */
#include "trace/findings/rule.h"

/* A copy takes a tenth of the time of a round trip, which the tracer lengthens by 40%. */
#define PERCENT_SAVED_BY_COPIES 65

static const char *writers_of(const struct access_pattern *pattern)
{
    if (pattern->cpu_pull_writes > 0)
        return pattern->gpu_writes > 0 ? "both sides write them" : "the CPU writes them";
    return pattern->gpu_writes > 0 ? "the GPU writes them" : "faults do not show who writes them";
}

static struct episode find(struct suspect *suspect)
{
    return bounces(suspect) ? claim_bounce(suspect) : NOT_FOUND;
}

static const char *how_to_copy(enum trace_language language)
{
    if (language == LANGUAGE_CUPY)
        return "ARRAY.get(out=cupyx.empty_like_pinned(ARRAY))";
    return language == LANGUAGE_CPP ? "cudaMemcpy"
                                    : "PyTorch's torch.empty_like(TENSOR, device='cpu', "
                                      "pin_memory=True).copy_(TENSOR.detach())";
}

static struct finding_words explain(const struct suspect *suspect,
                                    const struct finding_target *target, struct arena *arena)
{
    bool cpu_writes = suspect->pattern->cpu_pull_writes > 0;
    const char *advice =
        cpu_writes
            ? "Move the CPU's part of the loop into a kernel. Failing that, it may pay to keep it "
              "on the CPU, or to prefetch it with each launch."
            : WORDS(
                  "If the CPU only reads it, as for a checkpoint or a test of progress, copy it "
                  "out "
                  "to pinned memory with %s, and read the copy. Otherwise it may pay to keep it on "
                  "the CPU, or to prefetch it with each launch.",
                  how_to_copy(suspect_language(suspect)));
    return (struct finding_words){
        "Ping-pong between the CPU and the GPU",
        WORDS("The same %s went to the GPU and back %s times%s; %s.%s", BYTES(target->bytes),
              COUNT(round_trips(suspect->pattern)),
              suspect->pattern->pulls.site
                  ? WORDS(", for the CPU's use%s", at_its_line(target, arena))
                  : "",
              writers_of(suspect->pattern),
              allocation_is_system(suspect->allocation)
                  ? " Frees of system memory are not seen, so it may be a new buffer each time."
                  : ""),
        advice_for_bounce(target, advice, arena),
        REMEDY_TUNE,
        ADVISE_PREFERRED_CPU,
        cpu_writes ? 0 : PERCENT_SAVED_BY_COPIES};
}

const struct finding_rule ping_pong_rule = {find, explain, .user = BY_TURNS};
