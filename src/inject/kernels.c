#include "inject/kernels.h"

#include <stdatomic.h>

#include "base/clock.h"
#include "collect/cupti_records.h"
#include "inject/channel.h"

/* CUDA calls that may be made before a kernel's record arrives; past that, its launch is unknown.
 */
#define LAUNCHES_REMEMBERED (1U << 18)

static struct launch {
    _Atomic int64_t time;
    _Atomic uint32_t correlation, thread;
} launches[LAUNCHES_REMEMBERED];

void kernels_note_launch(uint32_t correlation)
{
    struct launch *launch = &launches[correlation % LAUNCHES_REMEMBERED];
    atomic_store_explicit(&launch->time, clock_now(), memory_order_relaxed);
    atomic_store_explicit(&launch->thread, thread_id(), memory_order_relaxed);
    atomic_store_explicit(&launch->correlation, correlation, memory_order_release);
}

static void send_kernel(void *context, const CUpti_Activity *activity, int64_t clock_offset)
{
    (void)context;
    /* Later versions of the record only add to its end. */
    const CUpti_ActivityKernel9 *run = (const void *)activity;
    if (run->start == 0 || run->end < run->start)
        return;
    const struct launch *launch = &launches[run->correlationId % LAUNCHES_REMEMBERED];
    bool remembered = launch->correlation == run->correlationId;
    struct trace_kernel kernel = {
        .launched = remembered ? launch->time : 0,
        .begin = (int64_t)run->start + clock_offset,
        .end = (int64_t)run->end + clock_offset,
        .name = channel_name(run->name ? run->name : ""),
        .correlation = run->correlationId,
        .stream = run->streamId,
        .thread = remembered ? launch->thread : 0,
        .device = (uint16_t)run->deviceId,
        .in_graph = run->graphId != 0,
    };
    channel_send(&(struct trace_record){.type = TRACE_KERNEL, .as.kernel = kernel});
}

bool kernels_listen(const struct cupti_api *cupti, struct error *error)
{
    return cupti_records_listen(cupti, CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, send_kernel, NULL,
                                error);
}
