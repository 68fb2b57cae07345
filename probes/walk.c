#include "walk.h"

#include "base/clock.h"

uint64_t walk_sum(struct walk walk, uint64_t seed)
{
    uint64_t sum = 0;
    for (size_t step = 0; step < walk.steps; step++)
        sum += pattern_word(seed, walk_index(walk, step));
    return sum;
}

void walk_on_gpu_phase(struct trial *trial, const char *name, uint64_t *words, struct walk walk)
{
    size_t size = walk.steps * sizeof(uint64_t);
    struct walk_arguments arguments = {.words = words, .walk = walk, .total = new_total(trial)};
    arguments.times = trial_buffer(trial, DEVICE, size);
    uint64_t *times = trial_buffer(trial, PAGEABLE, size);
    phase_begin(trial, name, 0);
    launch("walk_timed", ONE_THREAD, trial->stream, &arguments);
    phase_end(trial);
    verify_total(arguments.total, walk_sum(walk, trial->seed));
    gpu_copy(times, arguments.times, size);
    for (size_t step = 0; step < walk.steps; step++)
        phase_latency(trial, (int64_t)times[step]);
}

void walk_on_cpu_phase(struct trial *trial, const char *name, const uint64_t *words,
                       struct walk walk)
{
    uint64_t sum = 0;
    phase_begin(trial, name, 0);
    for (size_t step = 0; step < walk.steps; step++) {
        int64_t start = clock_now();
        sum += ((const volatile uint64_t *)words)[walk_index(walk, step)];
        phase_latency(trial, clock_now() - start);
    }
    phase_end(trial);
    verify("the CPU's sum", sum, walk_sum(walk, trial->seed));
}
