#include "guest/hooks/hooks.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>

#include "common/base/clock.h"
#include "common/model/level.h"
#include "guest/collect/shield.h"
#include "guest/hooks/allocations.h"
#include "guest/hooks/attachments.h"
#include "guest/hooks/call_times.h"
#include "guest/hooks/control.h"
#include "guest/hooks/cupy_pool.h"
#include "guest/hooks/kernels.h"
#include "guest/hooks/mappings.h"
#include "guest/hooks/other_profiler.h"
#include "guest/hooks/parts.h"
#include "guest/hooks/python_lines.h"
#include "guest/hooks/sites.h"
#include "guest/hooks/watch.h"

static const struct cupti_api *cupti;
static CUpti_SubscriberHandle subscriber;
static const struct trace_settings *settings; /* NULL without a trace */
static bool boosting;
static atomic_bool has_context, forked, exiting, launched_late, stood_aside;
static _Atomic enum attention boost_attention;
static const struct hooked_call *by_id[CUPTI_DRIVER_TRACE_CBID_SIZE];
static atomic_bool is_followed[LENGTH_OF(by_id)]; /* any other that is hooked is only timed */
static atomic_bool is_enabled[LENGTH_OF(by_id)];  /* in CUPTI */
/* The call that this thread is in; our own calls to the driver come back here too. */
static _Thread_local const CUpti_CallbackData *current;
static _Thread_local uint32_t current_ordinal; /* of the managed allocation that it made or freed */

static bool traces_detail(void)
{
    return settings && settings->level > LEVEL_COUNTS;
}

static bool times_kernels(void)
{
    return traces_detail() && watch_is_open();
}

static void send_call(struct trace_call call, CUstream stream)
{
    if (!settings)
        return;
    call.correlation = current->correlationId;
    call.thread = thread_id();
    if (stream && stream != CU_STREAM_LEGACY)
        cupti->cuptiGetStreamIdEx(current->context, stream, stream == CU_STREAM_PER_THREAD,
                                  &call.stream);
    mappings_cover(call.address, call.begin);
    channel_send(&(struct trace_record){.type = TRACE_CALL, .as.call = call});
}

static void after_hint(const struct hooked_call *call)
{
    struct call_arguments arguments;
    for (size_t i = 0; call_succeeded(current) && call_read(call, current, i, &arguments); i++) {
        if (call->role == ROLE_MOVE)
            boost_note_hint(&arguments);
        if (arguments.kind == CALL_ATTACH && arguments.to_gpu && traces_detail())
            attachments_note(arguments.stream);
        send_call((struct trace_call){.begin = (int64_t)*current->correlationData,
                                      .end = clock_now(),
                                      .address = arguments.address,
                                      .bytes = arguments.bytes,
                                      .kind = (uint8_t)arguments.kind,
                                      .to_gpu = arguments.to_gpu,
                                      .device = arguments.to_gpu ? (uint32_t)arguments.device : 0},
                  arguments.stream);
    }
}

static void before_call(const struct hooked_call *call)
{
    struct call_arguments arguments;
    if (call->role == ROLE_ADVISE && call_read(call, current, 0, &arguments))
        boost_note_hint(&arguments);
    if (call->role == ROLE_MOVE || call->role == ROLE_ADVISE) {
        *current->correlationData = (uint64_t)clock_now();
    } else if (call->role == ROLE_FREE && call_read(call, current, 0, &arguments)) {
        allocations_begin_free(arguments.address);
        if (!settings) /* only a trace needs to know whether it succeeds */
            allocations_end_free(true);
    } else if (call->role == ROLE_CONTEXT_END) {
        boost_before_context_end();
    }
}

/* A run that is only timed needs no hook from here on, so it is the program as it runs alone. */
static void note_context(CUdevice device)
{
    watch_begin(device);
    if (!stopwatch_begin_work())
        return;
    has_context = true;
    if (!settings && !boosting)
        hooks_choose();
}

/* Starting it twice is as starting it once. */
static void follow_profiler(bool starts)
{
    static atomic_bool started;
    if (atomic_exchange(&started, starts) != starts)
        watch_trigger(starts);
}

static void after_call(const struct hooked_call *call)
{
    struct call_arguments arguments;
    if (call->role == ROLE_MOVE || call->role == ROLE_ADVISE)
        after_hint(call);
    else if (call->role == ROLE_FREE)
        current_ordinal = allocations_end_free(call_succeeded(current));
    else if (call->role == ROLE_CONTEXT_END)
        boost_after_context_end();
    else if (call->role == ROLE_PROFILER_START || call->role == ROLE_PROFILER_STOP)
        follow_profiler(call->role == ROLE_PROFILER_START);
    else if (!call_succeeded(current) || !call_read(call, current, 0, &arguments))
        return;
    else if (call->role == ROLE_CONTEXT)
        note_context(arguments.device);
    else if (call->role == ROLE_GRAPH_MADE)
        boost_note_graph(&arguments);
    else if (call->role == ROLE_ALLOCATE)
        current_ordinal =
            allocations_add(call->allocator, arguments.address, arguments.bytes, traces_detail());
}

/* These are frequent, so they raise no shield unless they need a lock. */
static void on_launch(const struct hooked_call *call, bool entering)
{
    struct call_arguments arguments;
    if (!entering) {
        attachments_after_launch();
        return;
    }
    if (exiting)
        launched_late = true;
    call_read(call, current, 0, &arguments);
    if (times_kernels())
        kernels_note_launch(
            current->correlationId,
            sites_send_launch(arguments.function ? (void *)arguments.function : arguments.graph));
    attachments_before_launch(arguments.stream);
    boost_before_launch(&arguments, call->role == ROLE_LAUNCH ? current->symbolName : NULL);
}

static bool is_launch(const struct hooked_call *call)
{
    return call->role == ROLE_LAUNCH || call->role == ROLE_GRAPH_LAUNCH;
}

/* A shield costs two system calls, and some programs allocate for every launch. */
static bool has_work_at(enum call_role role, bool entering)
{
    if (!entering)
        return role != ROLE_FREE || settings;
    return role != ROLE_ALLOCATE && role != ROLE_CONTEXT && role != ROLE_GRAPH_MADE;
}

static void dispatch(const struct hooked_call *call, bool entering)
{
    if (!entering)
        cupy_pool_follow_thread();
    if (is_launch(call)) {
        on_launch(call, entering);
    } else if (call->role == ROLE_WAIT) {
        if (!entering && call_succeeded(current))
            boost_after_wait();
    } else if (has_work_at(call->role, entering)) {
        struct shield shield;
        shield_raise(&shield);
        python_lines_note_thread();
        (entering ? before_call : after_call)(call);
        shield_lower(&shield);
    }
}

static void follow_call(const struct hooked_call *call, bool entering)
{
    if (current->context && call->role != ROLE_CONTEXT) /* made by a call that is not hooked */
        note_context(0);
    dispatch(call, entering);
    if (exiting && !entering && !is_launch(call) && atomic_exchange(&launched_late, false))
        watch_wind_down();
}

static bool is_timed(CUpti_CallbackId id)
{
    return times_kernels() && call_work(id) != WORK_END;
}

static bool is_needed(CUpti_CallbackId id)
{
    return is_followed[id] || is_timed(id);
}

static void enable(CUpti_CallbackId id, bool enabled)
{
    if (is_enabled[id] != enabled && atomic_exchange(&is_enabled[id], enabled) != enabled)
        cupti->cuptiEnableCallback(enabled, subscriber, CUPTI_CB_DOMAIN_DRIVER_API, id);
}

/*
 * If a hook is turned off while a thread is in its call, CUPTI never sees that call end, and after
 * three such it reports nothing more of that thread. So a hook that is no longer needed is turned
 * off only as the last thread in its call leaves.
 */
static void count_passage(CUpti_CallbackId id, bool entering)
{
    static atomic_int inside[LENGTH_OF(by_id)];
    static _Thread_local CUpti_CallbackId entered; /* a hook may be turned on in mid-call */
    if (entering && !entered) {
        entered = id;
        inside[id]++;
    } else if (!entering && entered == id) {
        entered = 0;
        if (--inside[id] > 0 || is_needed(id) || stood_aside)
            return;
        struct shield shield;
        shield_raise(&shield);
        enable(id, false);
        /* Another thread may have chosen it meanwhile, and told CUPTI before we did. */
        if (is_needed(id)) {
            is_enabled[id] = false;
            enable(id, true);
        }
        shield_lower(&shield);
    }
}

static void CUPTIAPI on_callback(void *context, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                                 const void *payload)
{
    (void)context;
    if (current || forked || boost_is_calling() || domain != CUPTI_CB_DOMAIN_DRIVER_API ||
        id >= LENGTH_OF(by_id))
        return;
    int programs_errno = errno;
    int64_t began = is_timed(id) ? clock_now() : 0;
    current = payload;
    current_ordinal = 0;
    bool entering = current->callbackSite == CUPTI_API_ENTER;
    if (is_followed[id])
        follow_call(by_id[id], entering);
    if (began && entering)
        call_times_enter(current, began);
    else if (began)
        call_times_exit(id, current, began, current_ordinal);
    count_passage(id, entering);
    current = NULL;
    errno = programs_errno;
}

/* A call that is not hooked costs nothing. */
static bool is_wanted(enum call_role role)
{
    if (!settings && !boosting)
        return !has_context && (role == ROLE_CONTEXT || role == ROLE_ALLOCATE);
    switch (role) {
    case ROLE_LAUNCH:
    case ROLE_GRAPH_LAUNCH:
        return times_kernels() || boost_attention >= ATTEND_GLANCE || (exiting && settings);
    case ROLE_WAIT:
        return boost_attention != ATTEND_NOTHING || (exiting && settings);
    case ROLE_CONTEXT_END:
    case ROLE_GRAPH_MADE:
        return boosting;
    case ROLE_PROFILER_START:
    case ROLE_PROFILER_STOP:
        return settings && settings->window.by_profiler;
    case ROLE_MOVE:
    case ROLE_ADVISE:
        return boosting || ((traces_detail() || settings->source == SOURCE_CUPTI) &&
                            (role == ROLE_ADVISE || watch_is_open()));
    default:
        return true;
    }
}

/* A CUPTI that is older than our headers refuses the calls that it does not know. */
void hooks_choose(void)
{
    for (CUpti_CallbackId id = 0; id < LENGTH_OF(by_id) && !stood_aside; id++) {
        if (by_id[id])
            is_followed[id] = is_wanted(by_id[id]->role);
        if (is_needed(id))
            enable(id, true);
    }
}

/* CUPTI has room for one subscriber. The program's own profiler has the better right to it. */
static void stand_aside(void)
{
    struct shield shield;
    shield_raise(&shield);
    boost_retire("it started a profiler of its own, which needs CUPTI to itself");
    if (!forked && !atomic_exchange(&stood_aside, true))
        cupti->cuptiUnsubscribe(subscriber);
    shield_lower(&shield);
}

static void attend(enum attention attention)
{
    boost_attention = attention;
    hooks_choose();
}

static void hook_late_calls(bool unused)
{
    (void)unused;
    attend(ATTEND_NOTHING);
}

/* CUDA cannot be used in the child of a process that started it, and our locks may be held. */
static void stand_down(void)
{
    forked = true;
}

bool hooks_install(const struct cupti_api *api, const struct trace_settings *given, bool boosts,
                   struct error *error)
{
    cupti = api;
    settings = given;
    boosting = boosts;
    pthread_atfork(NULL, NULL, stand_down);
    for (const struct hooked_call *call = hooked_calls; call->read; call++)
        by_id[call->id] = call;
    if (!cupti_check(cupti, cupti->cuptiSubscribe(&subscriber, on_callback, NULL), "cuptiSubscribe",
                     error))
        return false;
    if (settings || boosting)
        parts_prepare(traces_detail());
    if (!settings)
        other_profiler_watch(cupti, stand_aside);
    hooks_choose();
    return true;
}

const struct boost_host *hooks_for_boost(void)
{
    static const struct boost_host host = {attend, send_call};
    return &host;
}

void hooks_follow_waits(void)
{
    /* In a signal handler that interrupted a call, CUPTI's locks may be this thread's. */
    if (!settings || !subscriber || forked || !watch_is_responsive())
        return;
    exiting = true;
    watch_run(hook_late_calls, false);
}

bool hooks_missed_a_launch(void)
{
    return launched_late && times_kernels();
}
