#include "pattern.h"

/* A fixed inner length lets compilers vectorise at -O2. */
#define RUN 512

void pattern_write(uint64_t *words, size_t count, uint64_t seed)
{
    for (size_t start = 0; start < count; start += RUN)
        for (size_t i = 0; i < RUN; i++, seed += PATTERN_STEP)
            words[start + i] = seed;
}

void pattern_verify(const uint64_t *words, size_t count, uint64_t seed)
{
    for (size_t start = 0; start < count; start += RUN) {
        uint64_t differences = 0, wanted = pattern_word(seed, start);
        for (size_t i = 0; i < RUN; i++, wanted += PATTERN_STEP)
            differences |= words[start + i] ^ wanted;
        for (size_t i = start; differences && i < start + RUN; i++)
            verify("a word read by the CPU", words[i], pattern_word(seed, i));
        verify("the change in a word between two reads", differences, 0);
    }
}

uint64_t pattern_sum(size_t count, uint64_t seed)
{
    uint64_t indices = count % 2 ? (count - 1) / 2 * count : count / 2 * (count - 1);
    return count * seed + indices * PATTERN_STEP;
}

uint64_t *written_buffer(struct trial *trial)
{
    uint64_t *words = trial_buffer(trial, trial->allocator, trial->bytes);
    pattern_write(words, trial->words, trial->seed);
    return words;
}

void pattern_write_on_gpu(struct trial *trial, uint64_t *words)
{
    gpu_fill_words(words, trial->words, trial->seed, PATTERN_STEP, trial->stream);
}

void pattern_sample(const struct trial *trial, const uint64_t *words)
{
    uint64_t differences = 0;
    for (size_t i = 0; i < trial->words; i += trial->page_size / sizeof *words)
        differences |= words[i] ^ pattern_word(trial->seed, i);
    verify("the error in the first word of each page", differences, 0);
}

void prefetch_all(struct trial *trial, const void *memory, struct place to)
{
    gpu_prefetch(memory, trial->bytes, to, trial->stream);
}

static void zero_total(uint64_t *total)
{
    gpu_zero_async(total, sizeof *total, NULL);
    gpu_wait();
}

uint64_t *new_total(struct trial *trial)
{
    uint64_t *total = trial_buffer(trial, DEVICE, sizeof *total);
    zero_total(total);
    return total;
}

void verify_total(uint64_t *total, uint64_t wanted)
{
    uint64_t got;
    gpu_wait();
    gpu_copy(&got, total, sizeof got);
    verify("the GPU's sum", got, wanted);
    zero_total(total);
}

double sum_phase(struct trial *trial, const char *name, const uint64_t *words, uint64_t *total)
{
    phase_begin(trial, name, trial->bytes);
    gpu_sum_words(words, trial->words, total, trial->stream);
    double time = phase_end(trial);
    verify_total(total, pattern_sum(trial->words, trial->seed));
    return time;
}
