#include "worker/summary.h"

#include <math.h>
#include <stdlib.h>

#include "analyse/page_map/page_map.h"
#include "base/format.h"
#include "base/stats.h"

/* Each bucket is 19% wider than the last. Percentiles come from the samples, not from these. */
#define BUCKETS_PER_DOUBLING 4
#define BUCKETS ((size_t)48 * BUCKETS_PER_DOUBLING)

typedef LIST_OF(double) values;

/* Counts come from the counted pass; without one, a timed pass has what there is. */
static const struct pass *counting_pass(const struct passes *passes)
{
    return passes->counted ? passes->counted : passes->timed.items[0];
}

static json_t *nanoseconds(double value)
{
    return json_integer(llround(value));
}

static json_t *describe_times(const values *times)
{
    json_t *samples = json_array();
    for (size_t i = 0; i < times->count; i++)
        append(samples, nanoseconds(times->items[i]));
    return json_pack("{s:o, s:o, s:o, s:o, s:o}", "median",
                     nanoseconds(stats_median(times->items, times->count)), "min",
                     nanoseconds(stats_quantile(times->items, times->count, 0)), "max",
                     nanoseconds(stats_quantile(times->items, times->count, 1)), "mad",
                     nanoseconds(stats_mad(times->items, times->count)), "samples", samples);
}

static json_t *bucket_edge(size_t bucket)
{
    return nanoseconds(exp2((double)bucket / BUCKETS_PER_DOUBLING));
}

static json_t *describe_latencies(const values *latencies)
{
    const double *items = latencies->items;
    size_t count = latencies->count;
    json_int_t tally[BUCKETS] = {0};
    for (size_t i = 0; i < count; i++)
        tally[SMALLER((size_t)(log2(LARGER(items[i], 1)) * BUCKETS_PER_DOUBLING), BUCKETS - 1)]++;
    json_t *histogram = json_array();
    for (size_t bucket = 0; bucket < BUCKETS; bucket++)
        if (tally[bucket] > 0)
            append(histogram, json_pack("[o, o, I]", bucket_edge(bucket), bucket_edge(bucket + 1),
                                        tally[bucket]));
    return json_pack("{s:I, s:o, s:o, s:o, s:o, s:o}", "count", (json_int_t)count, "p50",
                     nanoseconds(stats_quantile(items, count, 0.50)), "p95",
                     nanoseconds(stats_quantile(items, count, 0.95)), "p99",
                     nanoseconds(stats_quantile(items, count, 0.99)), "max",
                     nanoseconds(stats_quantile(items, count, 1)), "histogram", histogram);
}

static json_t *describe_phase(const struct passes *passes, size_t index)
{
    values times = {0}, latencies = {0};
    for (size_t i = 0; i < passes->timed.count; i++) {
        const struct pass_phase *timed = &passes->timed.items[i]->phases.items[index];
        *LIST_APPEND(times) = pass_phase_time(timed);
        for (size_t j = 0; j < timed->latencies.count; j++)
            *LIST_APPEND(latencies) = timed->latencies.items[j];
    }
    const struct pass_phase *counted = &counting_pass(passes)->phases.items[index];
    json_t *phase = json_pack("{s:s}", "name", counted->name);
    put(phase, "bytes", json_count(counted->payload ? (int64_t)counted->payload : COUNT_UNKNOWN));
    put(phase, "rounds", json_count(counted->rounds ? (int64_t)counted->rounds : COUNT_UNKNOWN));
    put(phase, "time_ns", describe_times(&times));
    if (latencies.count > 0)
        put(phase, "latency_ns", describe_latencies(&latencies));
    put_measurement(phase, &counted->measurement);
    free(times.items);
    free(latencies.items);
    return phase;
}

static int64_t observed_in(const struct pass *pass, const struct pass_expectation *expectation)
{
    const struct measurement *measurement = &pass->phases.items[expectation->phase].measurement;
    /* Beside exact totals, a lossy stream says nothing of the machine. Alone, it is all there is.
     */
    bool lossy = measurement->completeness == COMPLETENESS_INCOMPLETE &&
                 measurement->totals_exact && expectation->id >= COUNTER_END;
    return lossy ? COUNT_UNKNOWN : measurement->counts.of[expectation->id];
}

static bool breaks(const struct pass_expectation *expectation, int64_t observed)
{
    return observed != COUNT_UNKNOWN &&
           ((observed < expectation->value && expectation->relation != AT_MOST) ||
            (observed > expectation->value && expectation->relation != AT_LEAST));
}

static json_t *explain_unmet(const struct pass_phase *phase,
                             const struct pass_expectation *expectation, int64_t observed)
{
    static const char *const words[] = {
        [EXACTLY] = "exactly", [AT_LEAST] = "at least", [AT_MOST] = "at most"};
    const struct measurement *measurement = &phase->measurement;
    bool doubtful =
        measurement->completeness == COMPLETENESS_INCOMPLETE && !measurement->totals_exact;
    return json_textf("%s: expected %s %s %s, but counted %s%s", phase->name,
                      words[expectation->relation], format_count(expectation->value).text,
                      count_label(expectation->id), format_count(observed).text,
                      doubtful ? "; CUPTI may have lost the rest" : "");
}

/* Sets the case's reason if this is the first expectation that is not met. */
static json_t *judge(const struct pass *pass, const struct pass_expectation *expectation,
                     json_t *measured_case)
{
    static const char *const signs[] = {[EXACTLY] = "==", [AT_LEAST] = ">=", [AT_MOST] = "<="};
    const struct pass_phase *phase = &pass->phases.items[expectation->phase];
    int64_t observed = observed_in(pass, expectation);
    bool broken = breaks(expectation, observed);
    if (broken && !get(measured_case, "reason"))
        put(measured_case, "reason", explain_unmet(phase, expectation, observed));
    return json_pack("{s:s, s:s, s:s, s:I, s:o, s:o}", "phase", phase->name, "count",
                     count_key(expectation->id), "relation", signs[expectation->relation],
                     "expected", (json_int_t)expectation->value, "observed", json_count(observed),
                     "met", observed == COUNT_UNKNOWN ? json_null() : json_boolean(!broken));
}

static json_t *describe_metric(const struct passes *passes, size_t index)
{
    values measured = {0}, predictions = {0};
    for (size_t i = 0; i < passes->timed.count; i++) {
        const struct pass_metric *timed = &passes->timed.items[i]->metrics.items[index];
        if (isfinite(timed->value)) {
            *LIST_APPEND(measured) = timed->value;
            *LIST_APPEND(predictions) = timed->predicted;
        }
    }
    struct pass_metric folded = counting_pass(passes)->metrics.items[index];
    if (measured.count > 0) {
        folded.value = stats_median(measured.items, measured.count);
        folded.predicted = stats_median(predictions.items, predictions.count);
    }
    free(measured.items);
    free(predictions.items);
    json_t *described = json_pack("{s:s, s:o, s:s}", "name", folded.name, "value",
                                  json_measure(folded.value), "unit", folded.unit);
    if (folded.model) {
        double miss = fabs(folded.value - folded.predicted);
        put(described, "model", json_text(folded.model));
        put(described, "predicted", json_measure(folded.predicted));
        put(described, "agrees",
            isfinite(miss) ? json_boolean(miss <= folded.tolerance * fabs(folded.predicted))
                           : json_null());
    }
    return described;
}

void summarise_passes(json_t *measured_case, const struct passes *passes)
{
    const struct pass *model = counting_pass(passes);
    for (size_t i = 0; i < passes->timed.count; i++)
        if (passes->timed.items[i]->phases.count != model->phases.count ||
            passes->timed.items[i]->metrics.count != model->metrics.count)
            gpu_fail("the probe's passes differ in their phases or metrics");
    json_t *phases = json_array(), *expectations = json_array(), *metrics = json_array();
    for (size_t i = 0; i < model->phases.count; i++)
        append(phases, describe_phase(passes, i));
    for (size_t i = 0; i < model->expectations.count; i++)
        append(expectations, judge(model, &model->expectations.items[i], measured_case));
    for (size_t i = 0; i < model->metrics.count; i++)
        append(metrics, describe_metric(passes, i));
    put(measured_case, "status", json_string(get(measured_case, "reason") ? "failed" : "passed"));
    put(measured_case, "phases", phases);
    put(measured_case, "expectations", expectations);
    put(measured_case, "metrics", metrics);
}

json_t *map_pages(const struct pass *pass, size_t page_size)
{
    struct page_map *map = page_map_new(LEVEL_FULL, page_size, PAGE_MAP_CELLS_FOR_A_CASE);
    for (size_t i = 0; i < pass->buffers.count; i++) {
        const struct buffer *buffer = &pass->buffers.items[i];
        char *name = must_format("%s buffer %zu", allocator_name(buffer->allocator), i + 1);
        page_map_add_region(map, (struct page_map_region){(int64_t)i + 1, name,
                                                          (uintptr_t)buffer->memory,
                                                          buffer->reserved, 0});
        free(name);
    }
    enum completeness completeness =
        pass->has_counters ? COMPLETENESS_COMPLETE : COMPLETENESS_UNCHECKED;
    for (size_t i = 0; i < pass->phases.count; i++)
        page_map_add_span(map, TRACK_PHASE, pass->phases.items[i].name, pass->phases.items[i].begin,
                          pass->phases.items[i].end);
    for (size_t i = 0; i < pass->events.count; i++)
        page_map_add_event(map, page_map_region_at(map, pass->events.items[i].address),
                           &pass->events.items[i]);
    return page_map_finish(map, pass_lost_events(pass) ? COMPLETENESS_INCOMPLETE : completeness);
}
