#include "analyse/result/sweep_series.h"

#include <math.h>
#include <stdlib.h>

#include "analyse/result/case_figures.h"
#include "analyse/result/sweep.h"
#include "base/alloc.h"
#include "base/stats.h"
#include "base/text.h"

/* How far a point may lie from the fitted line before the machine is said to disagree. */
#define FIT_TOLERANCE 0.25
/* Among the many points of a sweep, some lead by less than this through chance alone. */
#define CLEAR_LEAD 1.1

/* "4 MiB" or "chunks=8" */
static struct figure where(const struct series *series, int64_t x)
{
    struct figure place, value = format_in_unit((double)x, series->unit);
    if (!series->parameter)
        return value;
    snprintf(place.text, sizeof place.text, "%.20s=%.18s", series->parameter, value.text);
    return place;
}

static void add_note(json_t *json, json_t *sentence)
{
    append(get(json, "notes"), sentence);
}

struct standing {
    int64_t x;
    double speedup;
};

/* The speed-up is taken to be a straight line between the two points, on logarithmic axes. */
static void add_crossover(json_t *json, const struct series *series, const json_t *baseline,
                          struct standing from, struct standing to)
{
    double part = log(from.speedup) / (log(from.speedup) - log(to.speedup));
    double lowest = fmax((double)from.x, 1), x = lowest * pow((double)to.x / lowest, part);
    append(get(json, "crossovers"),
           json_pack("{s:s, s:I, s:I, s:o, s:b}", "baseline", case_name(baseline), "from",
                     (json_int_t)from.x, "to", (json_int_t)to.x, "x", json_measure(x), "overtakes",
                     to.speedup > 1));
    add_note(json, json_textf("%s %s %s between %s and %s.", get_text(json, "label", ""),
                              to.speedup > 1 ? "overtakes" : "falls behind",
                              name_within_probe(case_name(baseline)), where(series, from.x).text,
                              where(series, to.x).text));
}

/* A point within noise of the baseline is on neither side of it. */
static void find_crossovers(json_t *json, const json_t *result, const struct series *series)
{
    struct standing last = {0, NAN};
    for (size_t i = 0; i < series->count; i++) {
        const json_t *measured = series->points[i].measured;
        const json_t *baseline = case_baseline(result, measured);
        struct standing now = {series->points[i].x, case_speedup(measured, baseline)};
        if (!(fabs(log(now.speedup)) > log(fmax(case_noise(measured, baseline), CLEAR_LEAD))))
            continue;
        if (!isnan(last.speedup) && (last.speedup > 1) != (now.speedup > 1))
            add_crossover(json, series, baseline, last, now);
        last = now;
    }
}

/* Against the baseline where there is one, since a parameter may change the amount of work. */
static void find_best(json_t *json, const json_t *result, const struct series *series)
{
    const struct sweep_point *fastest = series->points, *slowest = fastest, *most_ahead = NULL;
    double most = 0;
    for (const struct sweep_point *at = fastest; at < series->points + series->count; at++) {
        fastest = case_time(at->measured) < case_time(fastest->measured) ? at : fastest;
        slowest = case_time(at->measured) > case_time(slowest->measured) ? at : slowest;
        const json_t *baseline = case_baseline(result, at->measured);
        double speedup = baseline == at->measured ? NAN : case_speedup(at->measured, baseline);
        if (speedup > most) {
            most = speedup;
            most_ahead = at;
        }
    }
    const char *label = get_text(json, "label", "");
    double range = case_speedup(fastest->measured, slowest->measured);
    const struct sweep_point *best = most_ahead ? most_ahead : fastest;
    struct figure time = format_time(case_time(best->measured));
    if (!most_ahead && range <= case_noise(fastest->measured, slowest->measured)) {
        add_note(json, json_textf("%s takes %s, within noise, whatever its %s.", label, time.text,
                                  series->parameter));
        return;
    }
    put(json, "best", json_integer(best->x));
    if (most_ahead)
        add_note(json, json_textf("%s does best at %s: %s, %s the speed of %s.", label,
                                  where(series, best->x).text, time.text, format_ratio(most).text,
                                  name_within_probe(get_text(best->measured, "baseline", ""))));
    else
        add_note(json, json_textf("%s is fastest at %s (%s), and takes %s as long at %s.", label,
                                  where(series, best->x).text, time.text, format_ratio(range).text,
                                  where(series, slowest->x).text));
}

/* Weights of 1/t^2 minimise the relative error, so that the largest sizes do not decide alone. */
static struct line fit_transfer(const struct series *series)
{
    double *sizes = must_calloc(3 * series->count, sizeof *sizes);
    double *times = sizes + series->count, *weights = times + series->count;
    for (size_t i = 0; i < series->count; i++) {
        sizes[i] = (double)series->points[i].x;
        times[i] = case_time(series->points[i].measured);
        weights[i] = 1 / (times[i] * times[i]);
    }
    struct line line = stats_fit_line(sizes, times, weights, series->count);
    free(sizes);
    return line;
}

static void add_fit(json_t *json, const struct series *series)
{
    const char *label = get_text(json, "label", "");
    struct line line = fit_transfer(series);
    if (!(line.slope > 0 && line.intercept >= 0)) {
        add_note(json, json_textf("%s does not follow t = latency + size/bandwidth.", label));
        return;
    }
    double worst = 0;
    int64_t worst_x = 0;
    JSON_FOR_EACH (point, get(json, "points")) {
        const struct sweep_point *at = &series->points[point_index];
        double predicted = line.intercept + line.slope * (double)at->x;
        double error = case_time(at->measured) / predicted - 1;
        put(point, "predicted_ns", json_measure(predicted));
        if (fabs(error) >= fabs(worst)) {
            worst = error;
            worst_x = at->x;
        }
    }
    bool agrees = fabs(worst) <= FIT_TOLERANCE;
    put(json, "fit",
        json_pack("{s:o, s:o, s:o, s:b}", "latency_ns", json_measure(line.intercept),
                  "gigabytes_per_second", json_measure(1 / line.slope), "worst_error",
                  json_measure(worst), "agrees", agrees));
    char *verdict = agrees ? must_format(", within %.0f%%", ceil(100 * fabs(worst)))
                           : must_format("; the machine disagrees: %s takes %s that",
                                         where(series, worst_x).text, format_ratio(1 + worst).text);
    add_note(json,
             json_textf("%s: t = %s + size / %s GB/s%s.", label, format_time(line.intercept).text,
                        format_number(1 / line.slope).text, verdict));
    free(verdict);
}

json_t *series_analyse(const json_t *result, const struct series *series)
{
    const json_t *first = series->points[0].measured;
    char *label = case_short_label(first, series->parameter);
    json_t *json =
        json_pack("{s:s, s:o, s:[], s:[], s:n, s:n, s:[]}", "name", case_name(first), "label",
                  json_text(label), "points", "crossovers", "best", "fit", "notes");
    free(label);
    for (size_t i = 0; i < series->count; i++)
        append(get(json, "points"), json_pack("{s:I, s:I}", "x", (json_int_t)series->points[i].x,
                                              "case", (json_int_t)series->points[i].index));
    if (series->parameter && series->count > 2)
        find_best(json, result, series);
    else if (!series->parameter && text_starts_with(case_name(first), "copy/") &&
             series->count >= SWEEP_LEAST_POINTS)
        add_fit(json, series);
    find_crossovers(json, result, series);
    return json;
}
