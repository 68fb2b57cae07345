#include "analyse/result/sweep.h"

#include <stdlib.h>
#include <string.h>

#include "analyse/result/case_figures.h"
#include "analyse/result/sweep_series.h"
#include "base/alloc.h"
#include "base/text.h"

#define MOST_AXES 8

/* A case as a point along one axis. Points with the same key form a series. */
struct placed {
    char *key;
    const json_t *parameter; /* NULL along the size */
    struct sweep_point point;
};

struct candidate {
    const struct placed *points;
    size_t count;
};

typedef LIST_OF(struct placed) placed_list;
typedef LIST_OF(struct candidate) candidate_list;

static const char *axis_of(const json_t *parameter)
{
    return parameter ? get_text(parameter, "name", "") : "size";
}

static void place(placed_list *list, const json_t *measured, size_t index, const json_t *parameter)
{
    int64_t bytes = get_count(measured, "bytes");
    int64_t x = parameter ? get_count(parameter, "value") : bytes;
    if (x < 0)
        return;
    char *rest = case_short_label(measured, parameter ? axis_of(parameter) : NULL);
    *LIST_APPEND(*list) = (struct placed){
        must_format("%s\n%s\n%s\n%lld", case_name(measured), axis_of(parameter), rest,
                    parameter ? (long long)bytes : -1),
        parameter,
        {x, index, measured},
    };
    free(rest);
}

static int by_key_then_x(const void *left, const void *right)
{
    const struct placed *a = left, *b = right;
    int order = strcmp(a->key, b->key);
    if (order != 0 || a->point.x != b->point.x)
        return order != 0 ? order : a->point.x < b->point.x ? -1 : 1;
    return a->point.index < b->point.index ? -1 : 1;
}

static int as_they_ran(const void *left, const void *right)
{
    const struct candidate *a = left, *b = right;
    size_t first = a->points[0].point.index, second = b->points[0].point.index;
    return first != second ? (first < second ? -1 : 1) : strcmp(a->points->key, b->points->key);
}

static int longest_first(const void *left, const void *right)
{
    const struct candidate *a = left, *b = right;
    return a->count != b->count ? (a->count > b->count ? -1 : 1) : as_they_ran(left, right);
}

static candidate_list candidates_in(placed_list *placed)
{
    candidate_list candidates = {0};
    qsort(placed->items, placed->count, sizeof *placed->items, by_key_then_x);
    for (size_t first = 0, end = 0; first < placed->count; first = end) {
        const struct placed *points = &placed->items[first];
        while (end < placed->count && text_equal(placed->items[end].key, points->key))
            end++;
        if (placed->items[end - 1].point.x > points->point.x)
            *LIST_APPEND(candidates) = (struct candidate){points, end - first};
    }
    return candidates;
}

/* A grid of two parameters is read along the longer one only. */
static void drop_repeats(candidate_list *candidates, size_t case_count)
{
    if (candidates->count == 0)
        return;
    bool *covered = must_calloc(case_count, sizeof *covered);
    qsort(candidates->items, candidates->count, sizeof *candidates->items, longest_first);
    size_t kept = 0;
    for (size_t i = 0; i < candidates->count; i++) {
        struct candidate candidate = candidates->items[i];
        bool adds_a_case = false;
        for (size_t p = 0; p < candidate.count; p++) {
            adds_a_case |= !covered[candidate.points[p].point.index];
            covered[candidate.points[p].point.index] = true;
        }
        if (adds_a_case)
            candidates->items[kept++] = candidate;
    }
    candidates->count = kept;
    qsort(candidates->items, kept, sizeof *candidates->items, as_they_ran);
    free(covered);
}

/* Series are drawn together when they are of one probe, along one axis and at one size. */
static json_t *sweep_for(json_t *sweeps, struct candidate candidate)
{
    const struct placed *first = candidate.points;
    const json_t *measured = first->point.measured;
    char *probe = case_probe(measured);
    json_t *heading = json_pack(
        "{s:o, s:o, s:s, s:o, s:b}", "probe", json_text(probe), "axis",
        json_text(axis_of(first->parameter)), "unit",
        first->parameter && !text_equal(get_text(first->parameter, "unit", NULL), "bytes")
            ? "count"
            : "bytes",
        "bytes", json_count(first->parameter ? get_count(measured, "bytes") : COUNT_UNKNOWN),
        "long", candidate.count >= SWEEP_LEAST_POINTS);
    free(probe);
    JSON_FOR_EACH (sweep, sweeps) {
        bool same = true;
        const char *key;
        json_t *value;
        json_object_foreach (heading, key, value)
            same = same && json_equal(value, json_object_get(sweep, key));
        if (same) {
            json_decref(heading);
            return sweep;
        }
    }
    put(heading, "question", json_text(get_text(measured, "question", NULL)));
    put(heading, "series", json_array());
    append(sweeps, heading);
    return heading;
}

static void add_series(json_t *sweeps, const json_t *result, struct candidate candidate)
{
    json_t *sweep = sweep_for(sweeps, candidate);
    struct sweep_point *points = must_calloc(candidate.count, sizeof *points);
    for (size_t i = 0; i < candidate.count; i++)
        points[i] = candidate.points[i].point;
    struct series series = {
        .points = points,
        .count = candidate.count,
        .parameter = candidate.points->parameter ? axis_of(candidate.points->parameter) : NULL,
        .unit = get_text(sweep, "unit", ""),
    };
    append(get(sweep, "series"), series_analyse(result, &series));
    free(points);
}

json_t *sweeps_of(const json_t *result)
{
    json_t *sweeps = json_array(), *cases = get(result, "cases");
    placed_list placed = {0};
    JSON_FOR_EACH (measured, cases) {
        if (!case_has_status(measured, "passed") || !(case_time(measured) > 0))
            continue;
        place(&placed, measured, measured_index, NULL);
        JSON_FOR_EACH (parameter, get(measured, "parameters"))
            if (parameter_index < MOST_AXES)
                place(&placed, measured, measured_index, parameter);
    }
    if (placed.count == 0)
        return sweeps;
    candidate_list candidates = candidates_in(&placed);
    drop_repeats(&candidates, json_array_size(cases));
    for (size_t i = 0; i < candidates.count; i++)
        add_series(sweeps, result, candidates.items[i]);
    for (size_t i = 0; i < placed.count; i++)
        free(placed.items[i].key);
    free(placed.items);
    free(candidates.items);
    return sweeps;
}
