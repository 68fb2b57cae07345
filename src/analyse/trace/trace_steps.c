/* A prefetch happens in its stream's order: after the kernels that were launched before it. */
#include <stdlib.h>

#include "analyse/trace/trace_analysis.h"

/* Stands for the legacy default stream in a call, and for every stream in a launch. */
#define ALL_STREAMS 0

struct launch {
    uint32_t process, stream, correlation;
    int64_t idle_from; /* when it and those before it in the stream had ended */
};

static bool same_stream(const struct launch *a, const struct launch *b)
{
    return a->process == b->process && a->stream == b->stream;
}

static int by_stream_order(const void *left, const void *right)
{
    const struct launch *a = left, *b = right;
    if (a->process != b->process)
        return a->process < b->process ? -1 : 1;
    if (a->stream != b->stream)
        return a->stream < b->stream ? -1 : 1;
    return (a->correlation > b->correlation) - (a->correlation < b->correlation);
}

static int by_effect(const void *left, const void *right)
{
    const struct step *a = left, *b = right;
    if (a->process != b->process)
        return a->process < b->process ? -1 : 1;
    if (a->time != b->time)
        return a->time < b->time ? -1 : 1;
    return a->sequence < b->sequence ? -1 : 1;
}

/* Each kernel twice: in its own stream, and in ALL_STREAMS. */
static struct launch *launches_of(const struct span_index *kernels)
{
    size_t count = 2 * kernels->spans.count;
    struct launch *launches = must_calloc(count, sizeof *launches);
    for (size_t i = 0; i < count; i++) {
        const struct indexed_span *run = &kernels->spans.items[i / 2];
        launches[i] = (struct launch){run->process, i % 2 ? run->stream : ALL_STREAMS,
                                      run->correlation, run->end};
    }
    qsort(launches, count, sizeof *launches, by_stream_order);
    for (size_t i = 1; i < count; i++)
        if (same_stream(&launches[i], &launches[i - 1]))
            launches[i].idle_from = LARGER(launches[i].idle_from, launches[i - 1].idle_from);
    return launches;
}

static int64_t turn_of(const struct step *step, const struct launch *launches, size_t count)
{
    struct launch key = {step->process, step->call.stream, step->call.correlation, 0};
    size_t low = 0, high = count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (by_stream_order(&launches[middle], &key) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    bool waits = low > 0 && same_stream(&launches[low - 1], &key);
    return waits ? LARGER(step->time, launches[low - 1].idle_from) : step->time;
}

void trace_order_steps(struct trace_analysis *analysis)
{
    struct step *steps = analysis->steps.items;
    struct launch *launches = NULL;
    for (size_t i = 0; i < analysis->steps.count; i++) {
        if (steps[i].kind != STEP_CALL || steps[i].call.kind != CALL_PREFETCH)
            continue;
        launches = launches ? launches : launches_of(&analysis->kernels);
        steps[i].time = turn_of(&steps[i], launches, 2 * analysis->kernels.spans.count);
    }
    free(launches);
    if (analysis->steps.count > 0)
        qsort(steps, analysis->steps.count, sizeof *steps, by_effect);
    for (size_t i = analysis->steps.count; i-- > 0;)
        analysis->processes.items[steps[i].process].next_step = i;
}
