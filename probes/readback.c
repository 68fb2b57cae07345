/* A kernel writes its results, and the CPU reads them. The phase covers both, since the cost can
 * sit in either. */
#include "pattern.h"

enum way {
    DEMAND,
    PREFETCH,
    COPY_OUT,
    IN_PLACE,
};

/* As in a program's second round: the host has pages for the buffer, and the hints are set. */
static uint64_t *settle(struct trial *trial)
{
    bool on_device = trial->allocator == PINNED && trial->option == COPY_OUT;
    uint64_t *words = trial_buffer(trial, on_device ? DEVICE : trial->allocator, trial->bytes);
    if (trial->allocator == PINNED)
        return words;
    pattern_write(words, trial->words, ~trial->seed);
    phase_begin(trial, "set-up", 0);
    if (trial->option == IN_PLACE) {
        gpu_advise(words, trial->bytes, ADVISE_PREFERRED_LOCATION, THE_CPU);
        gpu_advise(words, trial->bytes, ADVISE_ACCESSED_BY, trial->gpu);
    } else {
        prefetch_all(trial, words, trial->gpu);
    }
    phase_end(trial);
    return words;
}

static void read_back(struct trial *trial)
{
    uint64_t *words = settle(trial);
    uint64_t *results =
        trial->option == COPY_OUT ? trial_buffer(trial, PINNED, trial->bytes) : words;

    phase_begin(trial, "deliver", trial->bytes);
    pattern_write_on_gpu(trial, words);
    if (trial->option == PREFETCH)
        prefetch_all(trial, words, THE_CPU);
    if (trial->option == COPY_OUT)
        gpu_copy_async(results, words, trial->bytes, trial->stream);
    gpu_stream_wait(trial->stream);
    pattern_sample(trial, results);
    phase_end(trial);

    expect_moved(trial, 0, trial->option == DEMAND || trial->option == PREFETCH ? trial->bytes : 0);
    expect_cpu_faults(trial, trial->option == DEMAND);
    pattern_verify(results, trial->words, trial->seed);
}

const struct probe readback_probe = {
    .name = "readback",
    .question = "What is the fastest way to get a kernel's results to the CPU?",
    .run = read_back,
    .headline = "deliver",
    .baseline = "managed/demand",
    .sizes = "256M",
    .buffers = 2,
    .repetitions = 3,
    .variants =
        (const struct variant[]){
            {"demand", "The CPU faults the pages back", ON_UNIFIED, NEEDS_PAGING, DEMAND,
             .suites = "demand"},
            {"prefetch", "cudaMemPrefetchAsync to the CPU", ON_UNIFIED, NEEDS_PAGING, PREFETCH,
             .suites = "prefetch"},
            {"copy-out", "The pages stay on the GPU; cudaMemcpy to pinned memory", ON(MANAGED),
             NEEDS_PAGING, COPY_OUT, .suites = "prefetch"},
            {"in-place",
             "Preferred on the CPU and accessed by the GPU: the kernel writes over the link",
             ON_UNIFIED, NEEDS_PAGING, IN_PLACE, .suites = "advise"},
            {"copy", "Device memory, and cudaMemcpy", ON(PINNED), .option = COPY_OUT},
            {"zero-copy", "The kernel writes host memory in place", ON(PINNED), .option = IN_PLACE},
            {0},
        },
};
