/* The first write to new memory, which is when its pages are allocated. */
#include <pthread.h>
#include <string.h>

#include "pattern.h"

#define MOST_THREADS 256

struct share {
    uint64_t *words;
    size_t count;
    uint64_t seed;
    pthread_t thread;
};

static void *write_share(void *argument)
{
    const struct share *share = argument;
    pattern_write(share->words, share->count, share->seed);
    return NULL;
}

/* Whole blocks each, since the driver locks a block while it serves a fault. */
static void write_in_threads(const struct trial *trial, uint64_t *words, size_t threads)
{
    struct share shares[MOST_THREADS];
    size_t each = ROUND_UP(DIVIDE_UP(trial->bytes, threads), UVM_BLOCK) / sizeof *words,
           started = 0;
    for (size_t start = 0; start < trial->words; start += each) {
        struct share *share = &shares[started++];
        *share = (struct share){words + start, SMALLER(each, trial->words - start),
                                .seed = pattern_word(trial->seed, start)};
        int problem = pthread_create(&share->thread, NULL, write_share, share);
        if (problem)
            gpu_fail("cannot start a thread: %s", strerror(problem));
    }
    for (size_t i = 0; i < started; i++)
        pthread_join(shares[i].thread, NULL);
}

enum toucher {
    CPU,
    CPU_THREADS,
    GPU,
    GPU_AFTER_PREFETCH,
};

static void touch(struct trial *trial)
{
    uint64_t *total = new_total(trial),
             *words = trial_buffer(trial, trial->allocator, trial->bytes);
    phase_begin(trial, "first-touch", trial->bytes);
    if (trial->option == GPU_AFTER_PREFETCH)
        prefetch_all(trial, words, trial->gpu);
    if (trial->option >= GPU)
        pattern_write_on_gpu(trial, words);
    else
        write_in_threads(trial, words,
                         trial->option == CPU ? 1 : (size_t)trial_parameter(trial, "threads"));
    phase_end(trial);
    expect_gpu_faults(trial, trial->option == GPU);
    /* New pages have nothing to copy. HMM may first make them on the host, though. */
    if (trial->allocator == MANAGED || trial->option < GPU)
        expect_moved(trial, 0, 0);
    if (trial->option < GPU) {
        pattern_verify(words, trial->words, trial->seed);
    } else {
        gpu_sum_words(words, trial->words, total, trial->stream);
        verify_total(total, pattern_sum(trial->words, trial->seed));
    }
}

const struct probe touch_probe = {
    .name = "touch",
    .question = "Who should write new memory first?",
    .run = touch,
    .headline = "first-touch",
    .baseline = "managed/cpu",
    .sizes = "256M",
    .buffers = 1,
    .repetitions = 3,
    .variants =
        (const struct variant[]){
            {"cpu", "One CPU thread", ON_UNIFIED, .option = CPU, .suites = "demand"},
            {"cpu-threads", "Several CPU threads, with whole blocks each", ON_UNIFIED,
             .option = CPU_THREADS, .suites = "demand",
             .parameters = {{"threads", "2..16", 1, MOST_THREADS, false}}},
            {"gpu", "A kernel, on demand", ON_UNIFIED, NEEDS_PAGING, GPU, .suites = "demand"},
            {"gpu-prefetch", "A kernel, after a prefetch of the empty buffer", ON_UNIFIED,
             NEEDS_PAGING, GPU_AFTER_PREFETCH, .suites = "prefetch"},
            {0},
        },
};
