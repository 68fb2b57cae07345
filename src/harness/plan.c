#include "harness/plan.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/format.h"
#include "store/result.h"

static bool sets(const char *setting, const json_t *parameter)
{
    const char *name = get_text(parameter, "name", "");
    return strncmp(setting, name, strlen(name)) == 0 && setting[strlen(name)] == '=';
}

static bool check_setting(const char *setting, const json_t *selected, struct error *error)
{
    if (!strchr(setting, '='))
        return error_set(error, "--set takes NAME=VALUES, not '%s'", setting);
    JSON_FOR_EACH (entry, selected)
        JSON_FOR_EACH (parameter, get(entry, "parameters"))
            if (sets(setting, parameter))
                return true;
    return error_set(error, "--set %s: no selected case has that parameter; see 'umscope list'",
                     setting);
}

static bool values_of(const json_t *parameter, const char **settings, struct series *values,
                      struct error *error)
{
    const char *text = get_text(parameter, "values", ""), *name = get_text(parameter, "name", "");
    for (; *settings; settings++)
        if (sets(*settings, parameter))
            text = strchr(*settings, '=') + 1;
    int64_t least = get_count(parameter, "least"), most = get_count(parameter, "most");
    if (!series_parse(text, strcmp(get_text(parameter, "unit", ""), "bytes") == 0, values, error))
        return error_prefix(error, "--set %s", name);
    return (values->values[0] >= least && values->values[values->count - 1] <= most) ||
           error_set(error, "--set %s: give values from %" PRId64 " to %" PRId64, name, least,
                     most);
}

struct expansion {
    struct plan *plan;
    const struct plan_options *options;
    const json_t *entry;
    int64_t bytes;
    json_t *chosen; /* the parameters so far */
};

static bool add_step(const struct expansion *at, struct error *error)
{
    static const char *const copied[] = {"name",     "probe",  "allocator", "variant",
                                         "question", "method", "baseline",  "headline_phase"};
    if (at->plan->steps.count == RESULT_CASE_LIMIT)
        return error_set(error, "that makes more than the limit of %d cases", RESULT_CASE_LIMIT);
    struct step *step = LIST_APPEND(at->plan->steps);
    step->identity = json_object();
    for (size_t i = 0; i < LENGTH_OF(copied); i++)
        put(step->identity, copied[i], json_incref(get(at->entry, copied[i])));
    put(step->identity, "bytes", json_integer(at->bytes));
    put(step->identity, "parameters", json_deep_copy(at->chosen));
    step->repetitions =
        at->options->repetitions ? at->options->repetitions : get_count(at->entry, "repetitions");
    step->footprint = (uint64_t)(at->bytes * get_count(at->entry, "buffers"));
    int64_t least = get_count(at->entry, "least_bytes"), most = get_count(at->entry, "most_bytes");
    if (at->bytes < least)
        error_format(&step->skip_reason, "this case needs a size of at least %s",
                     format_bytes(least).text);
    if (most != COUNT_UNKNOWN && at->bytes > most)
        error_format(&step->skip_reason, "this case takes a size of at most %s",
                     format_bytes(most).text);
    return true;
}

static bool expand_parameters(const struct expansion *at, struct error *error)
{
    size_t depth = json_array_size(at->chosen);
    const json_t *parameter = json_array_get(get(at->entry, "parameters"), depth);
    if (!parameter)
        return add_step(at, error);
    struct series values;
    bool fine = values_of(parameter, at->options->settings, &values, error);
    for (size_t i = 0; fine && i < values.count; i++) {
        append(at->chosen, json_pack("{s:O, s:I, s:O}", "name", get(parameter, "name"), "value",
                                     (json_int_t)values.values[i], "unit", get(parameter, "unit")));
        fine = expand_parameters(at, error);
        json_array_remove(at->chosen, depth);
    }
    return fine;
}

static bool expand_sizes(struct plan *plan, const json_t *entry, const struct plan_options *options,
                         struct error *error)
{
    struct series sizes;
    if (options->sizes)
        sizes = *options->sizes;
    else if (!series_parse(get_text(entry, options->quick ? "quick_sizes" : "sizes", ""), true,
                           &sizes, error))
        return false;
    series_round_up(&sizes, sysconf(_SC_PAGESIZE));
    struct expansion at = {plan, options, entry, 0, json_array()};
    bool fine = true;
    for (size_t i = 0; fine && i < sizes.count; i++) {
        at.bytes = sizes.values[i];
        fine = expand_parameters(&at, error);
    }
    json_decref(at.chosen);
    return fine;
}

bool plan_make(struct plan *plan, const json_t *selected, const struct plan_options *options,
               struct error *error)
{
    *plan = (struct plan){.sizes_were_given = options->sizes};
    for (const char **setting = options->settings; *setting; setting++)
        if (!check_setting(*setting, selected, error))
            return false;
    JSON_FOR_EACH (entry, selected)
        if (!expand_sizes(plan, entry, options, error))
            return false;
    return true;
}

bool plan_fit(struct plan *plan, struct memory_amounts available, struct error *error)
{
    for (size_t i = 0; i < plan->steps.count; i++) {
        struct step *step = &plan->steps.items[i];
        struct memory_amounts wanted = {step->footprint, step->footprint};
        if (*step->skip_reason.message || budget_allows(wanted, available, &step->skip_reason))
            continue;
        if (plan->sizes_were_given)
            return error_set(error, "%s at --size %s %s", get_text(step->identity, "name", ""),
                             format_bytes(get_count(step->identity, "bytes")).text,
                             step->skip_reason.message);
    }
    return true;
}

void plan_free(struct plan *plan)
{
    for (size_t i = 0; i < plan->steps.count; i++)
        json_decref(plan->steps.items[i].identity);
    free(plan->steps.items);
    *plan = (struct plan){0};
}
