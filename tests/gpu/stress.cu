// Threads allocate, fill, compute, check and free at once, and fork meanwhile. Run under boost.
#include "example.cuh"

#include <atomic>
#include <cstring>
#include <random>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>
#include <vector>

constexpr unsigned WORKERS = 12, ROUNDS = 40;
constexpr unsigned STEPS = 10000, RACES = 10;
constexpr size_t LARGEST = 40 * MiB, PAGE_WORDS = 4 * KiB / sizeof(word);

static std::atomic<word> wrong;

__global__ void triple(word *words, size_t count)
{
    for (size_t i = first_index(); i < count; i += grid_size())
        words[i] *= 3;
}

__global__ void count_in_each_page(volatile word *words, size_t pages)
{
    for (unsigned step = 0; step < STEPS; step++)
        for (size_t page = first_index(); page < pages; page += grid_size())
            words[page * PAGE_WORDS] = words[page * PAGE_WORDS] + 1;
}

static void fork_and_wait()
{
    int status = 1;
    pid_t child = fork();
    if (child == 0)
        _exit(0);
    wrong += child < 0 || waitpid(child, &status, 0) != child || status != 0;
}

static word *allocate(size_t bytes)
{
    size_t free_bytes, total;
    word *words;
    CHECK(cudaMemGetInfo(&free_bytes, &total));
    if (!managed_size_is_safe(WORKERS * LARGEST, free_bytes))
        exit(77);
    CHECK(cudaMallocManaged(&words, bytes));
    return words;
}

// Most rounds stop short of the end, so that the memory is freed under the helpers' hands.
static void work(unsigned seed)
{
    std::mt19937 random(seed);
    cudaStream_t stream;
    CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    for (unsigned round = 0; round < ROUNDS; round++) {
        size_t count = 1 + random() % (LARGEST / sizeof(word)), used = 1 + random() % count;
        word *words = allocate(count * sizeof(word)), factor = 1;
        for (size_t i = 0; i < used; i++)
            words[i] = i + seed;
        for (unsigned launches = random() % 3; launches > 0; launches--) {
            triple<<<BLOCKS, THREADS, 0, stream>>>(words, used);
            CHECK(cudaStreamSynchronize(stream));
            factor *= 3;
            for (size_t i = 0, end = random() % used; i <= end; i++)
                wrong += words[i] != (i + seed) * factor;
        }
        if (round % 16 == seed)
            fork_and_wait();
        CHECK(cudaFree(words));
    }
    CHECK(cudaStreamDestroy(stream));
}

// Helpers add 0 to the first word of each page, while a kernel counts in those very words.
static void race_with_a_kernel()
{
    const size_t count = LARGEST / sizeof(word), pages = count / PAGE_WORDS;
    word *words = allocate(LARGEST);
    memset(words, 0, LARGEST);
    for (unsigned race = 0; race < RACES; race++) {
        count_in_each_page<<<BLOCKS, THREADS>>>(words, pages);
        for (size_t i = 0; i < count; i++)
            wrong += i % PAGE_WORDS != 0 && words[i] != 0;
        wait_for_gpu();
    }
    for (size_t page = 0; page < pages; page++)
        wrong += words[page * PAGE_WORDS] != RACES * STEPS;
    CHECK(cudaFree(words));
}

int main()
{
    CHECK(cudaFree(nullptr));
    race_with_a_kernel();
    std::vector<std::thread> workers;
    for (unsigned seed = 0; seed < WORKERS; seed++)
        workers.emplace_back(work, seed);
    for (std::thread &worker : workers)
        worker.join();
    return conclude(wrong, 0);
}
