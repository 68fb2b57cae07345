#include "analyse/result/result_analysis.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "analyse/result/case_figures.h"
#include "analyse/result/conclusions.h"
#include "analyse/result/sweep.h"
#include "base/alloc.h"
#include "base/text.h"

static json_t *position_of(const json_t *result, const json_t *wanted)
{
    const json_t *cases = wanted ? get(result, "cases") : NULL;
    JSON_FOR_EACH (measured, cases)
        if (measured == wanted)
            return json_integer((json_int_t)measured_index);
    return json_null();
}

static json_t *figures_of(const json_t *result, const json_t *measured)
{
    const json_t *phase = case_shown_phase(measured), *baseline = case_baseline(result, measured);
    char *label = case_label(measured), *short_label = case_short_label(measured, NULL);
    json_t *figures = json_object();
    put(figures, "label", json_text(label));
    put(figures, "short_label", json_text(short_label));
    put(figures, "phase", json_text(get_text(phase, "name", NULL)));
    put(figures, "round_ns", json_measure(case_time(measured)));
    put(figures, "total_ns", json_measure(case_total_time(measured)));
    put(figures, "spread", json_measure(phase_spread(phase)));
    put(figures, "gigabytes_per_second", json_measure(phase_gigabytes_per_second(phase)));
    put(figures, "baseline", position_of(result, baseline));
    put(figures, "speedup", json_measure(case_speedup(measured, baseline)));
    put(figures, "swept", json_false());
    free(short_label);
    free(label);
    return figures;
}

static void mark_swept(json_t *figures, const json_t *sweeps)
{
    JSON_FOR_EACH (sweep, sweeps)
        JSON_FOR_EACH (series, json_is_true(get(sweep, "long")) ? get(sweep, "series") : NULL)
            JSON_FOR_EACH (point, get(series, "points"))
                put(json_array_get(figures, (size_t)get_count(point, "case")), "swept",
                    json_true());
}

/* The element of `list` that `index` holds under `key`, which starts as `fresh`. Takes `fresh`. */
static json_t *entry_for(json_t *list, json_t *index, const char *key, json_t *fresh)
{
    if (!json_object_get(index, key)) {
        put(fresh, "cases", json_array());
        append(list, json_incref(fresh));
        put(index, key, json_incref(fresh));
    }
    json_decref(fresh);
    return json_object_get(index, key);
}

static json_t *groups_of(const json_t *result, const json_t *figures)
{
    json_t *groups = json_array(), *index = json_object();
    JSON_FOR_EACH (measured, get(result, "cases")) {
        if (!case_shown_phase(measured) || case_has_status(measured, "skipped") ||
            json_is_true(get(json_array_get(figures, measured_index), "swept")))
            continue;
        int64_t bytes = get_count(measured, "bytes");
        const char *question = get_text(measured, "question", NULL);
        char *probe = case_probe(measured);
        char *key = must_format("%s/%" PRId64 "/%s", probe, bytes, question ? question : "");
        json_t *group = entry_for(groups, index, key,
                                  json_pack("{s:s, s:I, s:s?}", "probe", probe, "bytes",
                                            (json_int_t)bytes, "question", question));
        append(get(group, "cases"), json_integer((json_int_t)measured_index));
        free(key);
        free(probe);
    }
    json_decref(index);
    JSON_FOR_EACH (group, groups) {
        put(group, "winner", position_of(result, winner_of_group(result, get(group, "cases"))));
        put(group, "conclusions", conclusions_of_group(result, get(group, "cases")));
    }
    return groups;
}

static json_t *skips_of(const json_t *result)
{
    json_t *skips = json_array(), *index = json_object();
    JSON_FOR_EACH (measured, get(result, "cases")) {
        if (!case_has_status(measured, "skipped"))
            continue;
        const char *reason = get_text(measured, "reason", "no cause was recorded");
        json_t *skip = entry_for(skips, index, reason, json_pack("{s:s}", "reason", reason));
        append(get(skip, "cases"), json_integer((json_int_t)measured_index));
    }
    json_decref(index);
    return skips;
}

static json_t *link_limit_of(const json_t *result)
{
    const json_t *fastest = result_link_case(result);
    if (!fastest)
        return json_null();
    return json_pack("{s:o, s:o}", "gigabytes_per_second",
                     json_measure(phase_gigabytes_per_second(case_shown_phase(fastest))), "case",
                     position_of(result, fastest));
}

static json_t *tally_of(const json_t *result)
{
    static const char *const statuses[] = {"passed", "failed", "skipped"};
    json_t *tally = json_object();
    for (size_t i = 0; i < LENGTH_OF(statuses); i++) {
        json_int_t count = 0;
        JSON_FOR_EACH (measured, get(result, "cases"))
            count += case_has_status(measured, statuses[i]);
        put(tally, statuses[i], json_integer(count));
    }
    return tally;
}

json_t *result_analyse(const json_t *result)
{
    json_t *analysis = json_object(), *sweeps = sweeps_of(result), *figures = json_array();
    JSON_FOR_EACH (measured, get(result, "cases"))
        append(figures, figures_of(result, measured));
    mark_swept(figures, sweeps);
    put(analysis, "conclusions", conclusions_of_result(result, sweeps));
    put(analysis, "tally", tally_of(result));
    put(analysis, "link_limit", link_limit_of(result));
    put(analysis, "groups", groups_of(result, figures));
    put(analysis, "sweeps", sweeps);
    put(analysis, "skips", skips_of(result));
    put(analysis, "cases", figures);
    return analysis;
}
