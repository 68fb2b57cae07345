#include "store/result.h"

#include <math.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/format.h"
#include "base/text.h"

const struct document_format result_format = {"umscope-result", 1};

static bool is_amount(const json_t *value)
{
    return !value || json_is_null(value) ||
           (json_is_number(value) && json_number_value(value) >= 0);
}

static bool check_phase(const json_t *phase, struct error *error)
{
    if (!get_text(phase, "name", NULL))
        return error_set(error, "has no \"name\"");
    if (!(phase_time(phase) >= 0) || !json_is_array(get(phase, "time_ns.samples")))
        return error_set(error, "needs \"time_ns\" with a \"median\" and \"samples\"");
    JSON_FOR_EACH (sample, get(phase, "time_ns.samples"))
        if (json_is_null(sample) || !is_amount(sample))
            return error_set(error, "sample %zu is not a time", sample_index + 1);
    for (enum count_id id = 0; id < COUNT_END; id++)
        if (!is_amount(get(phase, count_key(id))))
            return error_set(error, "\"%s\" is neither a count nor null", count_key(id));
    return true;
}

static bool check_case(const json_t *measured_case, struct error *error)
{
    if (!get_text(measured_case, "name", NULL))
        return error_set(error, "has no \"name\"");
    if (!case_has_status(measured_case, "passed") && !case_has_status(measured_case, "failed") &&
        !case_has_status(measured_case, "skipped"))
        return error_set(error, "\"status\" is not passed, failed or skipped");
    if (get_count(measured_case, "bytes") < 0)
        return error_set(error, "\"bytes\" is not a count");
    const json_t *phases = get(measured_case, "phases");
    if (!json_is_array(phases))
        return error_set(error, "has no \"phases\" array");
    JSON_FOR_EACH (phase, phases)
        if (!check_phase(phase, error))
            return error_prefix(error, "phase %zu", phase_index + 1);
    return true;
}

bool result_check(const json_t *result, struct error *error)
{
    if (!document_check(result, &result_format, error))
        return false;
    const json_t *cases = get(result, "cases");
    if (!json_is_array(cases))
        return error_set(error, "has no \"cases\" array");
    if (json_array_size(cases) > RESULT_CASE_LIMIT)
        return error_set(error, "has more than the limit of %d cases", RESULT_CASE_LIMIT);
    JSON_FOR_EACH (measured_case, cases)
        if (!check_case(measured_case, error))
            return error_prefix(error, "case %zu", measured_case_index + 1);
    return true;
}

bool case_has_status(const json_t *measured_case, const char *status)
{
    return text_equal(get_text(measured_case, "status", NULL), status);
}

json_t *case_headline(const json_t *measured_case)
{
    return find_named(get(measured_case, "phases"),
                      get_text(measured_case, "headline_phase", NULL));
}

/* A parameter that only one of them has does not set two cases apart. */
static bool same_parameters(const json_t *a, const json_t *b)
{
    JSON_FOR_EACH (parameter, get(a, "parameters")) {
        const json_t *other = find_named(get(b, "parameters"), get_text(parameter, "name", NULL));
        if (other && get_count(other, "value") != get_count(parameter, "value"))
            return false;
    }
    return true;
}

json_t *result_find_case(const json_t *result, const char *name, const json_t *like)
{
    const json_t *cases = get(result, "cases");
    int64_t bytes = get_count(like, "bytes");
    JSON_FOR_EACH (candidate, cases)
        if (text_equal(get_text(candidate, "name", NULL), name) &&
            get_count(candidate, "bytes") == bytes && same_parameters(candidate, like))
            return candidate;
    return NULL;
}

char *case_label(const json_t *measured_case)
{
    char *label = must_format("%s %s", get_text(measured_case, "name", ""),
                              format_bytes(get_count(measured_case, "bytes")).text);
    JSON_FOR_EACH (parameter, get(measured_case, "parameters")) {
        int64_t value = get_count(parameter, "value");
        bool is_size = text_equal(get_text(parameter, "unit", NULL), "bytes");
        must_append(&label, " %s=%s", get_text(parameter, "name", ""),
                    (is_size ? format_bytes(value) : format_count(value)).text);
    }
    return label;
}

double phase_time(const json_t *phase)
{
    return get_number(phase, "time_ns.median");
}

double phase_gigabytes_per_second(const json_t *phase)
{
    double time = phase_time(phase);
    return time > 0 ? get_number(phase, "bytes") / time : NAN;
}
