#include <math.h>

#include "base/text.h"
#include "render/result_view.h"

#define NOTABLE_DRIFT 0.1

static void render_soaked_cases(struct page *page, const json_t *soak)
{
    static const char *const points[] = {"p50_ns", "p95_ns", "p99_ns"};
    struct table *table = table_new(page, (const char *[]){"case", ">size", ">samples", ">p50",
                                                           ">p95", ">p99", ">drift", NULL});
    JSON_FOR_EACH (soaked, get(soak, "cases")) {
        const json_t *samples = get(soaked, "samples");
        double drift = get_number(soaked, "drift");
        table_cell(table, case_name(soaked));
        table_cell(table, format_bytes(get_count(soaked, "bytes")).text);
        table_cell(table, format_count(json_is_array(samples) ? (int64_t)json_array_size(samples)
                                                              : get_count(soaked, "samples"))
                              .text);
        for (size_t i = 0; i < LENGTH_OF(points); i++)
            table_cell(table, format_time(get_number(soaked, points[i])).text);
        if (isnan(drift))
            table_cell(table, FIGURE_UNKNOWN);
        else
            table_cellf(table, fabs(drift) > NOTABLE_DRIFT ? TONE_WARNING : TONE_PLAIN, "%+.1f%%",
                        100 * drift);
    }
    table_finish(table);
}

/* Returns whether any grew. */
static bool render_resources(struct page *page, const json_t *resources)
{
    bool any_grew = false;
    static const char *const rows[][3] = {{"rss_bytes", "host memory", "bytes"},
                                          {"gpu_bytes", "GPU memory", "bytes"},
                                          {"descriptors", "descriptors", "count"}};
    static const char *const moments[] = {"first", "last", "peak"};
    struct table *table =
        table_new(page, (const char *[]){"resource", ">first", ">last", ">peak", "trend", NULL});
    for (size_t row = 0; row < LENGTH_OF(rows); row++) {
        const json_t *resource = get(resources, rows[row][0]), *grew = get(resource, "grew");
        any_grew |= json_is_true(grew);
        table_cell(table, rows[row][1]);
        for (size_t i = 0; i < LENGTH_OF(moments); i++)
            table_cell(table, format_in_unit(get_number(resource, moments[i]), rows[row][2]).text);
        table_cellf(table, json_is_true(grew) ? TONE_BAD : TONE_PLAIN, "%s",
                    !json_is_boolean(grew) ? FIGURE_UNKNOWN
                    : json_is_true(grew)   ? "grew"
                                           : "flat");
    }
    table_finish(table);
    return any_grew;
}

/* A soak turns to CUPTI only when it cannot have the driver's counters. */
static bool soaked_with_cupti(const json_t *settings)
{
    const char *source = get_text(settings, "source", "");
    bool fell_back = text_equal(source, "auto") && json_is_string(get(settings, "driver_refusal"));
    return (fell_back || text_equal(source, "cupti")) &&
           !json_is_string(get(settings, "cupti_refusal"));
}

void render_soak(struct page *page, const json_t *result)
{
    const json_t *soak = get(result, "soak");
    int64_t mismatches = get_count(soak, "mismatches");
    page_heading(page, "Soak");
    page_paragraph(page, mismatches > 0 ? TONE_BAD : TONE_PLAIN,
                   "Rounds: %s in %s. Failed passes: %s. Drift is the last third's median "
                   "against the first third's.",
                   format_count(get_count(soak, "rounds")).text,
                   format_time(get_number(soak, "duration_ns")).text,
                   format_count(mismatches).text);
    render_soaked_cases(page, soak);
    bool grew = render_resources(page, get(soak, "resources"));
    if (grew || mismatches > 0)
        page_paragraph(page, TONE_BAD, "The soak FAILED: %s%s%s.",
                       mismatches > 0 ? "a pass failed" : "",
                       grew && mismatches > 0 ? ", and " : "", grew ? "a resource grew" : "");
    if (json_is_true(get(soak, "resources.rss_bytes.grew")) &&
        soaked_with_cupti(get(result, "settings")))
        page_paragraph(page, TONE_PLAIN,
                       "CUPTI keeps about 100 bytes of host memory for each GPU fault it records, "
                       "which may be all of that growth.");
}
