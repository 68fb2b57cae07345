/* Kernels that go through a buffer on the CPU in different orders. */
#include <stdlib.h>

#include "base/alloc.h"
#include "walk.h"

enum order {
    SEQUENTIAL,
    UNCOALESCED,
    WARP_PER_PAGE,
    STRIDED,
    RANDOM,
    SPARSE,
};

#define WRITES 0x100
#define WARP 32
#define WORDS_PER_THREAD 512 /* when uncoalesced */
#define WORDS_PER_RANDOM_ACCESS 4096

static struct walk choose_walk(const struct trial *trial, struct grid *grid)
{
    size_t regions = trial->bytes / FAULT_REGION, threads = trial->words / WORDS_PER_THREAD;
    *grid = WHOLE_GPU;
    switch (trial->option & ~WRITES) {
    case UNCOALESCED:
        grid->blocks = (unsigned)DIVIDE_UP(threads, grid->threads);
        return (struct walk){.steps = trial->words, .lanes = 1, .tiles = threads};
    case WARP_PER_PAGE:
        *grid = (struct grid){(unsigned)regions, WARP};
        return (struct walk){
            .steps = regions * FAULT_REGION / sizeof(uint64_t), .lanes = WARP, .tiles = regions};
    case STRIDED:
        return strided_walk(trial->bytes,
                            ROUND_UP((size_t)trial_parameter(trial, "stride"), sizeof(uint64_t)));
    case RANDOM:
        return (struct walk){.steps = trial->words / WORDS_PER_RANDOM_ACCESS,
                             .random_over = trial->words};
    case SPARSE:
        return strided_walk(trial->bytes, UVM_BLOCK);
    default:
        return strided_walk(trial->bytes, sizeof(uint64_t));
    }
}

/* The bytes of all the `unit`-sized pieces that the walk touches. */
static size_t bytes_reached(const struct trial *trial, struct walk walk, size_t unit)
{
    if (walk.steps == trial->words)
        return trial->bytes;
    bool *reached = must_calloc(DIVIDE_UP(trial->bytes, unit), sizeof *reached);
    size_t bytes = 0;
    for (size_t step = 0; step < walk.steps; step++) {
        size_t piece = walk_index(walk, step) * sizeof(uint64_t) / unit;
        bytes += reached[piece] ? 0 : SMALLER(unit, trial->bytes - piece * unit);
        reached[piece] = true;
    }
    free(reached);
    return bytes;
}

static void report_traffic(struct trial *trial, struct walk walk)
{
    size_t pages = bytes_reached(trial, walk, trial->page_size);
    if (pages == trial->bytes || trial->mobility != MIGRATES) {
        expect_moved(trial, pages, 0);
    } else {
        expect(trial, COUNT_H2D_BYTES, AT_LEAST, pages);
        expect(trial, COUNT_H2D_BYTES, AT_MOST, ROUND_UP(trial->bytes, UVM_BLOCK));
    }
    expect_gpu_faults(trial, true);
    double touched = (double)(walk.steps * sizeof(uint64_t));
    metric(trial, "bytes moved per byte touched", "ratio",
           phase_count(trial, COUNT_H2D_BYTES) / touched);
    metric_predicted(trial, "a fault moves its 64 KiB and no more",
                     (double)bytes_reached(trial, walk, FAULT_REGION) / touched, 0.05);
}

/* Puts the pattern back where the kernel wrote, so that a stray write shows as well as a lost one.
 */
static void verify_writes(struct trial *trial, const struct walk_arguments *done)
{
    prefetch_all(trial, done->words, THE_CPU);
    gpu_wait();
    size_t steps = done->walk.steps;
    struct walk walk = done->walk.tiles ? (struct walk){.steps = steps, .stride = 1} : done->walk;
    for (size_t step = 0; step < steps; step++)
        verify("a word written by the GPU", done->words[walk_index(walk, step)],
               done->value + walk_index(walk, step));
    for (size_t step = 0; step < steps; step++)
        done->words[walk_index(walk, step)] = pattern_word(trial->seed, walk_index(walk, step));
    pattern_verify(done->words, trial->words, trial->seed);
}

static void access_in_order(struct trial *trial)
{
    bool writes = trial->option & WRITES;
    struct grid grid;
    struct walk_arguments arguments = {.words = written_buffer(trial),
                                       .walk = choose_walk(trial, &grid),
                                       .total = new_total(trial)};
    struct walk walk = arguments.walk;
    for (int resident = 0; resident <= 1; resident++) {
        arguments.value = ~trial->seed + (uint64_t)resident;
        phase_begin(trial, resident ? "resident" : "on-demand", walk.steps * sizeof(uint64_t));
        launch(writes ? "walk_write" : "walk_read", grid, trial->stream, &arguments);
        phase_end(trial);
        if (resident)
            expect_moved(trial, 0, 0);
        else
            report_traffic(trial, walk);
        if (!writes) /* a tiled walk visits the first `steps` words, once each */
            verify_total(arguments.total, walk.tiles ? pattern_sum(walk.steps, trial->seed)
                                                     : walk_sum(walk, trial->seed));
    }
    if (writes)
        verify_writes(trial, &arguments);
}

#define ORDER(name, method, ...)                                                \
    {                                                                           \
        name, method, ON_UNIFIED, NEEDS_PAGING, .suites = "demand", __VA_ARGS__ \
    }
#define STRIDES(values) .parameters = {{"stride", values, 8, GIB, true}}

const struct probe access_probe = {
    .name = "access",
    .question = "How does a kernel's order of access change what moves, and how fast?",
    .run = access_in_order,
    .headline = "on-demand",
    .baseline = "managed/sequential",
    .sizes = "64M",
    .least_bytes = UVM_BLOCK,
    .buffers = 1,
    .repetitions = 3,
    .variants =
        (const struct variant[]){
            ORDER("sequential", "Neighbouring threads read neighbouring words",
                  .option = SEQUENTIAL),
            ORDER("uncoalesced", "Each thread reads 4 KiB of its own", .option = UNCOALESCED),
            ORDER("warp-per-page", "Each warp reads 64 KiB of its own", .option = WARP_PER_PAGE),
            ORDER("strided", "Reads one word per stride", .option = STRIDED, STRIDES("4K..1M:x4")),
            ORDER("random", "Reads one word in 4,096, at random", .option = RANDOM),
            ORDER("sparse", "Reads one word per 2 MiB", .option = SPARSE),
            ORDER("sequential-write", "As sequential, writing", .option = SEQUENTIAL | WRITES),
            ORDER("uncoalesced-write", "As uncoalesced, writing", .option = UNCOALESCED | WRITES),
            ORDER("warp-per-page-write", "As warp-per-page, writing",
                  .option = WARP_PER_PAGE | WRITES),
            ORDER("strided-write", "As strided, writing", .option = STRIDED | WRITES,
                  STRIDES("4K,256K")),
            ORDER("random-write", "As random, writing", .option = RANDOM | WRITES),
            ORDER("sparse-write", "As sparse, writing", .option = SPARSE | WRITES),
            {0},
        },
};
