// The loop prefetches before every launch, although the CPU leaves the data alone.
#include "example.cuh"

int main()
{
    const size_t bytes = 64 * MiB, count = bytes / sizeof(word), rounds = 200;
    word *weights;
    require_room(bytes);
    CHECK(cudaMallocManaged(&weights, bytes)); // finding: redundant_prefetch
    for (size_t i = 0; i < count; i++)
        weights[i] = 1;

    for (size_t round = 0; round < rounds; round++) {
        prefetch(weights, bytes, THE_GPU);
        sum<<<BLOCKS, THREADS>>>(weights, count);
        wait_for_gpu();
    }
    return conclude(read_gpu_total(), rounds * count);
}
