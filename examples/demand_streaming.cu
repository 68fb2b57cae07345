// Two buffers of one size: the first is prefetched, and the kernel faults the second in.
#include "example.cuh"

int main()
{
    const size_t bytes = 16 * MiB, count = bytes / sizeof(word);
    word *prefetched, *forgotten;
    require_room(2 * bytes);
    CHECK(cudaMallocManaged(&prefetched, bytes));
    CHECK(cudaMallocManaged(&forgotten, bytes)); // finding: demand_streaming
    for (size_t i = 0; i < count; i++)
        prefetched[i] = forgotten[i] = i;

    prefetch(prefetched, bytes, THE_GPU);
    sum<<<BLOCKS, THREADS>>>(prefetched, count);
    sum<<<BLOCKS, THREADS>>>(forgotten, count);
    return conclude(read_gpu_total(), count * (count - 1));
}
