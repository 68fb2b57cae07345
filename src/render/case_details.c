#include <math.h>

#include "render/result_view.h"

static void render_latencies(const struct result_view *view, const json_t *positions)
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

static void render_metrics(const struct result_view *view, const json_t *positions)
{
    bool predicts = false;
    json_t *models = models_of(view, positions, &predicts), *name;
    struct table *table = table_new(view->page, (const char *[]){"case", "figure", ">measured",
                                                                 predicts ? ">predicted" : NULL,
                                                                 "the machine", NULL});
    JSON_FOR_EACH (position, positions) {
        int64_t at = json_integer_value(position);
        JSON_FOR_EACH (metric, get(view_case(view, at), "metrics")) {
            table_cell(table,
                       metric_index ? "" : get_text(view_figures(view, at), "short_label", ""));
            table_cell(table, get_text(metric, "name", ""));
            table_cell(
                table,
                format_in_unit(get_number(metric, "value"), get_text(metric, "unit", "")).text);
            if (predicts)
                add_prediction(table, metric);
        }
    }
    table_finish(table);
    const char *model;
    json_object_foreach (models, model, name)
        page_item(view->page, 0, "Model for %s: %s", json_string_value(name), model);
    json_decref(models);
}

void render_case_details(const struct result_view *view, const json_t *positions)
{
    render_latencies(view, positions);
    render_metrics(view, positions);
}
