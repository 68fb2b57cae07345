#include "inject/attachments.h"

#include <pthread.h>
#include <stdatomic.h>

#include "base/clock.h"
#include "inject/watch.h"

#define STREAM_SLOTS 1021

static _Atomic(CUstream) waiting[STREAM_SLOTS]; /* streams with an attachment but no launch yet */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static unsigned sampling_launches;
static _Thread_local int64_t sampling_since;

static _Atomic(CUstream) *slot_of(CUstream stream)
{
    return &waiting[(uintptr_t)stream % STREAM_SLOTS];
}

void attachments_note(CUstream stream)
{
    *slot_of(stream) = stream;
}

void attachments_before_launch(CUstream stream)
{
    if (!stream || *slot_of(stream) != stream)
        return;
    *slot_of(stream) = NULL;
    sampling_since = clock_now();
    pthread_mutex_lock(&lock);
    if (sampling_launches++ == 0)
        watch_sample_migrations(true);
    pthread_mutex_unlock(&lock);
}

void attachments_after_launch(void)
{
    if (sampling_since == 0)
        return;
    channel_send(&(struct trace_record){.type = TRACE_CALL,
                                        .as.call = {.kind = CALL_LAUNCH_AFTER_ATTACH,
                                                    .begin = sampling_since,
                                                    .end = clock_now(),
                                                    .thread = thread_id()}});
    sampling_since = 0;
    pthread_mutex_lock(&lock);
    if (--sampling_launches == 0)
        watch_sample_migrations(false);
    pthread_mutex_unlock(&lock);
}
