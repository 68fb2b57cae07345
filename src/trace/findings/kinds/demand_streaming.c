/* Kernels fault on data that could have been sent ahead of them. */
#include "trace/findings/rule.h"

#define LEAST_STREAM ((int64_t)MIB)
/* A prefetch takes a fifth of the faults' time, and the tracer adds an eighth to that time. */
#define PERCENT_SAVED 70

/* CUPTI gives one address for a batch of faults, so there only the bytes tell. */
static int64_t bytes_of(const struct suspect *suspect)
{
    return LARGER(gpu_faulted_bytes(suspect->pattern),
                  suspect->bounce_claimed ? 0 : suspect->pattern->demand_bytes[SIDE_GPU]);
}

/* All of a pool can be more than the GPU has, even where what is used of it fits. */
static const char *what_to_send(const struct suspect *suspect, const struct finding_target *target,
                                struct arena *arena)
{
    int64_t whole = (int64_t)suspect->allocation->bytes, used = bytes_of(suspect);
    return used >= whole - whole / 4 || suspect->allocation->part.count > 1 ? "it"
           : is_dense(target, used) && target->bytes + (int64_t)UVM_BLOCK >= used
               ? WORDS("only the part that is used (about %s from offset %s, of %s)",
                       BYTES(LARGER(target->bytes, used)), BYTES(target->offset), BYTES(whole))
               : WORDS("only the parts that are used (%s of %s)", BYTES(used), BYTES(whole));
}

static struct episode find(struct suspect *suspect)
{
    /* Where data is being evicted to come back later, a prefetch only pushes other data out. */
    const struct gpu_memory *memory = &suspect->analysis->settled.gpu_memory;
    if ((memory->evicted_bytes > 0 && memory->cause != EVICTION_FINISHED_DATA) ||
        LARGER(bytes_of(suspect), suspect->sites_gpu_bytes) < LEAST_STREAM)
        return NOT_FOUND;
    return claim_gpu_faults(suspect);
}

/*
 * One edit where it is allocated serves all of a program's buffers. In Python no other can, since
 * the call that makes an array also launches the kernel that fills it.
 */
static void advise_on_new_memory(const struct suspect *suspect, const char *what,
                                 struct finding_words *words, struct arena *arena)
{
    if (!text_equal(what, "it"))
        return;
    if (suspect_language(suspect) == LANGUAGE_CPP) {
        words->advice = WORDS("%s Right after it is allocated will do too, and may be one edit "
                              "for all buffers that the GPU touches first.",
                              words->advice);
        return;
    }
    words->advice =
        "Have the allocator prefetch it to the GPU, right after cudaMallocManaged. If "
        "the CPU never uses it, take it from the framework's ordinary allocator instead.";
    words->call = ADVISE_NO_CALL;
}

static struct finding_words explain(const struct suspect *suspect,
                                    const struct finding_target *target, struct arena *arena)
{
    const struct fault_kinds *faults = &suspect->pattern->faults;
    int64_t count = faults->gpu_firsts.count + faults->gpu_repeats.count;
    int64_t moved = demand_bytes(suspect, SIDE_GPU), used = bytes_of(suspect);
    int64_t capacity = suspect->analysis->settled.gpu_memory.capacity_bytes;
    const char *where = target->kernel ? WORDS(", most of all in %s", target->kernel) : "";
    bool comes_again = faults->gpu_repeats.time > faults->gpu_firsts.time / 2;
    bool each_time = target->allocation_count > 1 || comes_again;
    bool is_plain = is_dense(target, used) && !suspect->pattern->is_advised;
    struct finding_words words = {
        moved > 0 ? "Streamed to the GPU on demand" : "Created on the GPU, fault by fault",
        moved > 0 ? WORDS("%s came to the GPU by way of %s fault instances%s.", BYTES(moved),
                          COUNT(count), where)
                  : WORDS("The GPU touched it first, and waited for its pages in %s fault "
                          "instances%s.",
                          COUNT(count), where),
        target->kernel ? WORDS("Prefetch %s in the kernel's stream, before %s launch%s.",
                               what_to_send(suspect, target, arena),
                               each_time ? "each" : "the first", at_its_line(target, arena))
                       : WORDS("Prefetch %s before the GPU first uses it. No kernel was running, "
                               "so that was a copy or a memset.",
                               what_to_send(suspect, target, arena)),
        is_plain ? REMEDY_BOOST : REMEDY_TUNE,
        comes_again ? ADVISE_TO_GPU : ADVISE_PREFETCH,
        is_plain ? PERCENT_SAVED : 0};
    if (moved == 0 && !comes_again && allocation_is_managed(suspect->allocation))
        advise_on_new_memory(suspect, what_to_send(suspect, target, arena), &words, arena);
    if (capacity > 0 && gpu_faulted_bytes(suspect->pattern) > capacity - capacity / 10)
        words.advice = "All of it does not fit on the GPU, so prefetch one piece at a time, just "
                       "before the kernel that uses it.";
    return words;
}

const struct finding_rule demand_streaming_rule = {find, explain, .user = BY_KERNEL};
