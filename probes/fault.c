/* What one fault costs, and how much of an on-demand pass is faults and not transfer. */
#include "walk.h"

/* One word per block: no fault's prefetch can spare the next. */
static void fault_latency(struct trial *trial)
{
    bool on_gpu = trial->option;
    uint64_t *words = written_buffer(trial);
    struct walk walk = strided_walk(trial->bytes, UVM_BLOCK);
    if (on_gpu) {
        walk_on_gpu_phase(trial, "faults", words, walk);
        expect_gpu_faults(trial, true);
    } else {
        prefetch_all(trial, words, trial->gpu);
        walk_on_cpu_phase(trial, "faults", words, walk);
    }
    phase_rounds(trial, walk.steps);
    if (trial->mobility != MIGRATES)
        return;
    expect(trial, on_gpu ? COUNT_H2D_BYTES : COUNT_D2H_BYTES, AT_LEAST,
           walk.steps * trial->page_size);
    expect(trial, on_gpu ? COUNT_GPU_FAULT_BATCHES : COUNT_CPU_FAULTS, AT_LEAST, walk.steps);
}

static void split_demand_time(struct trial *trial)
{
    uint64_t *total = new_total(trial), *words = written_buffer(trial);
    double on_demand = sum_phase(trial, "on-demand", words, total);
    expect_moved(trial, trial->bytes, 0);
    expect_gpu_faults(trial, true);
    double compute = sum_phase(trial, "resident", words, total);

    prefetch_all(trial, words, THE_CPU);
    phase_begin(trial, "prefetch", trial->bytes);
    prefetch_all(trial, words, trial->gpu);
    double transfer = phase_end(trial);
    expect_moved(trial, trial->bytes, 0);
    expect_gpu_faults(trial, false);

    double handling = LARGER(on_demand - transfer - compute, 0);
    metric(trial, "transfer", "ns", transfer);
    metric(trial, "compute", "ns", compute);
    metric(trial, "fault handling", "ns", handling);
}

const struct probe fault_probe = {
    .name = "fault",
    .question = "How long does one fault take, and what share of on-demand time is fault handling?",
    .run = fault_latency,
    .headline = "faults",
    .sizes = "256M",
    .least_bytes = UVM_BLOCK,
    .buffers = 1,
    .repetitions = 3,
    .variants =
        (const struct variant[]){
            {"gpu-latency", "One GPU thread faults on each 2 MiB block in turn", ON_UNIFIED,
             NEEDS_PAGING, true, .suites = "demand"},
            {"cpu-latency", "The CPU faults on each 2 MiB block in turn", ON_UNIFIED, NEEDS_PAGING,
             false, .suites = "demand"},
            {"split", "An on-demand pass, less a prefetch and a resident pass", ON_UNIFIED,
             NEEDS_PAGING, .suites = "demand", .run = split_demand_time, .headline = "on-demand"},
            {0},
        },
};
