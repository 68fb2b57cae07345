/* The CPU writes a buffer, the GPU reads it twice, and the CPU reads it back. */
#include "kernels.h"
#include "pattern.h"

enum way {
    DEMAND,
    SCOUT,
    PREFETCH,
    PREFETCH_STREAMS,
    READ_MOSTLY,
    PREFERRED_GPU,
    PREFERRED_CPU,
    ACCESSED_BY,
};

static uint64_t *first_touch(struct trial *trial)
{
    uint64_t *words = trial_buffer(trial, trial->allocator, trial->bytes);
    phase_begin(trial, "first-touch", trial->bytes);
    pattern_write(words, trial->words, trial->seed);
    phase_end(trial);
    expect_moved(trial, 0, 0);
    return words;
}

/* After the first touch: read-mostly set before it would cost a fault for every page. */
static void advise(struct trial *trial, const uint64_t *words)
{
    enum way way = (enum way)trial->option;
    if (way < READ_MOSTLY)
        return;
    enum advice advice = way == READ_MOSTLY   ? ADVISE_READ_MOSTLY
                         : way == ACCESSED_BY ? ADVISE_ACCESSED_BY
                                              : ADVISE_PREFERRED_LOCATION;
    phase_begin(trial, "advise", 0);
    gpu_advise(words, trial->bytes, advice, way == PREFERRED_CPU ? THE_CPU : trial->gpu);
    phase_end(trial);
    expect_moved(trial, 0, 0);
}

/* While one chunk is copied, the driver unmaps the next from the CPU. */
static void prefetch_in_chunks(struct trial *trial, const uint64_t *words)
{
    size_t size = ROUND_UP((size_t)trial_parameter(trial, "chunk"), UVM_BLOCK);
    size_t streams = (size_t)trial_parameter(trial, "streams");
    for (size_t chunk = 0, offset = 0; offset < trial->bytes; chunk++, offset += size)
        gpu_prefetch((const char *)words + offset, SMALLER(size, trial->bytes - offset), trial->gpu,
                     trial_stream(trial, chunk % streams));
    for (size_t other = 1; other < streams; other++) {
        gpu_event_record(trial_event(trial, other), trial_stream(trial, other));
        gpu_stream_follow(trial->stream, trial_event(trial, other));
    }
}

static void bring_to_gpu(struct trial *trial, uint64_t *words)
{
    if (trial->option == PREFETCH)
        prefetch_all(trial, words, trial->gpu);
    if (trial->option == PREFETCH_STREAMS)
        prefetch_in_chunks(trial, words);
    /* One block faults once per region, so a batch of faults holds no duplicates and spans few
     * blocks. */
    if (trial->option == SCOUT)
        launch("walk_touch", (struct grid){1, 256}, trial->stream,
               &(struct walk_arguments){.words = words,
                                        .walk = strided_walk(trial->bytes, FAULT_REGION)});
}

static void stream_unified(struct trial *trial)
{
    enum way way = (enum way)trial->option;
    bool prefetches = way == PREFETCH || way == PREFETCH_STREAMS;
    bool managed =
        trial->allocator == MANAGED; /* system memory is never duplicated, or mapped ahead */
    uint64_t moved = way == PREFERRED_CPU || way == ACCESSED_BY ? 0 : trial->bytes;
    uint64_t *total = new_total(trial), *words = first_touch(trial);
    advise(trial, words);

    phase_begin(trial, "gpu-pass", trial->bytes);
    bring_to_gpu(trial, words);
    gpu_sum_words(words, trial->words, total, trial->stream);
    phase_end(trial);
    verify_total(total, pattern_sum(trial->words, trial->seed));
    expect_moved(trial, moved, 0);
    if (way != ACCESSED_BY || managed)
        expect_gpu_faults(trial, !prefetches && way != ACCESSED_BY);

    sum_phase(trial, "second-pass", words, total);
    expect_moved(trial, 0, 0);
    expect_gpu_faults(trial, false);

    phase_begin(trial, "read-back", trial->bytes);
    if (prefetches) {
        prefetch_all(trial, words, THE_CPU);
        gpu_stream_wait(trial->stream);
    }
    pattern_sample(trial, words);
    phase_end(trial);
    uint64_t returned = way == READ_MOSTLY && managed ? 0 : moved;
    expect_moved(trial, 0, returned);
    expect_cpu_faults(trial, returned > 0 && !prefetches);
    pattern_verify(words, trial->words, trial->seed);
}

static void stream_copied(struct trial *trial)
{
    uint64_t *total = new_total(trial), *on_gpu = trial_buffer(trial, DEVICE, trial->bytes);
    uint64_t *words = first_touch(trial);

    phase_begin(trial, "gpu-pass", trial->bytes);
    gpu_copy_async(on_gpu, words, trial->bytes, trial->stream);
    gpu_sum_words(on_gpu, trial->words, total, trial->stream);
    phase_end(trial);
    verify_total(total, pattern_sum(trial->words, trial->seed));
    expect_moved(trial, 0, 0);
    expect_gpu_faults(trial, false);

    sum_phase(trial, "second-pass", on_gpu, total);

    pattern_write(words, trial->words, ~trial->seed);
    phase_begin(trial, "read-back", trial->bytes);
    gpu_copy(words, on_gpu, trial->bytes);
    pattern_sample(trial, words);
    phase_end(trial);
    pattern_verify(words, trial->words, trial->seed);
}

static void stream_resident(struct trial *trial)
{
    uint64_t *total = new_total(trial), *words = trial_buffer(trial, DEVICE, trial->bytes);
    pattern_write_on_gpu(trial, words);
    sum_phase(trial, "gpu-pass", words, total);
    expect_moved(trial, 0, 0);
    expect_gpu_faults(trial, false);
}

#define ON_OTHER_SYSTEM \
    (ON(MMAP) | ON(MMAP_THP) | ON(MMAP_FILE) | ON(MMAP_SHARED) | ON(STACK) | ON(GLOBAL))

static const char on_demand[] = "The kernel faults the pages in";
static const char prefetched[] = "cudaMemPrefetchAsync, both ways";
static const char in_place[] = "The kernel reads host memory in place";

const struct probe stream_probe = {
    .name = "stream",
    .question = "What does it cost to get data that the CPU wrote to a kernel, and back?",
    .run = stream_unified,
    .headline = "gpu-pass",
    .baseline = "managed/demand",
    .sizes = "256M",
    .quick_sizes = "64M",
    .buffers = 1,
    .variants =
        (const struct variant[]){
            {"demand", on_demand, ON_UNIFIED, .option = DEMAND, .suites = "quick demand"},
            {"prefetch", prefetched, ON_UNIFIED, NEEDS_PAGING, PREFETCH,
             .suites = "quick prefetch"},
            {"read-mostly", "Read-mostly advice: both sides keep a copy", ON_UNIFIED, NEEDS_PAGING,
             READ_MOSTLY, .suites = "quick advise"},
            {"preferred-gpu", "Preferred location on the GPU", ON_UNIFIED, NEEDS_PAGING,
             PREFERRED_GPU, .suites = "quick advise"},
            {"preferred-cpu", "Preferred location on the CPU: faults map pages there", ON_UNIFIED,
             NEEDS_PAGING, PREFERRED_CPU, .suites = "quick advise"},
            {"accessed-by", "Accessed-by advice: mapped ahead, read over the link", ON_UNIFIED,
             NEEDS_PAGING, ACCESSED_BY, .suites = "quick advise"},
            {"scout", "On demand, after one block has touched every 64 KiB", ON_UNIFIED,
             NEEDS_PAGING, SCOUT, .suites = "demand"},
            {"prefetch-streams", "Prefetch in chunks, over several streams", ON_UNIFIED,
             NEEDS_PAGING, PREFETCH_STREAMS, .suites = "prefetch",
             .parameters = {{"chunk", "64M", UVM_BLOCK, GIB, true},
                            {"streams", "4", 1, 1024, false}}},
            {"copy", "cudaMemcpy to device memory, and back", ON(PINNED) | ON(PAGEABLE),
             .suites = "quick", .run = stream_copied},
            {"zero-copy", in_place, ON(PINNED), .option = DEMAND, .suites = "quick"},
            {"zero-copy", in_place, ON(REGISTERED), .option = DEMAND},
            {"resident", "The data is in device memory already", ON(DEVICE),
             .run = stream_resident},
            {"demand", on_demand, ON_OTHER_SYSTEM, .option = DEMAND},
            {"prefetch", prefetched, ON_OTHER_SYSTEM, NEEDS_PAGING, .option = PREFETCH},
            {0},
        },
};
