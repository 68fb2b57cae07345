#include <math.h>
#include <string.h>

#include "base/text.h"
#include "render/result_view.h"

#define LONG_TAIL 2
#define MOST_CASES_ACROSS 4

bool latencies_have_a_tail(const struct result_view *view, const json_t *positions)
{
    JSON_FOR_EACH (position, positions)
        JSON_FOR_EACH (phase, get(view_case(view, json_integer_value(position)), "phases"))
            if (get_number(phase, "latency_ns.p99") >
                LONG_TAIL * get_number(phase, "latency_ns.p50"))
                return true;
    return false;
}

void render_latencies(const struct result_view *view, const json_t *positions)
{
    static const char *const points[] = {"p50", "p95", "p99", "max"};
    struct table *table = table_new(view->page, (const char *[]){"latency", "phase", ">p50", ">p95",
                                                                 ">p99", ">max", ">of", NULL});
    JSON_FOR_EACH (position, positions) {
        int64_t at = json_integer_value(position);
        JSON_FOR_EACH (phase, get(view_case(view, at), "phases")) {
            const json_t *latency = get(phase, "latency_ns");
            if (!json_is_object(latency))
                continue;
            table_cell(table, get_text(view_figures(view, at), "short_label", ""));
            table_cell(table, get_text(phase, "name", ""));
            for (size_t i = 0; i < LENGTH_OF(points); i++)
                table_cell(table, format_time(get_number(latency, points[i])).text);
            table_cell(table, format_count(get_count(latency, "count")).text);
        }
    }
    table_finish(table);
}

static struct figure measured_value(const json_t *metric)
{
    return format_in_unit(get_number(metric, "value"), get_text(metric, "unit", ""));
}

static void add_prediction(struct table *table, const json_t *metric)
{
    double predicted = get_number(metric, "predicted");
    const json_t *agrees = get(metric, "agrees");
    table_cell(table, isnan(predicted)
                          ? ""
                          : format_in_unit(predicted, get_text(metric, "unit", "")).text);
    table_cellf(table, json_is_false(agrees) ? TONE_WARNING : TONE_PLAIN, "%s",
                !json_is_boolean(agrees) ? ""
                : json_is_true(agrees)   ? "agrees"
                                         : "disagrees");
}

/* Each model once, by the name of the first metric that uses it. */
static json_t *models_of(const struct result_view *view, const json_t *positions, bool *predicts)
{
    json_t *models = json_object();
    JSON_FOR_EACH (position, positions)
        JSON_FOR_EACH (metric, get(view_case(view, json_integer_value(position)), "metrics")) {
            const char *model = get_text(metric, "model", NULL);
            *predicts |= !isnan(get_number(metric, "predicted"));
            if (model && !json_object_get(models, model))
                put(models, model, json_text(get_text(metric, "name", "")));
        }
    return models;
}

static bool same_metrics(const json_t *a, const json_t *b)
{
    JSON_FOR_EACH (metric, a)
        if (!text_equal(get_text(metric, "name", NULL),
                        get_text(json_array_get(b, metric_index), "name", NULL)))
            return false;
    return json_array_size(a) == json_array_size(b);
}

/* A few cases with the same figures go side by side. False, printing nothing, for any others. */
static bool render_metrics_across(const struct result_view *view, const json_t *positions)
{
    const json_t *metrics[MOST_CASES_ACROSS];
    const char *headings[MOST_CASES_ACROSS + 2] = {"figure"};
    char labels[MOST_CASES_ACROSS][24];
    size_t count = 0;
    JSON_FOR_EACH (position, positions) {
        const json_t *own = get(view_case(view, json_integer_value(position)), "metrics");
        const char *label =
            get_text(view_figures(view, json_integer_value(position)), "short_label", "");
        if (json_array_size(own) == 0)
            continue;
        if (count == MOST_CASES_ACROSS || strlen(label) + 2 > sizeof labels[0] ||
            (count > 0 && !same_metrics(own, metrics[0])))
            return false;
        snprintf(labels[count], sizeof labels[0], ">%s", label);
        headings[count + 1] = labels[count];
        metrics[count++] = own;
    }
    struct table *table = table_new(view->page, headings);
    JSON_FOR_EACH (first, count > 0 ? metrics[0] : NULL) {
        table_cell(table, get_text(first, "name", ""));
        for (size_t i = 0; i < count; i++)
            table_cell(table, measured_value(json_array_get(metrics[i], first_index)).text);
    }
    table_finish(table);
    return true;
}

static void render_metrics_down(const struct result_view *view, const json_t *positions,
                                bool predicts)
{

    struct table *table = table_new(view->page, (const char *[]){"case", "figure", ">measured",
                                                                 predicts ? ">predicted" : NULL,
                                                                 "the machine", NULL});
    JSON_FOR_EACH (position, positions) {
        int64_t at = json_integer_value(position);
        JSON_FOR_EACH (metric, get(view_case(view, at), "metrics")) {
            table_cell(table,
                       metric_index ? "" : get_text(view_figures(view, at), "short_label", ""));
            table_cell(table, get_text(metric, "name", ""));
            table_cell(table, measured_value(metric).text);
            if (predicts)
                add_prediction(table, metric);
        }
    }
    table_finish(table);
}

void render_metrics(const struct result_view *view, const json_t *positions)
{
    bool predicts = false;
    json_t *models = models_of(view, positions, &predicts), *name;
    if (predicts || !render_metrics_across(view, positions))
        render_metrics_down(view, positions, predicts);
    const char *model;
    json_object_foreach (models, model, name) {
        bool several = json_object_size(models) > 1;
        page_item(view->page, 0, "Model%s%s: %s.", several ? " for " : "",
                  several ? json_string_value(name) : "", model);
    }
    json_decref(models);
}
