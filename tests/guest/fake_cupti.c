#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "fake.h"

#define RECORD_SLOT 256
#define MOST_RECORDS 4096

static CUpti_CallbackFunc subscriber;
static atomic_bool wanted[CUPTI_DRIVER_TRACE_CBID_SIZE];
static CUpti_BuffersCallbackRequestFunc request_buffer;
static CUpti_BuffersCallbackCompleteFunc complete_buffer;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool enabled[CUPTI_ACTIVITY_KIND_COUNT];
/* Measured on CUPTI 13.0: launches stay dearer once kernels have been timed. */
static atomic_bool ever_enabled[CUPTI_ACTIVITY_KIND_COUNT];
static char records[MOST_RECORDS][RECORD_SLOT];
static size_t record_count;

/* A call made from within a callback is one level deeper. */
static _Thread_local struct call {
    uint64_t scratch;
    uint32_t correlation;
    bool was_reported; /* as it began */
} calls[4];
static _Thread_local size_t depth;
/* Measured on CUPTI 13.0: after three calls whose hook went off midway, a thread is never reported.
 */
static _Thread_local int calls_left_open;

uint64_t fake_time(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static void call_back(CUpti_CallbackId id, struct call *call, CUpti_CallbackData data)
{
    data.context = (CUcontext)records;
    data.correlationId = call->correlation;
    data.correlationData = &call->scratch;
    bool reports = subscriber && wanted[id] && calls_left_open < 3;
    if (data.callbackSite == CUPTI_API_ENTER)
        call->was_reported = reports;
    else
        calls_left_open += call->was_reported && !reports;
    if (reports)
        subscriber(NULL, CUPTI_CB_DOMAIN_DRIVER_API, id, &data);
}

bool fake_is_hooked(CUpti_CallbackId id)
{
    return wanted[id] || ever_enabled[CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL];
}

uint32_t fake_enter(CUpti_CallbackId id, const void *parameters, const char *symbol)
{
    static _Atomic uint32_t so_far;
    struct call *call = &calls[depth++];
    call->correlation = ++so_far;
    call_back(id, call,
              (CUpti_CallbackData){.callbackSite = CUPTI_API_ENTER,
                                   .functionParams = parameters,
                                   .symbolName = symbol});
    return call->correlation;
}

CUresult fake_exit(CUpti_CallbackId id, const void *parameters, CUresult result)
{
    call_back(id, &calls[depth - 1],
              (CUpti_CallbackData){.callbackSite = CUPTI_API_EXIT,
                                   .functionParams = parameters,
                                   .functionReturnValue = &result});
    depth--;
    return result;
}

static void flush_locked(void)
{
    uint8_t *buffer;
    size_t size, most;
    if (record_count == 0)
        return;
    request_buffer(&buffer, &size, &most);
    if (size < sizeof records)
        abort();
    memcpy(buffer, records, record_count * RECORD_SLOT);
    complete_buffer(NULL, 0, buffer, size, record_count * RECORD_SLOT);
    record_count = 0;
}

void fake_emit(const void *record, size_t size)
{
    CUpti_ActivityKind kind;
    memcpy(&kind, record, sizeof kind);
    if (!enabled[kind])
        return;
    pthread_mutex_lock(&lock);
    if (record_count == MOST_RECORDS)
        flush_locked();
    if (size <= RECORD_SLOT)
        memcpy(records[record_count++], record, size);
    pthread_mutex_unlock(&lock);
}

CUptiResult cuptiActivityFlushAll(uint32_t flag)
{
    const char *milliseconds = getenv("FAKE_FLUSH_MS");
    pthread_mutex_lock(&lock);
    if (milliseconds)
        poll(NULL, 0, (int)strtol(milliseconds, NULL, 10));
    flush_locked();
    pthread_mutex_unlock(&lock);
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNextRecord(uint8_t *buffer, size_t validBufferSizeBytes,
                                       CUpti_Activity **record)
{
    uint8_t *next = *record ? (uint8_t *)*record + RECORD_SLOT : buffer;
    *record = (CUpti_Activity *)next;
    return next < buffer + validBufferSizeBytes ? CUPTI_SUCCESS : CUPTI_ERROR_MAX_LIMIT_REACHED;
}

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle *handle, CUpti_CallbackFunc callback,
                           void *userdata)
{
    if (subscriber || getenv("FAKE_PROFILER"))
        return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
    subscriber = callback;
    *handle = (CUpti_SubscriberHandle)records;
    return CUPTI_SUCCESS;
}

static void set_hook(CUpti_CallbackId id, bool enable)
{
    if (enable && gettid() != getpid() && getenv("FAKE_SLOW_HOOKS"))
        usleep(20000);
    wanted[id] = enable;
}

#define SUCCEEDS(declaration, effect) \
    CUptiResult declaration           \
    {                                 \
        effect;                       \
        return CUPTI_SUCCESS;         \
    }

SUCCEEDS(cuptiUnsubscribe(CUpti_SubscriberHandle handle), subscriber = NULL)
SUCCEEDS(cuptiGetVersion(uint32_t *version), *version = CUPTI_API_VERSION)
SUCCEEDS(cuptiGetResultString(CUptiResult result, const char **str), *str = "a fake error")
SUCCEEDS(cuptiGetTimestamp(uint64_t *timestamp), *timestamp = fake_time())
SUCCEEDS(cuptiGetStreamIdEx(CUcontext context, CUstream stream, uint8_t perThreadStream,
                            uint32_t *streamId),
         *streamId = 7)
SUCCEEDS(cuptiEnableCallback(uint32_t enable, CUpti_SubscriberHandle handle,
                             CUpti_CallbackDomain domain, CUpti_CallbackId cbid),
         set_hook(cbid, enable))
SUCCEEDS(cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc funcBufferRequested,
                                        CUpti_BuffersCallbackCompleteFunc funcBufferCompleted),
         (request_buffer = funcBufferRequested, complete_buffer = funcBufferCompleted))
SUCCEEDS(cuptiActivityConfigureUnifiedMemoryCounter(
             CUpti_ActivityUnifiedMemoryCounterConfig *config, uint32_t count),
         (void)0)
SUCCEEDS(cuptiActivityEnable(CUpti_ActivityKind kind), ever_enabled[kind] = enabled[kind] = true)
SUCCEEDS(cuptiActivityDisable(CUpti_ActivityKind kind), enabled[kind] = false)
SUCCEEDS(cuptiActivityGetNumDroppedRecords(CUcontext context, uint32_t streamId, size_t *dropped),
         *dropped = 0)
