/* A prefetch happens in its stream's order: after the kernels that were launched before it. */
#include <stdlib.h>

#include "analyse/trace_analysis.h"

static int by_stream_order(const void *left, const void *right)
{
    const struct indexed_span *a = left, *b = right;
    if (a->process != b->process)
        return a->process < b->process ? -1 : 1;
    if (a->stream != b->stream)
        return a->stream < b->stream ? -1 : 1;
    if (a->correlation != b->correlation)
        return a->correlation < b->correlation ? -1 : 1;
    return (a->end > b->end) - (a->end < b->end);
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

static int64_t end_of_kernel_before(const struct span_index *kernels, const struct step *step)
{
    struct indexed_span key = {.process = step->process,
                               .stream = step->call.stream,
                               .correlation = step->call.correlation};
    size_t low = 0, high = kernels->spans.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (by_stream_order(&kernels->spans.items[middle], &key) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    const struct indexed_span *before = low > 0 ? &kernels->spans.items[low - 1] : NULL;
    return before && before->process == key.process && before->stream == key.stream ? before->end
                                                                                    : 0;
}

void trace_order_steps(struct trace_analysis *analysis)
{
    struct span_index *kernels = &analysis->kernels;
    struct step *steps = analysis->steps.items;
    if (analysis->steps.count == 0)
        return;
    if (kernels->spans.count > 0)
        qsort(kernels->spans.items, kernels->spans.count, sizeof *kernels->spans.items,
              by_stream_order);
    for (size_t i = 0; i < analysis->steps.count; i++) {
        if (steps[i].kind != STEP_CALL || steps[i].call.kind != CALL_PREFETCH)
            continue;
        int64_t stream_is_free = end_of_kernel_before(kernels, &steps[i]);
        steps[i].time = LARGER(steps[i].time, stream_is_free);
    }
    qsort(steps, analysis->steps.count, sizeof *steps, by_effect);
    for (size_t i = analysis->steps.count; i-- > 0;)
        analysis->processes.items[steps[i].process].next_step = i;
}
