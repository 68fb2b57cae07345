// Patterns that public benchmarks lack. The first three leave boost little to gain.
#include "example.cuh"

#include <chrono>
#include <cstring>
#include <umscope/umscope.h>

using stopwatch = std::chrono::steady_clock;

// What a pattern does not want counted in its work.
static stopwatch::duration untimed;

__global__ void add_one(word *words, size_t count)
{
    for (size_t i = first_index(); i < count; i += grid_size())
        words[i] += 1;
}

__global__ void set_to_one(word *words, size_t count)
{
    for (size_t i = first_index(); i < count; i += grid_size())
        words[i] = 1;
}

static word *managed_words(size_t bytes)
{
    word *words;
    require_room(bytes);
    CHECK(cudaMallocManaged(&words, bytes));
    return words;
}

// It prefetches both ways itself, in each of four rounds.
static int tuned()
{
    const size_t bytes = 128 * MiB, count = bytes / sizeof(word), rounds = 4;
    word *words = managed_words(bytes), total = 0;
    memset(words, 0, bytes);
    for (size_t round = 0; round < rounds; round++) {
        prefetch(words, bytes, THE_GPU);
        add_one<<<BLOCKS, THREADS>>>(words, count);
        prefetch(words, bytes, THE_CPU);
        wait_for_gpu();
        for (size_t i = 0; i < count; i++)
            total += words[i];
    }
    return conclude(total, count * rounds * (rounds + 1) / 2);
}

// Both sides use one word in every 4 MiB of a large allocation.
static int sparse()
{
    const size_t bytes = 768 * MiB, count = bytes / sizeof(word), stride = 4 * MiB / sizeof(word);
    const size_t rounds = 5;
    word *words = managed_words(bytes);
    for (size_t round = 0; round < rounds; round++) {
        for (size_t i = 0; i < count; i += stride)
            words[i] = 1;
        sum<<<1, THREADS>>>(words, count, stride);
        wait_for_gpu();
    }
    return conclude(read_gpu_total(), rounds * count / stride);
}

static int launches()
{
    const size_t count = 32, rounds = 100000;
    word *words = managed_words(count * sizeof(word));
    memset(words, 0, count * sizeof(word));
    for (size_t round = 0; round < rounds; round++)
        add_one<<<1, count>>>(words, count);
    wait_for_gpu();
    return conclude(words[count - 1], rounds);
}

// The CPU rewrites a kernel's input in each round.
static int rewrite()
{
    const size_t bytes = 128 * MiB, count = bytes / sizeof(word), rounds = 5;
    word *words = managed_words(bytes);
    for (size_t round = 0; round < rounds; round++) {
        memset(words, 1, bytes);
        sum<<<BLOCKS, THREADS>>>(words, count, 1);
        wait_for_gpu();
    }
    return conclude(read_gpu_total(), rounds * count * words[0]);
}

// Both sides read a table in each round, until the CPU starts to rewrite it in the fiftieth.
static int late_writer()
{
    const size_t bytes = 16 * MiB, count = bytes / sizeof(word), rounds = 60;
    word *words = managed_words(bytes), total = 0;
    memset(words, 1, bytes);
    for (size_t round = 1; round <= rounds; round++) {
        sum<<<BLOCKS, THREADS>>>(words, count, 1);
        wait_for_gpu();
        for (size_t i = 0; i < count; i++)
            total += words[i];
        if (round >= 50)
            memset(words, (int)round, bytes);
    }
    return conclude(read_gpu_total(), total);
}

// The CPU sums a kernel's results in each of four rounds. Their way to the GPU is not timed.
template <bool with_library> static int read_back()
{
    const size_t bytes = 256 * MiB, count = bytes / sizeof(word), rounds = 4;
    auto began = stopwatch::now();
    word *words = managed_words(bytes), total = 0;
    memset(words, 0, bytes);
    for (size_t round = 0; round < rounds; round++) {
        prefetch(words, bytes, THE_GPU);
        wait_for_gpu();
        untimed += stopwatch::now() - began;
        add_one<<<BLOCKS, THREADS>>>(words, count);
        if (!with_library)
            wait_for_gpu();
        else if (umscope_to_host(words, bytes, nullptr) != UMSCOPE_OK)
            return fprintf(stderr, "%s\n", umscope_last_error()), 1;
        for (size_t i = 0; i < count; i++)
            total += words[i];
        began = stopwatch::now();
    }
    return conclude(total, count * rounds * (rounds + 1) / 2);
}

// Each round rewrites an input and then makes many small launches, so boost's hooks go on and off.
static int bursts()
{
    const size_t bytes = 8 * MiB, count = bytes / sizeof(word), rounds = 40;
    word *words = managed_words(bytes), total = 0;
    for (size_t round = 1; round <= rounds; round++) {
        memset(words, (int)round, bytes);
        total += count * words[0];
        sum<<<BLOCKS, THREADS>>>(words, count, 1);
        for (int launch = 0; launch < 300; launch++)
            add_one<<<1, 32>>>(nullptr, 0);
        wait_for_gpu();
    }
    return conclude(read_gpu_total(), total);
}

// Each step has a temporary. CUDA gives a large one a new block, and puts a small one beside the
// lasting allocation, where it needs nothing.
template <size_t bytes, size_t steps> static int temporaries()
{
    const size_t count = bytes / sizeof(word);
    require_room(bytes);
    managed_words(MiB);
    for (size_t step = 0; step < steps; step++) {
        word *words;
        CHECK(cudaMallocManaged(&words, bytes));
        set_to_one<<<BLOCKS, THREADS>>>(words, count);
        sum<<<8, THREADS>>>(words, count, 1);
        CHECK(cudaFree(words));
    }
    return conclude(read_gpu_total(), steps * count);
}

int main(int argc, char **argv)
{
    const struct {
        const char *name;
        int (*run)();
    } patterns[] = {{"tuned", tuned},
                    {"sparse", sparse},
                    {"launches", launches},
                    {"rewrite", rewrite},
                    {"late-writer", late_writer},
                    {"bursts", bursts},
                    {"temporaries", temporaries<3 * MiB / 2, 300>},
                    {"small-temporaries", temporaries<4096, 5000>},
                    {"read-back", read_back<false>},
                    {"to-host", read_back<true>}};
    int (*pattern)() = nullptr;
    for (const auto &each : patterns)
        if (argc == 2 && strcmp(argv[1], each.name) == 0)
            pattern = each.run;
    if (!pattern) {
        fprintf(stderr, "usage: %s PATTERN, which is one of:", argv[0]);
        for (const auto &each : patterns)
            fprintf(stderr, " %s", each.name);
        fputc('\n', stderr);
        return 2;
    }
    read_gpu_total(); // starts CUDA, and loads the kernels
    auto began = stopwatch::now();
    int status = pattern();
    std::chrono::duration<double, std::milli> work = stopwatch::now() - began - untimed;
    fprintf(stderr, "WORK_MS %.2f\n", work.count());
    return status;
}
