/* The GPU and the CPU take turns to write the same pages. */
#include <math.h>

#include "base/clock.h"
#include "pattern.h"

enum way {
    DEMAND,
    PREFETCH,
    PREFERRED_CPU,
    PREFERRED_GPU,
};

#define MOST_ROUNDS 200

static size_t rounds_for(size_t bytes)
{
    return LARGER(4, SMALLER(MOST_ROUNDS, 40 * MIB / bytes));
}

/* The GPU adds 1 to every word; the CPU adds 1 to the first of each page. */
static void round_trip(struct trial *trial, uint64_t *words)
{
    if (trial->option == PREFETCH)
        prefetch_all(trial, words, trial->gpu);
    gpu_add_to_words(words, trial->words, 1, trial->stream);
    if (trial->option == PREFETCH)
        prefetch_all(trial, words, THE_CPU);
    gpu_stream_wait(trial->stream);
    for (size_t i = 0; i < trial->words; i += trial->page_size / sizeof *words)
        words[i]++;
}

/* The driver answers thrashing by holding one side back, and then by pinning the page to one. */
static void report_mitigation(struct trial *trial, const int64_t *round_ends, size_t rounds)
{
    struct event_list events;
    bool observed = phase_events(trial, &events);
    int64_t first = INT64_MAX;
    for (size_t i = 0; i < events.count; i++) {
        const struct event *event = &events.items[i];
        if (event->kind == EVENT_THROTTLE ||
            (event->kind == EVENT_REMOTE_MAP && event->cause == CAUSE_THRASHING))
            first = SMALLER(first, event->time);
    }
    size_t before = 0;
    while (before < rounds && round_ends[before] < first)
        before++;
    metric(trial, "round trips before thrashing mitigation", "count",
           observed ? (double)before : NAN);
    metric(trial, "round trips under it", "count", observed ? (double)(rounds - before) : NAN);
}

static void expect_traffic(struct trial *trial, size_t rounds)
{
    if (trial->option == PREFERRED_CPU || trial->mobility != MIGRATES) {
        uint64_t bytes = trial->option == PREFERRED_CPU ? 0 : rounds * trial->bytes;
        expect_moved(trial, bytes, bytes);
        return;
    }
    for (enum count_id id = COUNT_H2D_BYTES; id <= COUNT_D2H_BYTES; id++) {
        if (trial->option == PREFETCH) {
            expect(trial, id, EXACTLY, rounds * trial->bytes);
        } else {
            /*
             * Mitigation may end the traffic after one trip. It may also exceed one trip a round:
             * a fault that outlives its kernel can pull a page back just after the CPU took it.
             */
            expect(trial, id, AT_LEAST, trial->bytes);
            expect(trial, id, AT_MOST, 2 * rounds * ROUND_UP(trial->bytes, UVM_BLOCK));
        }
    }
    expect_gpu_faults(trial, trial->option != PREFETCH);
}

static void pingpong(struct trial *trial)
{
    size_t rounds = rounds_for(trial->bytes);
    int64_t round_ends[MOST_ROUNDS];
    uint64_t *words = written_buffer(trial);
    if (trial->option == PREFERRED_CPU || trial->option == PREFERRED_GPU)
        gpu_advise(words, trial->bytes, ADVISE_PREFERRED_LOCATION,
                   trial->option == PREFERRED_CPU ? THE_CPU : trial->gpu);
    if (trial->option == PREFERRED_CPU)
        gpu_advise(words, trial->bytes, ADVISE_ACCESSED_BY, trial->gpu);

    phase_begin(trial, "round-trips", 2 * rounds * trial->bytes);
    for (size_t round = 0; round < rounds; round++) {
        int64_t start = clock_now();
        round_trip(trial, words);
        round_ends[round] = clock_now();
        phase_latency(trial, round_ends[round] - start);
    }
    phase_end(trial);
    phase_rounds(trial, rounds);
    expect_traffic(trial, rounds);
    if (trial->option == DEMAND || trial->option == PREFERRED_GPU)
        report_mitigation(trial, round_ends, rounds);

    for (size_t i = 0; i < trial->words; i += trial->page_size / sizeof *words)
        words[i] -= rounds;
    pattern_verify(words, trial->words, trial->seed + rounds);
}

const struct probe pingpong_probe = {
    .name = "pingpong",
    .question = "What does a round trip cost when the CPU and the GPU take turns writing?",
    .run = pingpong,
    .headline = "round-trips",
    .baseline = "managed/demand",
    .sizes = "page,2M,64M",
    .quick_sizes = "page,2M",
    .buffers = 1,
    .variants =
        (const struct variant[]){
            {"demand", "Each side faults the pages over", ON_UNIFIED, .option = DEMAND,
             .suites = "quick pingpong"},
            {"prefetch", "A prefetch before each turn", ON_UNIFIED, NEEDS_PAGING, PREFETCH,
             .suites = "quick pingpong"},
            {"preferred-cpu", "Pinned to the CPU by advice, and mapped for the GPU", ON_UNIFIED,
             NEEDS_PAGING, PREFERRED_CPU, .suites = "quick pingpong"},
            {"preferred-gpu", "Preferred on the GPU, which only a coherent link lets the CPU map",
             ON_UNIFIED, NEEDS_PAGING, PREFERRED_GPU, .suites = "pingpong"},
            {0},
        },
};
