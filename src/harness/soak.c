#include "harness/soak.h"

#include <math.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/format.h"
#include "base/stats.h"
#include "harness/interrupt.h"
#include "harness/progress.h"
#include "store/result.h"

enum {
    HOST_MEMORY,
    GPU_MEMORY,
    DESCRIPTORS
};

/* Growth up to `slack` is allocators and the driver settling in, not a leak. */
static const struct {
    const char *key;
    double slack;
} resources[] = {
    [HOST_MEMORY] = {"rss_bytes", 16.0 * MIB},
    [GPU_MEMORY] = {"gpu_bytes", 16.0 * MIB},
    [DESCRIPTORS] = {"descriptors", 0},
};

typedef LIST_OF(double) history;

struct soak {
    history *times; /* one per step */
    history usage[LENGTH_OF(resources)];
    int64_t rounds, mismatches;
    bool outgrew_a_worker;
};

/* The medians of the first and the last third; NaN with fewer than three values. */
static double early(const history *values)
{
    return stats_median(values->items, values->count / 3);
}

static double late(const history *values)
{
    size_t third = values->count / 3;
    return third ? stats_median(values->items + values->count - third, third) : NAN;
}

static void note_usage(struct worker_link *link, struct soak *soak)
{
    struct error ignored;
    json_t *state = worker_state(link, &ignored);
    for (size_t i = 0; i < LENGTH_OF(resources); i++)
        if (get_count(state, resources[i].key) != COUNT_UNKNOWN)
            *LIST_APPEND(soak->usage[i]) = get_number(state, resources[i].key);
    json_decref(state);
}

static void retire_if_outgrown(struct worker_link *link, struct soak *soak)
{
    const history *memory = &soak->usage[HOST_MEMORY];
    if (memory->count > 0 &&
        memory->items[memory->count - 1] - memory->items[0] > (double)MOST_WORKER_MEMORY) {
        soak->outgrew_a_worker = true;
        worker_stop(link);
    }
}

/* Returns whether any case was left to run. */
static bool run_round(struct worker_link *link, const struct plan *plan, struct soak *soak,
                      json_t *result)
{
    bool any = false;
    JSON_FOR_EACH (first_run, get(result, "cases")) {
        if (!case_has_status(first_run, "passed"))
            continue;
        json_t *again = run_step(link, &plan->steps.items[first_run_index],
                                 (struct pass_counts){.repetitions = 1, .soaking = true}, result);
        if (!again)
            return false;
        any = true;
        if (case_has_status(again, "passed")) {
            *LIST_APPEND(soak->times[first_run_index]) = phase_time(case_headline(again));
        } else {
            soak->mismatches++;
            put(first_run, "status", json_string("failed"));
            put(first_run, "reason",
                json_textf("in round %s of the soak: %s", format_count(soak->rounds + 1).text,
                           get_text(again, "reason", "")));
        }
        json_decref(again);
    }
    return any;
}

static json_t *describe_cases(const struct soak *soak, const json_t *result)
{
    json_t *cases = json_array();
    JSON_FOR_EACH (first_run, get(result, "cases")) {
        const history *times = &soak->times[first_run_index];
        if (times->count > 0)
            append(
                cases,
                json_pack("{s:O, s:O, s:O, s:I, s:o, s:o, s:o, s:o}", "name",
                          get(first_run, "name"), "bytes", get(first_run, "bytes"), "parameters",
                          get(first_run, "parameters"), "samples", (json_int_t)times->count,
                          "p50_ns", json_measure(stats_quantile(times->items, times->count, 0.50)),
                          "p95_ns", json_measure(stats_quantile(times->items, times->count, 0.95)),
                          "p99_ns", json_measure(stats_quantile(times->items, times->count, 0.99)),
                          "drift", json_measure(late(times) / early(times) - 1)));
    }
    return cases;
}

static json_t *describe_resources(const struct soak *soak, bool *any_grew)
{
    json_t *described = json_object();
    for (size_t i = 0; i < LENGTH_OF(resources); i++) {
        const history *usage = &soak->usage[i];
        if (usage->count == 0)
            continue;
        /* A new worker starts small, which would hide the trend. */
        double growth =
            i == HOST_MEMORY && soak->outgrew_a_worker ? INFINITY : late(usage) - early(usage);
        bool grew = growth > resources[i].slack;
        *any_grew |= grew;
        put(described, resources[i].key,
            json_pack("{s:I, s:I, s:I, s:o}", "first", (json_int_t)usage->items[0], "last",
                      (json_int_t)usage->items[usage->count - 1], "peak",
                      (json_int_t)stats_quantile(usage->items, usage->count, 1), "grew",
                      isnan(growth) ? json_null() : json_boolean(grew)));
    }
    return described;
}

bool run_soak(struct worker_link *link, const struct plan *plan, int64_t duration, json_t *result)
{
    struct soak soak = {.times = must_calloc(plan->steps.count, sizeof *soak.times)};
    int64_t start = clock_now(), elapsed = 0;
    while (elapsed < duration && !interrupt_signal() && run_round(link, plan, &soak, result)) {
        soak.rounds++;
        note_usage(link, &soak);
        retire_if_outgrown(link, &soak);
        elapsed = clock_now() - start;
        progress_show("soak: %s of %s, %s rounds, %s failures", format_time((double)elapsed).text,
                      format_time((double)duration).text, format_count(soak.rounds).text,
                      format_count(soak.mismatches).text);
    }
    progress_clear();
    bool grew = false;
    put(result, "soak",
        json_pack("{s:I, s:I, s:I, s:o, s:o}", "duration_ns", (json_int_t)(clock_now() - start),
                  "rounds", (json_int_t)soak.rounds, "mismatches", (json_int_t)soak.mismatches,
                  "cases", describe_cases(&soak, result), "resources",
                  describe_resources(&soak, &grew)));
    for (size_t i = 0; i < plan->steps.count; i++)
        free(soak.times[i].items);
    for (size_t i = 0; i < LENGTH_OF(resources); i++)
        free(soak.usage[i].items);
    free(soak.times);
    return soak.mismatches == 0 && !grew;
}
