#include "guest/hooks/call_times.h"

#include "common/base/clock.h"
#include "guest/calls/call_arguments.h"
#include "guest/collect/shield.h"
#include "guest/hooks/channel.h"
#include "guest/hooks/live.h"
#include "guest/hooks/mappings.h"
#include "guest/hooks/sites.h"

/* A copy that is smaller, or faster, is not worth a stack. The analysis has a stricter limit. */
#define LEAST_SLOW_COPY MIB
#define FAST_BYTES_PER_NANOSECOND 8

static _Thread_local struct {
    uint32_t correlation;
    int64_t hook_began, call_began;
} entered;

void call_times_enter(const CUpti_CallbackData *call, int64_t hook_began)
{
    entered.correlation = call->correlationId;
    entered.hook_began = hook_began;
    entered.call_began = clock_now();
}

/* CUDA copies memory that it does not know by way of a buffer of its own, on the calling thread. */
static void send_if_slow(struct call_copy copy, int64_t begin, int64_t end)
{
    if (copy.bytes < LEAST_SLOW_COPY ||
        (uint64_t)(end - begin) < copy.bytes / FAST_BYTES_PER_NANOSECOND)
        return;
    struct shield shield;
    shield_raise(&shield);
    bool to_gpu = !memory_is_known_to_cuda(copy.from);
    if (to_gpu == memory_is_known_to_cuda(copy.to)) {
        struct trace_call call = {begin,
                                  end,
                                  to_gpu ? copy.from : copy.to,
                                  copy.bytes,
                                  .kind = CALL_SLOW_COPY,
                                  .to_gpu = to_gpu,
                                  .thread = thread_id(),
                                  .site = sites_send_here()};
        mappings_cover_any(call.address, begin);
        channel_send(&(struct trace_record){.type = TRACE_CALL, .as.call = call});
    }
    shield_lower(&shield);
}

/* The mark takes no lock, but it outlasts the allocation, whose address may have been reused. */
static bool is_managed(uint64_t address)
{
    if (!mappings_is_managed(address))
        return false;
    struct shield shield;
    shield_raise(&shield);
    enum trace_allocator holder = live_holder(address);
    shield_lower(&shield);
    return holder == ALLOCATOR_MANAGED || holder == ALLOCATOR_POOL;
}

void call_times_exit(CUpti_CallbackId id, const CUpti_CallbackData *call, int64_t hook_began,
                     uint32_t ordinal)
{
    if (!entered.call_began || entered.correlation != call->correlationId)
        return; /* a window opened during the call */
    struct call_copy copy = call_copy_of(id, call);
    bool managed = copy.bytes > 0 && (is_managed(copy.to) || is_managed(copy.from));
    if (call_succeeded(call))
        send_if_slow(copy, entered.call_began, hook_began);
    channel_send(&(struct trace_record){
        .type = TRACE_TIMED_CALL,
        .as.timed_call = {
            entered.call_began, hook_began,
            event_duration((uint64_t)entered.hook_began, (uint64_t)entered.call_began),
            event_duration((uint64_t)hook_began, (uint64_t)clock_now()),
            managed ? WORK_MANAGED_COPY : call_work(id), ordinal}});
    entered.call_began = 0;
}
