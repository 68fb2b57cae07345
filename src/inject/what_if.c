#include "inject/what_if.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "analyse/trace/policy.h"
#include "base/clock.h"
#include "collect/driver_api.h"
#include "inject/watch.h"
#include "model/budget.h"

#define HIGHEST_ORDINAL (1U << 20)

struct target {
    uint64_t address, bytes;
    bool admitted; /* counted against the budget */
    bool settled;  /* advised, or refused: there is nothing more to do */
    bool prefetched;
    CUdevice device;
    int64_t cpu_activity; /* at the last prefetch */
};

static struct {
    /* The first versions of these two take a device, and every driver has them. */
    CUresult (*prefetch)(CUdeviceptr, size_t, CUdevice, CUstream);
    CUresult (*advise)(CUdeviceptr, size_t, CUmem_advise, CUdevice);
    __typeof__(cuMemGetInfo) *memory;
    __typeof__(cuCtxGetDevice) *device;
    __typeof__(cuStreamIsCapturing) *is_capturing;
    __typeof__(cuThreadExchangeStreamCaptureMode) *exchange_capture_mode;
} driver;

static const struct orders *orders;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct target *targets; /* by ordinal */
static uint32_t target_count;
static uint64_t admitted_bytes;
static _Atomic int64_t own_prefetches;

static bool load_driver(void)
{
    driver.prefetch = (__typeof__(driver.prefetch))driver_function("cuMemPrefetchAsync");
    driver.advise = (__typeof__(driver.advise))driver_function("cuMemAdvise");
    driver.memory = DRIVER_FUNCTION(cuMemGetInfo);
    driver.device = DRIVER_FUNCTION(cuCtxGetDevice);
    driver.is_capturing = DRIVER_FUNCTION(cuStreamIsCapturing);
    driver.exchange_capture_mode = DRIVER_FUNCTION(cuThreadExchangeStreamCaptureMode);
    return driver.prefetch && driver.advise && driver.memory && driver.device &&
           driver.is_capturing && driver.exchange_capture_mode;
}

void what_if_prepare(const struct orders *given)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < given->given.rule_count; i++)
        count = LARGER(count, SMALLER(given->rules[i].ordinal, HIGHEST_ORDINAL) + 1);
    if (count == 0)
        return;
    if (!load_driver() || !(targets = calloc(count, sizeof *targets))) {
        channel_note("The policy could not be applied: the driver lacks a call that it needs.");
        return;
    }
    orders = given;
    target_count = count;
}

void what_if_track(uint32_t ordinal, uint64_t address, uint64_t bytes)
{
    if (ordinal == 0 || ordinal >= target_count)
        return;
    pthread_mutex_lock(&lock);
    if (targets[ordinal].admitted)
        admitted_bytes -= targets[ordinal].bytes;
    targets[ordinal] = (struct target){.address = address, .bytes = bytes};
    pthread_mutex_unlock(&lock);
}

void what_if_note_prefetch(void)
{
    own_prefetches++;
}

/* What was admitted before may not have arrived yet, so it counts against what is free now. */
static bool fits_budget(struct target *target)
{
    enum policy policy = orders->given.policy;
    size_t free_bytes = 0, total;
    if (target->admitted || policy == POLICY_PREFERRED_CPU || policy == POLICY_ACCESSED_BY)
        return true;
    target->admitted = driver.memory(&free_bytes, &total) == CUDA_SUCCESS &&
                       admitted_bytes + target->bytes <= budget_of(free_bytes);
    admitted_bytes += target->admitted ? target->bytes : 0;
    return target->admitted;
}

static enum trace_call_outcome make_call(struct target *target, const struct trace_call *call,
                                         CUstream stream, CUdevice device)
{
    CUstreamCaptureStatus capture;
    if (driver.is_capturing(stream, &capture) != CUDA_SUCCESS ||
        capture != CU_STREAM_CAPTURE_STATUS_NONE)
        return CALL_CAPTURING;
    if (!fits_budget(target))
        return CALL_OVER_BUDGET;
    CUresult result = call->kind == CALL_PREFETCH
                          ? driver.prefetch(target->address, target->bytes, device, stream)
                          : driver.advise(target->address, target->bytes, call->kind,
                                          call->to_gpu ? device : CU_DEVICE_CPU);
    return result == CUDA_SUCCESS ? CALL_DONE : CALL_FAILED;
}

static void apply(struct target *target, CUstream stream, CUdevice device, struct trace_call call)
{
    static const uint8_t kinds[POLICY_END] = {
        [POLICY_PREFETCH] = CALL_PREFETCH,
        [POLICY_READ_MOSTLY] = CALL_SET_READ_MOSTLY,
        [POLICY_PREFERRED_GPU] = CALL_SET_PREFERRED_LOCATION,
        [POLICY_PREFERRED_CPU] = CALL_SET_PREFERRED_LOCATION,
        [POLICY_ACCESSED_BY] = CALL_SET_ACCESSED_BY,
    };
    call.kind = kinds[orders->given.policy % POLICY_END];
    call.to_gpu = orders->given.policy != POLICY_PREFERRED_CPU;
    call.injected = true;
    call.address = target->address;
    call.bytes = target->bytes;
    call.begin = clock_now();
    /* Otherwise a capture in another thread could be spoilt by a call that it deems unsafe. */
    CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;
    bool exchanged = driver.exchange_capture_mode(&mode) == CUDA_SUCCESS;
    call.outcome = (uint8_t)(exchanged ? make_call(target, &call, stream, device) : CALL_FAILED);
    if (exchanged)
        driver.exchange_capture_mode(&mode);
    call.end = clock_now();
    channel_send(&(struct trace_record){.type = TRACE_CALL, .as.call = call});
    target->prefetched = call.outcome == CALL_DONE;
    target->settled =
        call.outcome != CALL_CAPTURING && (call.outcome != CALL_DONE || call.kind != CALL_PREFETCH);
}

static const struct wire_rule *first_rule_for(uint64_t kernel)
{
    size_t low = 0, high = orders->given.rule_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (orders->rules[middle].kernel < kernel)
            low = middle + 1;
        else
            high = middle;
    }
    return &orders->rules[low];
}

void what_if_before_launch(uint64_t kernel, CUstream stream, struct trace_call launch)
{
    CUdevice device;
    if (!orders || driver.device(&device) != CUDA_SUCCESS)
        return;
    int64_t activity = 0;
    bool can_tell = watch_cpu_activity(&activity);
    activity += own_prefetches;
    const struct wire_rule *end = orders->rules + orders->given.rule_count;
    pthread_mutex_lock(&lock);
    for (const struct wire_rule *rule = first_rule_for(kernel);
         rule < end && rule->kernel == kernel; rule++) {
        struct target *target = &targets[rule->ordinal < target_count ? rule->ordinal : 0];
        bool still_there = can_tell && target->prefetched && target->device == device &&
                           target->cpu_activity == activity;
        if (!target->address || target->bytes != rule->bytes || target->settled || still_there)
            continue;
        apply(target, stream, device, launch);
        target->device = device;
        target->cpu_activity = activity;
    }
    pthread_mutex_unlock(&lock);
}
