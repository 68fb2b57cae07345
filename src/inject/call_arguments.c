#include "inject/call_arguments.h"

/* Defines read_CALL. The designated initialisers see the call's parameters as `p`. */
#define READER(call, ...)                                                                    \
    static bool read_##call(const void *parameters, size_t index, struct call_arguments *to) \
    {                                                                                        \
        const call##_params *p = parameters;                                                 \
        *to = (struct call_arguments){__VA_ARGS__};                                          \
        return index == 0;                                                                   \
    }

#define ON_GPU(location) ((location).type == CU_MEM_LOCATION_TYPE_DEVICE)

READER(cuDevicePrimaryCtxRetain, .device = p->dev)
READER(cuCtxCreate_v2, .device = p->dev)
READER(cuCtxCreate_v3, .device = p->dev)

READER(cuMemAllocManaged, .address = *p->dptr, .bytes = p->bytesize)
READER(cuMemAlloc_v2, .address = *p->dptr, .bytes = p->bytesize)
READER(cuMemAllocPitch_v2, .address = *p->dptr, .bytes = *p->pPitch * p->Height)
READER(cuMemCreate, .address = *p->handle, .bytes = p->size)
READER(cuMemAllocAsync, .address = *p->dptr, .bytes = p->bytesize)
READER(cuMemAllocFromPoolAsync, .address = *p->dptr, .bytes = p->bytesize)
READER(cuMemHostAlloc, .address = (uintptr_t)*p->pp, .bytes = p->bytesize)
READER(cuMemAllocHost_v2, .address = (uintptr_t)*p->pp, .bytes = p->bytesize)
READER(cuMemHostRegister_v2, .address = (uintptr_t)p->p, .bytes = p->bytesize)

READER(cuMemFree_v2, .address = p->dptr)
READER(cuMemRelease, .address = p->handle)
READER(cuMemFreeAsync, .address = p->dptr)
READER(cuMemFreeHost, .address = (uintptr_t)p->p)
READER(cuMemHostUnregister, .address = (uintptr_t)p->p)

READER(cuMemPrefetchAsync, .address = p->devPtr, .bytes = p->count, .stream = p->hStream,
       .to_gpu = p->dstDevice != CU_DEVICE_CPU)
READER(cuMemAdvise, .address = p->devPtr, .bytes = p->count, .advice = (uint8_t)p->advice,
       .to_gpu = p->device != CU_DEVICE_CPU)

READER(cuStreamAttachMemAsync, .address = p->dptr, .bytes = p->length, .stream = p->hStream,
       .advice = p->flags == CU_MEM_ATTACH_GLOBAL ? CALL_ATTACH_GLOBAL : CALL_ATTACH,
       .to_gpu = p->flags == CU_MEM_ATTACH_SINGLE)

READER(cuLaunchKernel, .stream = p->hStream)
READER(cuLaunchKernelEx, .stream = p->config ? p->config->hStream : NULL)
READER(cuLaunchCooperativeKernel, .stream = p->hStream)
READER(cuGraphLaunch, .stream = p->hStream)

#if CUDA_VERSION >= 12020
READER(cuMemPrefetchAsync_v2, .address = p->devPtr, .bytes = p->count, .stream = p->hStream,
       .to_gpu = ON_GPU(p->location))
READER(cuMemAdvise_v2, .address = p->devPtr, .bytes = p->count, .advice = (uint8_t)p->advice,
       .to_gpu = ON_GPU(p->location))
#endif

#if CUDA_VERSION >= 12050
READER(cuCtxCreate_v4, .device = p->dev)
#endif

#if CUDA_VERSION >= 13000
static bool read_cuMemPrefetchBatchAsync(const void *parameters, size_t index,
                                         struct call_arguments *to)
{
    const cuMemPrefetchBatchAsync_params *p = parameters;
    if (index >= p->count)
        return false;
    size_t place = 0;
    while (place + 1 < p->numPrefetchLocs && p->prefetchLocIdxs[place + 1] <= index)
        place++;
    *to = (struct call_arguments){.address = p->dptrs[index],
                                  .bytes = p->sizes[index],
                                  .stream = p->hStream,
                                  .to_gpu = ON_GPU(p->prefetchLocs[place])};
    return true;
}
#endif

#define CALL(call, ...)                                                                \
    {                                                                                  \
        .id = CUPTI_DRIVER_TRACE_CBID_##call, .read = read_##call, .role = __VA_ARGS__ \
    }
/* With its twin for programs built with a default stream for each thread. */
#define STREAM_CALL(call, ...)                                            \
    CALL(call, __VA_ARGS__),                                              \
    {                                                                     \
        .id = CUPTI_DRIVER_TRACE_CBID_##call##_ptsz, .read = read_##call, \
        .per_thread_stream = true, .role = __VA_ARGS__                    \
    }

const struct hooked_call hooked_calls[] = {
    CALL(cuDevicePrimaryCtxRetain, ROLE_CONTEXT),
    CALL(cuCtxCreate_v2, ROLE_CONTEXT),
    CALL(cuCtxCreate_v3, ROLE_CONTEXT),
    CALL(cuMemAllocManaged, ROLE_ALLOCATE, .allocator = ALLOCATOR_MANAGED),
    CALL(cuMemAlloc_v2, ROLE_ALLOCATE, .allocator = ALLOCATOR_DEVICE),
    CALL(cuMemAllocPitch_v2, ROLE_ALLOCATE, .allocator = ALLOCATOR_DEVICE),
    CALL(cuMemCreate, ROLE_ALLOCATE, .allocator = ALLOCATOR_DEVICE),
    STREAM_CALL(cuMemAllocAsync, ROLE_ALLOCATE, .allocator = ALLOCATOR_POOL),
    STREAM_CALL(cuMemAllocFromPoolAsync, ROLE_ALLOCATE, .allocator = ALLOCATOR_POOL),
    CALL(cuMemHostAlloc, ROLE_ALLOCATE, .allocator = ALLOCATOR_PINNED),
    CALL(cuMemAllocHost_v2, ROLE_ALLOCATE, .allocator = ALLOCATOR_PINNED),
    CALL(cuMemHostRegister_v2, ROLE_ALLOCATE, .allocator = ALLOCATOR_REGISTERED),
    CALL(cuMemFree_v2, ROLE_FREE),
    CALL(cuMemRelease, ROLE_FREE),
    STREAM_CALL(cuMemFreeAsync, ROLE_FREE),
    CALL(cuMemFreeHost, ROLE_FREE),
    CALL(cuMemHostUnregister, ROLE_FREE),
    STREAM_CALL(cuMemPrefetchAsync, ROLE_HINT),
    CALL(cuMemAdvise, ROLE_HINT),
    STREAM_CALL(cuStreamAttachMemAsync, ROLE_HINT),
    STREAM_CALL(cuLaunchKernel, ROLE_LAUNCH),
    STREAM_CALL(cuLaunchKernelEx, ROLE_LAUNCH),
    STREAM_CALL(cuLaunchCooperativeKernel, ROLE_LAUNCH),
    STREAM_CALL(cuGraphLaunch, ROLE_GRAPH_LAUNCH),
#if CUDA_VERSION >= 12020
    STREAM_CALL(cuMemPrefetchAsync_v2, ROLE_HINT),
    CALL(cuMemAdvise_v2, ROLE_HINT),
#endif
#if CUDA_VERSION >= 12050
    CALL(cuCtxCreate_v4, ROLE_CONTEXT),
#endif
#if CUDA_VERSION >= 13000
    STREAM_CALL(cuMemPrefetchBatchAsync, ROLE_HINT),
#endif
    {0},
};
