/*
 * A test that a loop causes no GPU faults. It exits 77 where it cannot run.
 *
 *   cc no_faults.c $(pkg-config --cflags --libs umscope) -I$CUDA/include -L$CUDA/lib64 -lcudart
 *
 * Give it any argument to leave the prefetch out, and see it fail.
 */
#include <cuda_runtime_api.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <umscope/umscope.h>

#define BYTES ((size_t)16 << 20)

static void require(int holds, int exit_status, const char *otherwise)
{
    if (holds)
        return;
    fprintf(stderr, "%s\n", otherwise);
    exit(exit_status);
}

static void check_cuda(cudaError_t result)
{
    require(result == cudaSuccess, 1, cudaGetErrorString(result));
}

static void check(enum umscope_status status, int exit_status)
{
    require(status == UMSCOPE_OK, exit_status, umscope_last_error());
}

static void prefetch_to_gpu(const void *data)
{
#if CUDART_VERSION >= 13000
    check_cuda(cudaMemPrefetchAsync(
        data, BYTES, (struct cudaMemLocation){.type = cudaMemLocationTypeDevice}, 0, NULL));
#else
    check_cuda(cudaMemPrefetchAsync(data, BYTES, 0, NULL));
#endif
}

int main(int argc, char **argv)
{
    (void)argv;
    enum umscope_mode mode = UMSCOPE_MODE_NONE;
    check(umscope_memory_mode(0, &mode), 77);
    require(mode >= UMSCOPE_MODE_MANAGED, 77, "this GPU does not page on demand");

    size_t free_bytes = 0, total_bytes = 0;
    check_cuda(cudaSetDevice(0));
    check_cuda(cudaMemGetInfo(&free_bytes, &total_bytes));
    require(BYTES <= free_bytes / 2, 77, "too little GPU memory is free");

    /* Before allocating: where only CUPTI works, it starts at the next managed allocation. */
    struct umscope_collector *collector = NULL;
    check(umscope_collector_open(NULL, &collector), 77);
    void *data = NULL;
    check_cuda(cudaMallocManaged(&data, BYTES, cudaMemAttachGlobal));
    memset(data, 1, BYTES);

    struct umscope_region *region = NULL;
    struct umscope_counts counts = {.size = sizeof counts};
    check(umscope_region_begin(collector, &region), 1);
    if (argc == 1)
        prefetch_to_gpu(data);
    for (int step = 0; step < 10; step++)
        check_cuda(cudaMemsetAsync(data, step, BYTES, NULL)); /* your kernels here */
    check(umscope_region_end(region, &counts), 1);
    umscope_collector_close(collector);
    check_cuda(cudaFree(data));

    /* The driver counts faults; where only CUPTI works, it counts groups of them. */
    long long faults =
        counts.gpu_faults != UMSCOPE_UNKNOWN ? counts.gpu_faults : counts.gpu_fault_groups;
    printf("%lld GPU faults, %lld bytes to the GPU\n", faults, (long long)counts.h2d_bytes);
    return faults == 0 ? 0 : 1;
}
