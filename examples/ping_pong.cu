// The CPU and the GPU take turns to rewrite one buffer.
#include <unistd.h>

#include "example.cuh"

__global__ void relax(word *state, size_t count)
{
    for (size_t i = first_index(); i < count; i += grid_size())
        state[i] += 1;
}

int main()
{
    const size_t bytes = 2 * MiB, count = bytes / sizeof(word), rounds = 12;
    word *state, total = 0;
    require_room(bytes);
    CHECK(cudaMallocManaged(&state, bytes)); // finding: ping_pong
    for (size_t round = 0; round < rounds; round++) {
        for (size_t i = 0; i < count; i++)
            state[i] = round;
        usleep(1000); // other work
        relax<<<BLOCKS, THREADS>>>(state, count);
        sum<<<BLOCKS, THREADS>>>(state, count);
        total = read_gpu_total();
        usleep(1000);
    }
    return conclude(total, count * rounds * (rounds + 1) / 2);
}
