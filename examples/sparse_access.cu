// The kernel wants one column of a wide matrix, and gets all of it.
#include "example.cuh"

int main()
{
    const size_t row = 64 * KiB / sizeof(word), rows = 1024, bytes = rows * row * sizeof(word);
    word *matrix;
    require_room(bytes);
    CHECK(cudaMallocManaged(&matrix, bytes)); // finding: sparse_access
    for (size_t i = 0; i < rows * row; i++)
        matrix[i] = i / row;

    sum<<<BLOCKS, THREADS>>>(matrix, rows * row, row);
    return conclude(read_gpu_total(), rows * (rows - 1) / 2);
}
