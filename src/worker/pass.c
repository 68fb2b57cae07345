/* A pass's lifetime, and the resources a probe takes during it. */
#include "worker/pass.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

struct pass *pass_new(void)
{
    struct pass *pass = must_calloc(1, sizeof *pass);
    pthread_mutex_init(&pass->arrival_lock, NULL);
    return pass;
}

static void keep_events(void *context, const struct event *events, size_t count)
{
    struct pass *pass = context;
    pthread_mutex_lock(&pass->arrival_lock);
    for (size_t i = 0; i < count; i++)
        *LIST_APPEND(pass->arriving) = events[i];
    pthread_mutex_unlock(&pass->arrival_lock);
}

struct event_sink pass_sink(struct pass *pass)
{
    return (struct event_sink){keep_events, pass};
}

struct call {
    void (*run)(struct trial *);
    struct trial trial;
};

static void run_and_free(void *context)
{
    struct call *call = context;
    const struct pass *pass = call->trial.pass;
    call->run(&call->trial);
    gpu_wait();
    for (size_t i = 0; i < pass->buffers.count; i++)
        buffer_free(pass->buffers.items[i]);
}

void pass_run(struct pass *pass, void (*run)(struct trial *), struct trial trial)
{
    struct call call = {run, trial};
    call.trial.pass = pass;
    call.trial.stream = trial_stream(&call.trial, 0);
    if (trial.allocator == STACK)
        buffer_with_stack(run_and_free, &call);
    else
        run_and_free(&call);
}

void pass_free(struct pass *pass)
{
    if (!pass)
        return;
    for (size_t i = 0; i < pass->phases.count; i++)
        free(pass->phases.items[i].latencies.items);
    free(pass->phases.items);
    free(pass->buffers.items);
    free(pass->expectations.items);
    free(pass->metrics.items);
    free(pass->arriving.items);
    free(pass->events.items);
    pthread_mutex_destroy(&pass->arrival_lock);
    free(pass);
}

void fixtures_release(struct fixtures *fixtures)
{
    for (size_t i = 0; i < fixtures->buffers.count; i++)
        buffer_free(fixtures->buffers.items[i]);
    for (size_t i = 0; i < fixtures->streams.count; i++)
        gpu_stream_free(fixtures->streams.items[i]);
    for (size_t i = 0; i < fixtures->events.count; i++)
        gpu_event_free(fixtures->events.items[i]);
    free(fixtures->buffers.items);
    free(fixtures->streams.items);
    free(fixtures->events.items);
}

int64_t trial_parameter(const struct trial *trial, const char *name)
{
    for (size_t i = 0; i < MOST_PARAMETERS; i++)
        if (text_equal(trial->pass->variant->parameters[i].name, name))
            return trial->pass->parameters[i];
    gpu_fail("the probe reads the parameter '%s', which it does not declare", name);
}

void *trial_buffer(struct trial *trial, enum allocator allocator, size_t bytes)
{
    struct pass *pass = trial->pass;
    if (allocator_is_unified(allocator)) {
        struct buffer buffer = buffer_alloc(allocator, bytes);
        *LIST_APPEND(pass->buffers) = buffer;
        return buffer.memory;
    }
    struct fixtures *fixtures = pass->fixtures;
    if (pass->fixture_buffers_taken == fixtures->buffers.count)
        *LIST_APPEND(fixtures->buffers) = buffer_alloc(allocator, bytes);
    const struct buffer *kept = &fixtures->buffers.items[pass->fixture_buffers_taken++];
    if (kept->allocator != allocator || kept->reserved < bytes)
        gpu_fail("the probe asks for other buffers than in its first pass");
    return kept->memory;
}

struct gpu_stream *trial_stream(struct trial *trial, size_t number)
{
    struct fixtures *fixtures = trial->pass->fixtures;
    while (fixtures->streams.count <= number)
        *LIST_APPEND(fixtures->streams) = gpu_stream_new();
    return fixtures->streams.items[number];
}

struct gpu_event *trial_event(struct trial *trial, size_t number)
{
    struct fixtures *fixtures = trial->pass->fixtures;
    while (fixtures->events.count <= number)
        *LIST_APPEND(fixtures->events) = gpu_event_new(false);
    return fixtures->events.items[number];
}

void trial_skip(struct trial *trial, const char *format, ...)
{
    struct error *reason = &trial->pass->skip_reason;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason->message, sizeof reason->message, format, arguments);
    va_end(arguments);
}
