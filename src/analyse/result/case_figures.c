#include "analyse/result/case_figures.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/stats.h"
#include "base/text.h"

#define LEAST_NOISE 0.03
#define PARAMETERS_IN_A_LABEL 8

const char *case_name(const json_t *measured_case)
{
    return get_text(measured_case, "name", "");
}

const char *name_within_probe(const char *name)
{
    const char *slash = strchr(name, '/');
    return slash ? slash + 1 : name;
}

bool names_share(const char *a, const char *b, int parts)
{
    for (; *a && *a == *b; a++, b++)
        if (*a == '/' && --parts == 0)
            return true;
    return *a == *b;
}

char *case_probe(const json_t *measured_case)
{
    const char *name = case_name(measured_case);
    return must_format("%.*s", (int)strcspn(name, "/"), name);
}

struct figure format_in_unit(double value, const char *unit)
{
    bool whole = value >= 0 && value < 0x1p62 && value == floor(value);
    if (text_equal(unit, "ns"))
        return format_time(value);
    if (text_equal(unit, "ratio"))
        return format_ratio(value);
    if (text_equal(unit, "bytes") && value >= 0 && value < 0x1p62)
        return format_bytes(llround(value));
    struct figure figure = whole ? format_count((int64_t)value) : format_number(fabs(value));
    if (isnan(value))
        return figure;
    struct figure full;
    snprintf(full.text, sizeof full.text, "%s%.30s%s", value < 0 ? "-" : "", figure.text,
             text_equal(unit, "GB/s") ? " GB/s" : "");
    return full;
}

char *case_short_label(const json_t *measured_case, const char *except)
{
    char *label = must_strdup(name_within_probe(case_name(measured_case)));
    JSON_FOR_EACH (parameter, get(measured_case, "parameters")) {
        const char *name = get_text(parameter, "name", "");
        if (text_equal(name, except) || parameter_index >= PARAMETERS_IN_A_LABEL)
            continue;
        struct figure value =
            format_in_unit(get_number(parameter, "value"), get_text(parameter, "unit", NULL));
        must_append(&label, " %s=%s", name, value.text);
    }
    return label;
}

json_t *case_shown_phase(const json_t *measured_case)
{
    json_t *headline = case_headline(measured_case), *phases = get(measured_case, "phases");
    return headline ? headline : json_array_get(phases, json_array_size(phases) - 1);
}

double case_time(const json_t *measured_case)
{
    return phase_round_time(case_shown_phase(measured_case));
}

double case_total_time(const json_t *measured_case)
{
    double total = 0;
    JSON_FOR_EACH (phase, get(measured_case, "phases"))
        total += phase_time(phase);
    return total > 0 ? total : NAN;
}

json_t *case_baseline(const json_t *result, const json_t *measured_case)
{
    const char *name = get_text(measured_case, "baseline", NULL);
    if (!name || !case_has_status(measured_case, "passed"))
        return NULL;
    json_t *baseline = result_find_case(result, name, measured_case);
    return case_has_status(baseline, "passed") ? baseline : NULL;
}

double case_speedup(const json_t *measured_case, const json_t *baseline)
{
    double own = case_time(measured_case), other = case_time(baseline);
    return own > 0 && other > 0 ? other / own : NAN;
}

double case_noise(const json_t *a, const json_t *b)
{
    double spread =
        fmax(phase_spread(case_shown_phase(a)), 0) + fmax(phase_spread(case_shown_phase(b)), 0);
    return 1 + fmax(2 * spread, LEAST_NOISE);
}

const json_t *result_link_case(const json_t *result)
{
    const json_t *fastest = NULL;
    double limit = 0;
    JSON_FOR_EACH (measured, get(result, "cases")) {
        const char *name = case_name(measured);
        double speed = phase_gigabytes_per_second(case_shown_phase(measured));
        if ((text_starts_with(name, "copy/pinned/to-") || text_equal(name, "stream/pinned/copy")) &&
            case_has_status(measured, "passed") && speed > limit) {
            limit = speed;
            fastest = measured;
        }
    }
    return fastest;
}

int64_t phase_rounds(const json_t *phase)
{
    int64_t rounds = get_count(phase, "rounds");
    return LARGER(rounds, 1);
}

double phase_round_time(const json_t *phase)
{
    return phase_time(phase) / (double)phase_rounds(phase);
}

double phase_spread(const json_t *phase)
{
    size_t count;
    double *samples = numbers_of(get(phase, "time_ns.samples"), &count);
    double spread = count > 1 ? stats_mad(samples, count) / stats_median(samples, count) : NAN;
    free(samples);
    return spread;
}

bool count_is_partial(const json_t *measurement, enum count_id id)
{
    return json_is_false(get(measurement, "complete")) &&
           !(id < COUNTER_END && json_is_true(get(measurement, "totals_exact")));
}
