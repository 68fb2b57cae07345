#include "analyse/trace/tune_ranking.h"

#include <math.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/stats.h"
#include "base/text.h"

/* A smaller difference is called noise even where the runs happen not to overlap. */
#define LEAST_NOISE 0.02

const struct document_format tune_format = {"umscope-tune", 1};

static const char *const measure_keys[MEASURE_END] = {"program", "work", "gpu_step", "kernels"};

struct spread {
    double low, median, high;
};

/* From 7 runs on, one in six at each end is set aside as an outlier. */
static struct spread spread_of(const double *samples, size_t count)
{
    size_t set_aside = count > 1 ? (count - 1) / 6 : 0;
    double edge = count > 1 ? (double)set_aside / (double)(count - 1) : 0;
    for (size_t i = 0; i < count; i++)
        if (isnan(samples[i]))
            return (struct spread){NAN, NAN, NAN};
    return (struct spread){stats_quantile(samples, count, edge), stats_median(samples, count),
                           stats_quantile(samples, count, 1 - edge)};
}

/* The noise is how far apart the medians must be for the two sets of runs not to overlap. */
static json_t *measure_json(const struct trial *trial, const struct trial *baseline, int measure)
{
    struct spread ours = spread_of(trial->samples[measure], trial->runs);
    struct spread theirs = spread_of(baseline->samples[measure], baseline->runs);
    double gain = theirs.median - ours.median;
    double overlap = gain >= 0 ? (theirs.median - theirs.low) + (ours.high - ours.median)
                               : (theirs.high - theirs.median) + (ours.median - ours.low);
    double noise = isnan(overlap) ? NAN : fmax(overlap, LEAST_NOISE * theirs.median);
    json_t *samples = json_array();
    for (size_t i = 0; i < trial->runs; i++)
        append(samples, json_measure(trial->samples[measure][i]));
    json_t *json =
        json_pack("{s:o, s:o}", "median_ns", json_measure(ours.median), "samples", samples);
    if (trial != baseline) {
        put(json, "speedup", json_measure(theirs.median / ours.median));
        put(json, "noise_ns", json_measure(noise));
        put(json, "change",
            json_text(isnan(noise)    ? NULL
                      : gain > noise  ? "faster"
                      : -gain > noise ? "slower"
                                      : "same"));
    }
    return json;
}

static bool always_prints(const struct trial *trial, uint64_t hash)
{
    for (size_t i = 0; i < trial->runs; i++)
        if (trial->output_hashes[i] != hash)
            return false;
    return true;
}

static bool changed(const json_t *trial, const char *path, const char *change)
{
    return text_equal(get_text(trial, path, NULL), change);
}

static const char *verdict_on(const struct trial *trial, const json_t *json)
{
    if (*trial->failure.message)
        return "failed";
    if (json_is_false(get(json, "same_output")))
        return "changes_output";
    if (trial->calls == 0)
        return "not_applied";
    if (changed(json, "work.change", "faster"))
        return "helps";
    if (changed(json, "work.change", "slower") || changed(json, "gpu_step.change", "slower"))
        return "hurts";
    return changed(json, "gpu_step.change", "faster") ? "helps_gpu_step" : "no_change";
}

static json_t *trial_json(const struct trial *trial, const struct trial *baseline)
{
    json_t *json = json_object();
    bool comparable = trial->runs > 0 && always_prints(baseline, baseline->output_hashes[0]);
    put(json, "name", json_text(trial == baseline ? "as it is" : policy_names[trial->policy]));
    for (int measure = 0; measure < MEASURE_END; measure++)
        put(json, measure_keys[measure], measure_json(trial, baseline, measure));
    put(json, "h2d_bytes", json_count(trial->runs ? trial->h2d_bytes : -1));
    put(json, "d2h_bytes", json_count(trial->runs ? trial->d2h_bytes : -1));
    if (trial == baseline)
        return json;
    put(json, "calls", json_count(trial->calls));
    put(json, "calls_refused", json_count(trial->calls_refused));
    put(json, "same_output",
        comparable ? json_boolean(always_prints(trial, baseline->output_hashes[0])) : json_null());
    put(json, "failure", json_text(*trial->failure.message ? trial->failure.message : NULL));
    put(json, "verdict", json_text(verdict_on(trial, json)));
    return json;
}

static const char *const verdicts_best_first[] = {
    "helps", "helps_gpu_step", "no_change", "not_applied", "hurts", "changes_output", "failed"};

static int standing_of(const json_t *trial)
{
    return text_index(verdicts_best_first, LENGTH_OF(verdicts_best_first),
                      get_text(trial, "verdict", NULL));
}

/* Within one verdict, by the measure that gave it. */
static bool ranks_before(const json_t *a, const json_t *b)
{
    if (standing_of(a) != standing_of(b))
        return standing_of(a) < standing_of(b);
    const char *path =
        changed(a, "verdict", "helps_gpu_step") ? "gpu_step.median_ns" : "work.median_ns";
    return get_number(a, path) < get_number(b, path);
}

static void put_source_change(json_t *targets, const char *policy_name)
{
    int policy = text_index(policy_names, POLICY_END, policy_name);
    JSON_FOR_EACH (target, targets) {
        char *code = policy < 0
                         ? NULL
                         : policy_code((enum policy)policy, (uint64_t)get_count(target, "bytes"),
                                       site_is_python(get_text(target, "allocation_name", NULL)));
        put(target, "code", json_text(code));
        free(code);
    }
}

json_t *tune_rank(const struct trial *trials, size_t count, json_t *targets)
{
    json_t *document = document_new(&tune_format), *policies = json_array();
    for (size_t i = 1; i < count; i++) {
        json_t *trial = trial_json(&trials[i], trials);
        size_t place = json_array_size(policies);
        while (place > 0 && ranks_before(trial, json_array_get(policies, place - 1)))
            place--;
        if (json_array_insert_new(policies, place, trial) != 0)
            out_of_memory();
    }
    const json_t *first = json_array_get(policies, 0);
    const char *best = text_starts_with(get_text(first, "verdict", ""), "helps")
                           ? get_text(first, "name", NULL)
                           : NULL;
    put_source_change(targets, best);
    put(document, "rounds", json_count((int64_t)trials->runs));
    put(document, "best", json_text(best));
    put(document, "baseline", trials->runs > 0 ? trial_json(trials, trials) : json_null());
    put(document, "policies", policies);
    put(document, "targets", targets);
    return document;
}
