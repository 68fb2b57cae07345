// The CPU and the GPU add to one word as fast as they can take turns.
#include "example.cuh"

__global__ void count_up(word *counter)
{
    atomicAdd(counter, 1);
}

int main()
{
    const size_t bytes = 2 * MiB, rounds = 200;
    word *counter;
    require_room(bytes);
    CHECK(cudaMallocManaged(&counter, bytes)); // finding: thrashing
    *counter = 0;
    for (size_t round = 0; round < rounds; round++) {
        count_up<<<1, 1>>>(counter);
        wait_for_gpu();
        *(volatile word *)counter += 1;
    }
    return conclude(*counter, 2 * rounds);
}
