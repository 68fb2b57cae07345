/* A sweep as a grid: a row for each size or value, and for each series its time and one more
 * figure. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"
#include "render/result_view.h"

#define AXIS_WIDTH 12

/* The figure in brackets: the first of these that the series has. */
enum aside {
    ASIDE_FIT,
    ASIDE_METRIC,
    ASIDE_MIGRATED,
    ASIDE_SPEEDUP,
    ASIDE_SPEED,
    ASIDE_NONE,
};

struct grid_column {
    char *heading;
    char **cells; /* one for each row; NULL where the series has no point */
    size_t width;
};

typedef LIST_OF(int64_t) axis_values;

/* One with a prediction, if the case has any. */
static const json_t *leading_metric(const json_t *measured)
{
    JSON_FOR_EACH (metric, get(measured, "metrics"))
        if (!isnan(get_number(metric, "predicted")))
            return metric;
    return json_array_get(get(measured, "metrics"), 0);
}

static int64_t case_of_point(const json_t *series, size_t point)
{
    return get_count(json_array_get(get(series, "points"), point), "case");
}

static enum aside aside_of(const struct result_view *view, const json_t *sweep,
                           const json_t *series)
{
    int64_t first = case_of_point(series, 0);
    int64_t last = case_of_point(series, json_array_size(get(series, "points")) - 1);
    int64_t migrated = get_count(case_shown_phase(view_case(view, first)), "h2d_bytes");
    double speedup = get_number(view_figures(view, last), "speedup");
    if (json_is_object(get(series, "fit")))
        return ASIDE_FIT;
    if (leading_metric(view_case(view, last)))
        return ASIDE_METRIC;
    if (get_count(sweep, "bytes") >= 0 &&
        migrated != get_count(case_shown_phase(view_case(view, last)), "h2d_bytes"))
        return ASIDE_MIGRATED;
    if (speedup > 0 && speedup != 1)
        return ASIDE_SPEEDUP;
    return get_number(view_figures(view, last), "gigabytes_per_second") > 0 ? ASIDE_SPEED
                                                                            : ASIDE_NONE;
}

static char *metric_text(const json_t *metric)
{
    const char *unit = get_text(metric, "unit", "");
    double predicted = get_number(metric, "predicted");
    struct figure value = format_in_unit(get_number(metric, "value"), unit);
    if (isnan(predicted))
        return must_strdup(value.text);
    return must_format("%s, %s%s", value.text, format_in_unit(predicted, unit).text,
                       json_is_false(get(metric, "agrees")) ? "!" : "");
}

static char *aside_text(const struct result_view *view, enum aside aside, const json_t *point)
{
    const json_t *measured = view_case(view, get_count(point, "case"));
    const json_t *figures = view_figures(view, get_count(point, "case"));
    switch (aside) {
    case ASIDE_FIT:
        return must_strdup(format_time(get_number(point, "predicted_ns")).text);
    case ASIDE_METRIC:
        return metric_text(leading_metric(measured));
    case ASIDE_MIGRATED:
        return must_strdup(format_phase_count(case_shown_phase(measured), COUNT_H2D_BYTES).text);
    case ASIDE_SPEEDUP:
        return must_strdup(format_ratio(get_number(figures, "speedup")).text);
    default:
        return must_strdup(format_number(get_number(figures, "gigabytes_per_second")).text);
    }
}

static char *heading_of(const struct result_view *view, enum aside aside, const json_t *series)
{
    static const char *const names[] = {"fitted", "measured", "to GPU", "speedup", "GB/s"};
    const json_t *measured =
        view_case(view, case_of_point(series, json_array_size(get(series, "points")) - 1));
    const json_t *metric = aside == ASIDE_METRIC ? leading_metric(measured) : NULL;
    const char *time = phase_rounds(case_shown_phase(measured)) > 1 ? "a round" : "time";
    char *label = text_printable(get_text(series, "label", "")), *space = strchr(label, ' ');
    if (space)
        *space = '\n';
    char *heading = aside == ASIDE_NONE
                        ? must_format(">%s\n%s", label, time)
                        : must_format(">%s\n%s (%s%s)", label, time, names[aside],
                                      isnan(get_number(metric, "predicted")) ? "" : ", predicted");
    free(label);
    return heading;
}

static int ascending(const void *left, const void *right)
{
    int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;
    return (a > b) - (a < b);
}

static axis_values values_of(const json_t *sweep)
{
    axis_values values = {0};
    JSON_FOR_EACH (series, get(sweep, "series"))
        JSON_FOR_EACH (point, get(series, "points"))
            *LIST_APPEND(values) = get_count(point, "x");
    if (values.count == 0)
        return values;
    qsort(values.items, values.count, sizeof *values.items, ascending);
    size_t kept = 1;
    for (size_t i = 1; i < values.count; i++)
        if (values.items[i] != values.items[kept - 1])
            values.items[kept++] = values.items[i];
    values.count = kept;
    return values;
}

/* Brackets are padded to one width, so that the times before them line up. */
static struct grid_column column_of(const struct result_view *view, const json_t *sweep,
                                    const json_t *series, const axis_values *values)
{
    enum aside aside = aside_of(view, sweep, series);
    struct grid_column column = {heading_of(view, aside, series),
                                 must_calloc(values->count, sizeof(char *)), 0};
    size_t widest = 0, row = 0;
    JSON_FOR_EACH (point, get(series, "points")) {
        char *text = aside_text(view, aside, point);
        widest = LARGER(widest, strlen(text));
        free(text);
    }
    JSON_FOR_EACH (point, get(series, "points")) {
        while (row + 1 < values->count && values->items[row] < get_count(point, "x"))
            row++;
        struct figure time = format_time(case_time(view_case(view, get_count(point, "case"))));
        char *text = aside_text(view, aside, point);
        int padding = view->page->style == PAGE_TEXT ? (int)(widest - strlen(text)) : 0;
        free(column.cells[row]);
        column.cells[row] = aside == ASIDE_NONE
                                ? must_strdup(time.text)
                                : must_format("%s %*s(%s)", time.text, padding, "", text);
        column.width = LARGER(column.width, strlen(column.cells[row]));
        free(text);
    }
    column.width = LARGER(column.width, table_heading_width(column.heading));
    return column;
}

static void print_columns(struct page *page, const json_t *sweep, const axis_values *values,
                          const struct grid_column *columns, size_t count)
{
    const char **headings = must_calloc(count + 2, sizeof *headings);
    char *axis = must_format(">%s", get_text(sweep, "axis", ""));
    headings[0] = axis;
    for (size_t i = 0; i < count; i++)
        headings[i + 1] = columns[i].heading;
    struct table *table = table_new(page, headings);
    for (size_t row = 0; row < values->count; row++) {
        size_t filled = 0;
        for (size_t i = 0; i < count; i++)
            filled += columns[i].cells[row] != NULL;
        if (filled == 0)
            continue;
        table_cell(table,
                   format_in_unit((double)values->items[row], get_text(sweep, "unit", "")).text);
        for (size_t i = 0; i < count; i++) {
            const char *text = columns[i].cells[row] ? columns[i].cells[row] : "";
            table_cellf(table, strpbrk(text, "!*") ? TONE_WARNING : TONE_PLAIN, "%s", text);
        }
    }
    table_finish(table);
    free(axis);
    free(headings);
}

/* Names the metric in the brackets, and says where the machine departs from its model. */
static void explain_metric(const struct result_view *view, const json_t *sweep)
{
    const json_t *example = NULL;
    size_t judged = 0, disagreeing = 0;
    JSON_FOR_EACH (series, get(sweep, "series"))
        JSON_FOR_EACH (point, aside_of(view, sweep, series) == ASIDE_METRIC ? get(series, "points")
                                                                            : NULL) {
            const json_t *metric = leading_metric(view_case(view, get_count(point, "case")));
            judged += json_is_boolean(get(metric, "agrees"));
            disagreeing += json_is_false(get(metric, "agrees"));
            example = example ? example : metric;
        }
    if (!example)
        return;
    const char *model = get_text(example, "model", NULL);
    page_item(view->page, 0, "Measured: %s.%s%s%s", get_text(example, "name", ""),
              model ? " Model: " : "", model ? model : "", model ? "." : "");
    if (disagreeing > 0)
        page_item(view->page, 0, "The machine disagrees at %zu of %zu points, marked '!'.",
                  disagreeing, judged);
    else if (judged > 0)
        page_item(view->page, 0, "The machine agrees at every point.");
}

void render_sweep_tables(const struct result_view *view, const json_t *sweep)
{
    axis_values values = values_of(sweep);
    size_t count = json_array_size(get(sweep, "series"));
    struct grid_column *columns = must_calloc(count, sizeof *columns);
    JSON_FOR_EACH (series, get(sweep, "series"))
        columns[series_index] = column_of(view, sweep, series, &values);
    for (size_t first = 0, end = 0; first < count; first = end) {
        size_t width = AXIS_WIDTH + columns[end++].width;
        for (; end < count && width + 2 + columns[end].width <= page_table_room(view->page); end++)
            width += 2 + columns[end].width;
        print_columns(view->page, sweep, &values, &columns[first], end - first);
    }
    explain_metric(view, sweep);
    for (size_t i = 0; i < count; i++) {
        for (size_t row = 0; row < values.count; row++)
            free(columns[i].cells[row]);
        free(columns[i].cells);
        free(columns[i].heading);
    }
    free(columns);
    free(values.items);
}
