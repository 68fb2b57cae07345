// The advice is right, but it comes before the table is filled.
#include "example.cuh"

int main()
{
    const size_t bytes = 4 * MiB, count = bytes / sizeof(word);
    word *table;
    require_room(bytes);
    CHECK(cudaMallocManaged(&table, bytes)); // finding: early_read_mostly
    CHECK(cudaMemAdvise(table, bytes, cudaMemAdviseSetReadMostly, location(THE_GPU)));
    for (size_t i = 0; i < count; i++)
        table[i] = i;

    prefetch(table, bytes, THE_GPU);
    sum<<<BLOCKS, THREADS>>>(table, count);
    return conclude(read_gpu_total(), count * (count - 1) / 2);
}
