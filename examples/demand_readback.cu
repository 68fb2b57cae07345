// The GPU fills a buffer that was prefetched to it, and the CPU faults the result back.
#include "example.cuh"

__global__ void fill(word *words, size_t count)
{
    for (size_t i = first_index(); i < count; i += grid_size())
        words[i] = i;
}

int main()
{
    const size_t bytes = 16 * MiB, count = bytes / sizeof(word);
    word *result;
    require_room(bytes);
    CHECK(cudaMallocManaged(&result, bytes)); // finding: demand_readback
    prefetch(result, bytes, THE_GPU);
    fill<<<BLOCKS, THREADS>>>(result, count);
    wait_for_gpu();

    word total = 0;
    for (size_t i = 0; i < count; i++)
        total += result[i];
    return conclude(total, count * (count - 1) / 2);
}
