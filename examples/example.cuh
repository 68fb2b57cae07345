// What the examples share: error checks, the size guard, and a kernel that sums an array.
#pragma once

#include <cstdio>
#include <cstdlib>

#include "size_guard.h"

using word = unsigned long long;

constexpr size_t KiB = 1024, MiB = 1024 * KiB;
constexpr unsigned BLOCKS = 1024, THREADS = 256;

#define CHECK(call) check_result(call, #call)

inline void check_result(cudaError_t result, const char *call)
{
    if (result == cudaSuccess)
        return;
    fprintf(stderr, "%s: %s\n", call, cudaGetErrorString(result));
    exit(result == cudaErrorNoDevice || result == cudaErrorInsufficientDriver ? 77 : 1);
}

// Call it before each cudaMallocManaged.
inline void require_room(size_t bytes)
{
    static size_t so_far;
    size_t free_bytes, total;
    CHECK(cudaMemGetInfo(&free_bytes, &total));
    if (managed_size_is_safe(so_far += bytes, free_bytes))
        return;
    fprintf(stderr, "refusing %zu bytes of managed memory: the GPU has %zu free\n", so_far,
            free_bytes);
    exit(77);
}

constexpr int THE_GPU = 0, THE_CPU = cudaCpuDeviceId;

// CUDA 13 takes a cudaMemLocation where CUDA 12 takes a device.
#if CUDART_VERSION >= 13000
inline cudaMemLocation location(int device)
{
    return device == THE_CPU ? cudaMemLocation{cudaMemLocationTypeHost, 0}
                             : cudaMemLocation{cudaMemLocationTypeDevice, device};
}

inline void prefetch(const void *memory, size_t bytes, int device)
{
    CHECK(cudaMemPrefetchAsync(memory, bytes, location(device), 0));
}
#else
inline int location(int device)
{
    return device;
}

inline void prefetch(const void *memory, size_t bytes, int device)
{
    CHECK(cudaMemPrefetchAsync(memory, bytes, device));
}
#endif

inline __device__ size_t first_index()
{
    return size_t{blockIdx.x} * blockDim.x + threadIdx.x;
}

inline __device__ size_t grid_size()
{
    return size_t{gridDim.x} * blockDim.x;
}

__device__ word gpu_total;

// Adds every `stride`th word to gpu_total.
__global__ void sum(const word *words, size_t count, size_t stride = 1)
{
    word part = 0;
    for (size_t i = first_index() * stride; i < count; i += grid_size() * stride)
        part += words[i];
    if (part != 0)
        atomicAdd(&gpu_total, part);
}

inline void wait_for_gpu()
{
    CHECK(cudaGetLastError());
    CHECK(cudaDeviceSynchronize());
}

inline word read_gpu_total()
{
    word total;
    wait_for_gpu();
    CHECK(cudaMemcpyFromSymbol(&total, gpu_total, sizeof total));
    return total;
}

// The exit status: 0 if the answer is right.
inline int conclude(word answer, word expected)
{
    printf("%llu%s\n", answer, answer == expected ? "" : " is wrong");
    return answer != expected;
}
