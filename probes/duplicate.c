/* Read-mostly advice gives each side a copy. These are the two ways in which it backfires. */
#include "pattern.h"

enum situation {
    ADVISED_BEFORE,
    ADVISED_AFTER,
    WRITTEN_AGAIN,
};

static uint64_t *write_and_advise(struct trial *trial)
{
    uint64_t *words = trial_buffer(trial, trial->allocator, trial->bytes);
    phase_begin(trial, "first-touch", trial->bytes);
    if (trial->option == ADVISED_BEFORE)
        gpu_advise(words, trial->bytes, ADVISE_READ_MOSTLY, trial->gpu);
    pattern_write(words, trial->words, trial->seed);
    if (trial->option != ADVISED_BEFORE)
        gpu_advise(words, trial->bytes, ADVISE_READ_MOSTLY, trial->gpu);
    phase_end(trial);
    expect_moved(trial, 0, 0);
    return words;
}

static void duplicate(struct trial *trial)
{
    bool duplicates = trial->allocator == MANAGED; /* on system memory the advice does nothing */
    uint64_t *total = new_total(trial), *words = write_and_advise(trial);
    sum_phase(trial, "gpu-read", words, total);
    expect_moved(trial, trial->bytes, 0);
    if (trial->option != WRITTEN_AGAIN)
        return;

    phase_begin(trial, "cpu-read", trial->bytes);
    pattern_sample(trial, words);
    phase_end(trial);
    expect_moved(trial, 0, duplicates ? 0 : trial->bytes);

    phase_begin(trial, "cpu-write", trial->bytes);
    pattern_write(words, trial->words, ++trial->seed);
    phase_end(trial);
    expect_moved(trial, 0, 0);
    expect_cpu_faults(trial, duplicates);

    sum_phase(trial, "gpu-read-again", words, total);
    expect_moved(trial, trial->bytes, 0);
    expect_gpu_faults(trial, true);
}

const struct probe duplicate_probe = {
    .name = "duplicate",
    .question = "When does read-mostly advice cost more than it saves?",
    .run = duplicate,
    .headline = "first-touch",
    .sizes = "8M",
    .buffers = 1,
    .repetitions = 3,
    .variants =
        (const struct variant[]){
            {"before-touch", "The advice is set before the first write", ON_UNIFIED, NEEDS_PAGING,
             ADVISED_BEFORE, "advise", .baseline = "managed/before-touch"},
            {"after-touch", "The advice is set after the first write", ON_UNIFIED, NEEDS_PAGING,
             ADVISED_AFTER, "advise", .baseline = "managed/before-touch"},
            {"invalidated", "The CPU writes pages that both sides hold", ON_UNIFIED, NEEDS_PAGING,
             WRITTEN_AGAIN, "advise", .headline = "cpu-write"},
            {0},
        },
};
