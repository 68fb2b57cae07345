#include "inject/hooks.h"

#include <errno.h>

#include "base/clock.h"
#include "inject/allocations.h"
#include "inject/attachments.h"
#include "inject/call_arguments.h"
#include "inject/kernels.h"
#include "inject/mappings.h"
#include "inject/watch.h"
#include "inject/what_if.h"
#include "model/level.h"

static const struct cupti_api *cupti;
static struct wire_orders orders;
static const struct hooked_call *by_id[CUPTI_DRIVER_TRACE_CBID_SIZE];

static bool succeeded(const CUpti_CallbackData *data)
{
    return *(const CUresult *)data->functionReturnValue == CUDA_SUCCESS;
}

static CUstream stream_meant(const struct hooked_call *call, CUstream given)
{
    return !given && call->per_thread_stream ? CU_STREAM_PER_THREAD : given;
}

static struct trace_call call_in(CUstream stream, const CUpti_CallbackData *data)
{
    struct trace_call call = {.correlation = data->correlationId, .thread = thread_id()};
    if (stream && stream != CU_STREAM_LEGACY)
        cupti->cuptiGetStreamIdEx(data->context, stream, stream == CU_STREAM_PER_THREAD,
                                  &call.stream);
    return call;
}

static void on_launch(const struct hooked_call *call, const CUpti_CallbackData *data)
{
    kernels_note_launch(data->correlationId);

    struct call_arguments arguments;
    call->read(data->functionParams, 0, &arguments);
    CUstream stream = stream_meant(call, arguments.stream);
    attachments_before_launch(stream);
    if (orders.rule_count == 0 || (call->role == ROLE_LAUNCH && !data->symbolName))
        return;
    what_if_before_launch(call->role == ROLE_LAUNCH ? trace_name_id(data->symbolName)
                                                    : WIRE_ANY_GRAPH,
                          stream, call_in(stream, data));
}

static void after_hint(const struct hooked_call *call, const CUpti_CallbackData *data)
{
    struct call_arguments arguments;
    for (size_t i = 0; succeeded(data) && call->read(data->functionParams, i, &arguments); i++) {
        struct trace_call hint = call_in(stream_meant(call, arguments.stream), data);
        hint.end = clock_now();
        hint.begin = (int64_t)*data->correlationData;
        hint.address = arguments.address;
        hint.bytes = arguments.bytes;
        hint.kind = arguments.advice;
        hint.to_gpu = arguments.to_gpu;
        if (hint.kind == CALL_PREFETCH && !hint.to_gpu)
            what_if_note_prefetch();
        if (hint.kind == CALL_ATTACH && hint.to_gpu)
            attachments_note(stream_meant(call, arguments.stream));
        mappings_cover(hint.address, hint.begin);
        channel_send(&(struct trace_record){.type = TRACE_CALL, .as.call = hint});
    }
}

static void before_call(const struct hooked_call *call, const CUpti_CallbackData *data)
{
    struct call_arguments arguments;
    if (call->role == ROLE_HINT)
        *data->correlationData = (uint64_t)clock_now();
    else if (call->role == ROLE_FREE && call->read(data->functionParams, 0, &arguments))
        allocations_begin_free(arguments.address);
    else if (call->role == ROLE_LAUNCH || call->role == ROLE_GRAPH_LAUNCH)
        on_launch(call, data);
}

static void after_call(const struct hooked_call *call, const CUpti_CallbackData *data)
{
    struct call_arguments arguments;
    if (call->role == ROLE_HINT)
        after_hint(call, data);
    else if (call->role == ROLE_FREE)
        allocations_end_free(succeeded(data));
    else if (call->role == ROLE_LAUNCH || call->role == ROLE_GRAPH_LAUNCH)
        attachments_after_launch();
    else if (!succeeded(data) || !call->read(data->functionParams, 0, &arguments))
        return;
    else if (call->role == ROLE_CONTEXT)
        watch_begin(arguments.device);
    else
        allocations_add(call->allocator, arguments.address, arguments.bytes,
                        orders.level > LEVEL_COUNTS);
}

static void CUPTIAPI on_callback(void *context, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                                 const void *payload)
{
    static _Thread_local bool in_hook; /* our own calls to the driver come back here */
    const CUpti_CallbackData *data = payload;
    (void)context;
    if (in_hook || domain != CUPTI_CB_DOMAIN_DRIVER_API || id >= LENGTH_OF(by_id) || !by_id[id])
        return;
    int programs_errno = errno;
    in_hook = true;
    if (data->context && by_id[id]->role != ROLE_CONTEXT) /* made by a call that is not hooked */
        watch_begin(0);
    (data->callbackSite == CUPTI_API_ENTER ? before_call : after_call)(by_id[id], data);
    in_hook = false;
    errno = programs_errno;
}

/* At level counts a launch costs nothing, because it is not hooked. */
static bool is_wanted(enum call_role role)
{
    if (role == ROLE_LAUNCH || role == ROLE_GRAPH_LAUNCH)
        return orders.level > LEVEL_COUNTS || orders.time_kernels || orders.rule_count > 0;
    return role != ROLE_HINT || orders.level > LEVEL_COUNTS || orders.rule_count > 0 ||
           orders.source == SOURCE_CUPTI;
}

bool hooks_install(const struct cupti_api *api, const struct wire_orders *given,
                   struct error *error)
{
    CUpti_SubscriberHandle subscriber;
    cupti = api;
    orders = *given;
    if (!cupti_check(cupti, cupti->cuptiSubscribe(&subscriber, on_callback, NULL), "cuptiSubscribe",
                     error))
        return false;
    for (const struct hooked_call *call = hooked_calls; call->read; call++) {
        by_id[call->id] = call;
        /* A CUPTI that is older than our headers refuses the calls that it does not know. */
        if (is_wanted(call->role))
            cupti->cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API, call->id);
    }
    return true;
}
