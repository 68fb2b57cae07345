// What tracing is timed on. Prints the nanoseconds that the timed part took.
#include <algorithm>
#include <chrono>
#include <cstring>
#include <vector>

#include "example.cuh"

__global__ void nothing()
{
}

template <typename Work> static double nanoseconds_of(Work work)
{
    auto began = std::chrono::steady_clock::now();
    work();
    wait_for_gpu();
    return std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - began)
        .count();
}

// For each of 100,000 launches.
static double time_launches()
{
    const int launches = 100000;
    auto launch_all = [] {
        for (int i = 0; i < launches; i++)
            nothing<<<1, 1>>>();
    };
    nanoseconds_of([] { nothing<<<1, 1>>>(); });
    return nanoseconds_of(launch_all) / launches;
}

// The median of five on-demand reads of 256 MiB that the CPU has just written.
static double time_demand_read()
{
    const size_t bytes = 256 * MiB, count = bytes / sizeof(word);
    std::vector<double> times(5);
    word *words;
    require_room(bytes);
    CHECK(cudaMallocManaged(&words, bytes));
    nanoseconds_of([&] { sum<<<1, 1>>>(words, 0); });
    for (double &time : times) {
        std::fill(words, words + count, 1);
        time = nanoseconds_of([&] { sum<<<BLOCKS, THREADS>>>(words, count); });
    }
    if (read_gpu_total() != times.size() * count) {
        fprintf(stderr, "the sum is wrong\n");
        exit(1);
    }
    std::sort(times.begin(), times.end());
    return times[times.size() / 2];
}

int main(int argc, char **argv)
{
    bool launches = argc == 2 && strcmp(argv[1], "launches") == 0;
    if (!launches && !(argc == 2 && strcmp(argv[1], "demand") == 0)) {
        fprintf(stderr, "usage: %s launches|demand\n", argv[0]);
        return 2;
    }
    printf("%.1f\n", launches ? time_launches() : time_demand_read());
}
