// The CPU and the GPU each have a counter of their own, but small allocations share a page.
#include <unistd.h>

#include "example.cuh"

__global__ void count_up(word *counter)
{
    atomicAdd(counter, 1);
}

int main()
{
    const word rounds = 50;
    word *cpu_counter, *gpu_counter;
    require_room(2 * sizeof(word));
    CHECK(cudaMallocManaged(&cpu_counter, sizeof(word))); // finding: false_sharing
    CHECK(cudaMallocManaged(&gpu_counter, sizeof(word)));
    *cpu_counter = *gpu_counter = 0;
    for (word round = 0; round < rounds; round++) {
        count_up<<<1, 1>>>(gpu_counter);
        wait_for_gpu();
        usleep(1000); // other work
        *(volatile word *)cpu_counter += 1;
        usleep(1000);
    }
    return conclude(*cpu_counter + *gpu_counter, 2 * rounds);
}
