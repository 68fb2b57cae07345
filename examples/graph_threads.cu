// Two threads each capture a graph and replay it over their own buffer. A policy must leave the
// captures alone, and act before the graphs' launches.
#include <thread>

#include "example.cuh"

constexpr size_t BYTES = 16 * MiB, COUNT = BYTES / sizeof(word), ROUNDS = 2;

__managed__ word rounds_done;

__global__ void finish_round()
{
    atomicAdd(&rounds_done, 1);
}

static void replay(word *words)
{
    cudaStream_t stream;
    cudaGraph_t graph;
    cudaGraphExec_t runnable;
    CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal));
    sum<<<BLOCKS, THREADS, 0, stream>>>(words, COUNT);
    finish_round<<<1, 1, 0, stream>>>();
    CHECK(cudaStreamEndCapture(stream, &graph));
    CHECK(cudaGraphInstantiate(&runnable, graph));
    for (size_t round = 0; round < ROUNDS; round++) {
        for (size_t i = 0; i < COUNT; i++)
            words[i] = 1;
        CHECK(cudaGraphLaunch(runnable, stream));
        CHECK(cudaStreamSynchronize(stream));
    }
}

int main()
{
    word *first, *second;
    require_room(2 * BYTES);
    CHECK(cudaMallocManaged(&first, BYTES));
    CHECK(cudaMallocManaged(&second, BYTES));
    std::thread other(replay, second);
    replay(first);
    other.join();
    return conclude(read_gpu_total() + rounds_done, 2 * ROUNDS * (COUNT + 1));
}
