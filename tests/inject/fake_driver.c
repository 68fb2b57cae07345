#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/macros.h"
#include "fake.h"

#define BLOCK (2 * MIB)
#define CPU_ID 0x7fffffff
#define ID(call) CUPTI_DRIVER_TRACE_CBID_##call
#define COUNTER(name) CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_##name
#define CAUSE(name) CUPTI_ACTIVITY_UNIFIED_MEMORY_MIGRATION_CAUSE_##name

/* The first versions, which the injection library looks up by name. */
#undef cuMemPrefetchAsync
#undef cuMemAdvise
CUresult cuMemPrefetchAsync(CUdeviceptr address, size_t bytes, CUdevice device, CUstream stream);
CUresult cuMemAdvise(CUdeviceptr address, size_t bytes, CUmem_advise advice, CUdevice device);

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct fake_buffer buffers[64];
static atomic_int prefetches, advice_calls, mistakes;
static bool capturing;
static struct {
    const struct fake_kernel *kernel;
    struct fake_buffer *buffer;
} graph;

struct fake_buffer *fake_buffer(uint64_t address, uint64_t bytes)
{
    pthread_mutex_lock(&lock);
    struct fake_buffer *buffer = buffers;
    while (buffer->address != address && buffer->address != 0)
        buffer++;
    if (buffer->address == 0 || bytes != 0)
        *buffer = (struct fake_buffer){.address = address, .bytes = bytes};
    pthread_mutex_unlock(&lock);
    return buffer;
}

static void emit(CUpti_ActivityUnifiedMemoryCounterKind kind, uint64_t address, uint64_t value,
                 uint32_t flags, uint64_t duration)
{
    CUpti_ActivityUnifiedMemoryCounter2 record = {
        .kind = CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER,
        .counterKind = kind,
        .value = value,
        .start = fake_time(),
        .end = fake_time() + duration,
        .address = address,
        .srcId = kind == COUNTER(BYTES_TRANSFER_HTOD) ? CPU_ID : 0,
        .dstId = kind == COUNTER(BYTES_TRANSFER_DTOH) ? CPU_ID : 0,
        .flags = flags,
    };
    fake_emit(&record, sizeof record);
}

static void move(struct fake_buffer *buffer, bool to_gpu, uint32_t cause)
{
    for (uint64_t done = 0; buffer->on_gpu != to_gpu && done < buffer->bytes; done += BLOCK)
        emit(to_gpu ? COUNTER(BYTES_TRANSFER_HTOD) : COUNTER(BYTES_TRANSFER_DTOH),
             buffer->address + done, SMALLER(buffer->bytes - done, BLOCK), cause, 1000);
    buffer->on_gpu = to_gpu;
}

__attribute__((noinline)) void fake_cpu_write(struct fake_buffer *buffer)
{
    emit(COUNTER(CPU_PAGE_FAULT_COUNT), buffer->address, (uintptr_t)__builtin_return_address(0) - 1,
         CUPTI_ACTIVITY_UNIFIED_MEMORY_ACCESS_TYPE_WRITE, 0);
    move(buffer, false, CAUSE(COHERENCE));
}

/* A kernel that faults is reported to take a thousand times as long as one that does not. */
static void run(const struct fake_kernel *kernel, struct fake_buffer *buffer, uint32_t correlation,
                uint32_t graph_id)
{
    CUpti_ActivityKernel9 record = {.kind = CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
                                    .start = fake_time(),
                                    .name = kernel->name,
                                    .correlationId = correlation,
                                    .streamId = 7,
                                    .graphId = graph_id};
    record.end = record.start + 5 * MICROSECOND;
    if (buffer && !buffer->on_gpu) {
        usleep(1000);
        emit(COUNTER(GPU_PAGE_FAULT), buffer->address, 3,
             CUPTI_ACTIVITY_UNIFIED_MEMORY_ACCESS_TYPE_READ, 4 * MILLISECOND);
        move(buffer, true, CAUSE(COHERENCE));
        usleep(4000);
        record.end = fake_time();
    }
    fake_emit(&record, sizeof record);
}

void fake_set_capturing(bool on)
{
    capturing = on;
}

void fake_print_calls(void)
{
    printf("prefetches %d, advice %d, mistakes %d\n", prefetches, advice_calls, mistakes);
}

CUresult cuInit(unsigned Flags)
{
    const char *path = getenv("CUDA_INJECTION64_PATH");
    void *library = path ? dlopen(path, RTLD_NOW) : NULL;
    void *symbol = library ? dlsym(library, "InitializeInjection") : NULL;
    int (*initialise)(void);
    memcpy(&initialise, &symbol, sizeof initialise);
    return !path || (initialise && initialise()) ? CUDA_SUCCESS : CUDA_ERROR_UNKNOWN;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *pctx, CUdevice dev)
{
    cuDevicePrimaryCtxRetain_params parameters = {pctx, dev};
    fake_enter(ID(cuDevicePrimaryCtxRetain), &parameters, NULL);
    return fake_exit(ID(cuDevicePrimaryCtxRetain), &parameters, CUDA_SUCCESS);
}

/* The lowest free one of a few fixed places, so that addresses are reused as CUDA reuses them. */
static atomic_bool taken[32];
#define PLACE(slot) ((UINT64_C(1) << 36) + (slot)*GIB)

static CUresult allocate(CUdeviceptr *address, size_t bytes)
{
    for (size_t slot = 0; bytes <= GIB && slot < LENGTH_OF(taken); slot++) {
        if (!atomic_exchange(&taken[slot], true)) {
            *address = fake_buffer(PLACE(slot), bytes)->address;
            return CUDA_SUCCESS;
        }
    }
    return CUDA_ERROR_OUT_OF_MEMORY;
}

CUresult cuMemAllocManaged(CUdeviceptr *dptr, size_t bytesize, unsigned flags)
{
    cuMemAllocManaged_params parameters = {dptr, bytesize, flags};
    fake_enter(ID(cuMemAllocManaged), &parameters, NULL);
    return fake_exit(ID(cuMemAllocManaged), &parameters, allocate(dptr, bytesize));
}

CUresult cuMemAlloc(CUdeviceptr *dptr, size_t bytesize)
{
    cuMemAlloc_v2_params parameters = {dptr, bytesize};
    fake_enter(ID(cuMemAlloc_v2), &parameters, NULL);
    return fake_exit(ID(cuMemAlloc_v2), &parameters, allocate(dptr, bytesize));
}

CUresult cuMemFree(CUdeviceptr dptr)
{
    cuMemFree_v2_params parameters = {dptr};
    fake_enter(ID(cuMemFree_v2), &parameters, NULL);
    taken[(dptr - PLACE(0)) / GIB] = false;
    return fake_exit(ID(cuMemFree_v2), &parameters, CUDA_SUCCESS);
}

CUresult cuMemPrefetchAsync(CUdeviceptr address, size_t bytes, CUdevice device, CUstream stream)
{
    cuMemPrefetchAsync_params parameters = {address, bytes, device, stream};
    fake_enter(ID(cuMemPrefetchAsync), &parameters, NULL);
    bool fails = getenv("FAKE_FAIL_HINTS");
    prefetches++;
    mistakes += capturing;
    if (!fails)
        move(fake_buffer(address, 0), device != CU_DEVICE_CPU, CAUSE(USER));
    return fake_exit(ID(cuMemPrefetchAsync), &parameters,
                     fails ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS);
}

CUresult cuMemAdvise(CUdeviceptr address, size_t bytes, CUmem_advise advice, CUdevice device)
{
    advice_calls++;
    printf("advice %d for %zu bytes, device %d\n", (int)advice, bytes, device);
    return getenv("FAKE_FAIL_HINTS") ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS;
}

CUresult cuLaunchKernel(CUfunction f, unsigned gridDimX, unsigned gridDimY, unsigned gridDimZ,
                        unsigned blockDimX, unsigned blockDimY, unsigned blockDimZ,
                        unsigned sharedMemBytes, CUstream hStream, void **kernelParams,
                        void **extra)
{
    const struct fake_kernel *kernel = (const void *)f;
    cuLaunchKernel_params parameters = {.f = f, .hStream = hStream};
    uint32_t correlation = fake_enter(ID(cuLaunchKernel), &parameters, kernel->name);
    if (capturing) {
        graph.kernel = kernel;
        graph.buffer = *kernelParams;
    } else {
        run(kernel, *kernelParams, correlation, 0);
    }
    return fake_exit(ID(cuLaunchKernel), &parameters, CUDA_SUCCESS);
}

CUresult cuGraphLaunch(CUgraphExec hGraphExec, CUstream hStream)
{
    cuGraphLaunch_params parameters = {hGraphExec, hStream};
    run(graph.kernel, graph.buffer, fake_enter(ID(cuGraphLaunch), &parameters, NULL), 1);
    return fake_exit(ID(cuGraphLaunch), &parameters, CUDA_SUCCESS);
}

static size_t free_bytes(void)
{
    const char *given = getenv("FAKE_FREE_BYTES");
    return given ? strtoull(given, NULL, 10) : 8 * GIB;
}

static int attribute_value(CUdevice_attribute attribute)
{
    return attribute == CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY ||
           attribute == CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS ||
           (attribute == CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS && getenv("FAKE_HMM"));
}

#define SUCCEEDS(declaration, effect) \
    CUresult declaration              \
    {                                 \
        effect;                       \
        return CUDA_SUCCESS;          \
    }

SUCCEEDS(cuMemGetInfo(size_t *free, size_t *total), *free = *total = free_bytes())
SUCCEEDS(cuCtxGetDevice(CUdevice *device), *device = 0)
SUCCEEDS(cuDeviceGetName(char *name, int len, CUdevice dev),
         snprintf(name, (size_t)len, "Fake GPU"))
SUCCEEDS(cuDeviceGetAttribute(int *pi, CUdevice_attribute attrib, CUdevice dev),
         *pi = attribute_value(attrib))
SUCCEEDS(cuStreamIsCapturing(CUstream hStream, CUstreamCaptureStatus *captureStatus),
         *captureStatus = capturing ? CU_STREAM_CAPTURE_STATUS_ACTIVE
                                    : CU_STREAM_CAPTURE_STATUS_NONE)
SUCCEEDS(cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode *mode), (void)0)
