#include "render/trace_text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/format.h"
#include "base/text.h"

#define ROWS_SHOWN 8
#define FINDINGS_SHOWN 5
#define KEPT_HEAD 12
#define KEPT_TAIL 30

#define BYTES(object, key) format_bytes(get_count(object, key)).text
#define COUNT(object, key) format_count(get_count(object, key)).text
#define TIME(object, key) format_time(get_number(object, key)).text

static void render_title(struct page *page, const json_t *summary)
{
    char *line = must_strdup("");
    JSON_FOR_EACH (word, get(summary, "command")) {
        must_append(&line, " %.200s", json_is_string(word) ? json_string_value(word) : "");
        if (strlen(line) > 200)
            break;
    }
    page_heading(page, "Trace of%s", *line ? line : " a program");
    free(line);
    int64_t signal = get_count(summary, "exit_signal"), status = get_count(summary, "exit_status");
    char *ending = signal > 0    ? must_format("and died of signal %d", (int)(signal & 0xff))
                   : status >= 0 ? must_format("and exited with status %d", (int)(status & 0xff))
                                 : must_strdup("until the trace ends");
    const char *gpu = get_text(summary, "gpu", NULL);
    if (gpu)
        page_paragraph(page, TONE_PLAIN, "It ran for %s %s, on %s in memory mode %s.",
                       TIME(summary, "duration_ns"), ending, gpu,
                       get_text(summary, "memory_mode", "unknown"));
    else
        page_paragraph(page, TONE_PLAIN, "It ran for %s %s.", TIME(summary, "duration_ns"), ending);
    free(ending);
}

static void render_warnings(struct page *page, const json_t *summary)
{
    if (json_is_true(get(summary, "cut_short")))
        page_paragraph(page, TONE_WARNING,
                       "The trace is cut short: a process, or umscope, did not end normally. Every "
                       "figure is a lower bound.");
    else if (json_is_false(get(summary, "totals.complete")))
        page_paragraph(page, TONE_WARNING, "Events were lost (%s).%s",
                       get_text(summary, "totals.loss", "how many is not known"),
                       json_is_true(get(summary, "totals.totals_exact"))
                           ? " The totals are still exact."
                           : "");
    JSON_FOR_EACH (note, get(summary, "notes"))
        if (json_is_string(note))
            page_paragraph(page, TONE_WARNING, "%s", json_string_value(note));
    const json_t *what_if = get(summary, "what_if");
    if (json_is_object(what_if))
        page_paragraph(page, TONE_STRONG,
                       "What if %s: %s calls were injected. %s failed, %s were over the memory "
                       "budget and %s fell within a stream capture.",
                       get_text(what_if, "policy", "?"), COUNT(what_if, "calls"),
                       COUNT(what_if, "failed"), COUNT(what_if, "over_budget"),
                       COUNT(what_if, "capturing"));
}

static void render_totals(struct page *page, const json_t *summary)
{
    const json_t *totals = get(summary, "totals");
    if (get_count(totals, "h2d_bytes") < 0) {
        page_paragraph(page, TONE_WARNING, "The trace holds no totals.");
        return;
    }
    bool coalesced = get_count(totals, "gpu_faults") >= 0;
    struct table *table =
        table_new(page, (const char *const[]){">To GPU", ">To CPU", ">CPU faults",
                                              coalesced ? ">GPU faults" : ">GPU fault groups",
                                              ">Kernel time", "Counted by", NULL});
    table_cellf(table, TONE_STRONG, "%s", BYTES(totals, "h2d_bytes"));
    table_cellf(table, TONE_STRONG, "%s", BYTES(totals, "d2h_bytes"));
    table_cell(table, COUNT(totals, "cpu_faults"));
    table_cell(table, COUNT(totals, coalesced ? "gpu_faults" : "gpu_fault_groups"));
    table_cell(table, TIME(summary, "kernel_time_ns"));
    table_cell(table, coalesced ? "the driver's counters" : "CUPTI, unchecked");
    table_finish(table);
}

static void render_allocators(struct page *page, const json_t *summary)
{
    struct table *table = table_new(
        page, (const char *const[]){"Allocator", ">Allocations", ">In all", ">At most", NULL});
    JSON_FOR_EACH (allocator, get(summary, "allocators")) {
        table_cell(table, get_text(allocator, "name", ""));
        table_cell(table, COUNT(allocator, "count"));
        table_cell(table, BYTES(allocator, "bytes"));
        table_cell(table, BYTES(allocator, "peak_bytes"));
    }
    table_finish(table);
}

static bool is_continuation(char byte)
{
    return (byte & 0xc0) == 0x80;
}

/* A long name loses its middle, between two characters: its end holds the file and line. */
static void name_cell(struct table *table, const char *lead, const char *name)
{
    size_t length = strlen(name), head = KEPT_HEAD;
    if (length <= KEPT_HEAD + strlen("...") + KEPT_TAIL) {
        table_cellf(table, TONE_PLAIN, "%s%s", lead, name);
        return;
    }
    const char *tail = name + length - KEPT_TAIL;
    while (head > 0 && is_continuation(name[head]))
        head--;
    while (is_continuation(*tail))
        tail++;
    table_cellf(table, TONE_PLAIN, "%s%.*s...%s", lead, (int)head, name, tail);
}

static void bytes_cell(struct table *table, const json_t *summary, const json_t *row,
                       const char *key)
{
    bool estimate = json_is_true(get(summary, "bytes_estimated")) && get_count(row, key) > 0;
    table_cellf(table, TONE_PLAIN, "%s%s", estimate ? "~" : "", BYTES(row, key));
}

static void traffic_cells(struct table *table, const json_t *summary, const json_t *row)
{
    bytes_cell(table, summary, row, "h2d_bytes");
    bytes_cell(table, summary, row, "d2h_bytes");
    table_cell(table, TIME(row, "fault_time_ns"));
}

#define TRAFFIC_HEADINGS ">To GPU", ">To CPU", ">In faults"

static void say_rest(struct page *page, const json_t *rows, size_t shown, const char *things)
{
    if (json_array_size(rows) > shown)
        page_paragraph(page, TONE_PLAIN, "%s more %s are in the JSON summary.",
                       format_count((int64_t)(json_array_size(rows) - shown)).text, things);
}

static void render_allocations(struct page *page, const json_t *summary)
{
    bool by_site = json_array_size(get(summary, "allocations")) > ROWS_SHOWN;
    const json_t *rows = get(summary, by_site ? "allocation_sites" : "allocations");
    struct table *table = table_new(
        page, (const char *const[]){by_site ? "Allocations from" : "Allocation", ">Size",
                                    by_site ? ">Count" : ">Lived", TRAFFIC_HEADINGS, NULL});
    for (size_t i = 0; i < SMALLER(json_array_size(rows), ROWS_SHOWN); i++) {
        const json_t *row = json_array_get(rows, i);
        char *id = must_format("#%jd ", (intmax_t)get_count(row, "allocation"));
        double end = get_number(row, "end_ns");
        name_cell(table, by_site ? id : "", get_text(row, by_site ? "site" : "name", "(unknown)"));
        table_cell(table, BYTES(row, "bytes"));
        table_cell(table, by_site      ? COUNT(row, "count")
                          : isnan(end) ? "to the end"
                                       : format_time(end - get_number(row, "begin_ns")).text);
        traffic_cells(table, summary, row);
        free(id);
    }
    table_cell(table, "unattributed");
    table_cell(table, "");
    table_cell(table, "");
    traffic_cells(table, summary, get(summary, "unattributed"));
    table_finish(table);
    say_rest(page, rows, ROWS_SHOWN, "call stacks");
}

static void render_activities(struct page *page, const json_t *summary, const json_t *rows,
                              const char *heading, const char *count_key, const char *things)
{
    struct table *table =
        table_new(page, (const char *const[]){heading, ">Runs", ">Time", TRAFFIC_HEADINGS, NULL});
    for (size_t i = 0; i < SMALLER(json_array_size(rows), ROWS_SHOWN); i++) {
        const json_t *row = json_array_get(rows, i);
        name_cell(table, "", get_text(row, "short_name", get_text(row, "name", "")));
        table_cell(table, COUNT(row, count_key));
        table_cell(table, TIME(row, "time_ns"));
        traffic_cells(table, summary, row);
    }
    table_finish(table);
    say_rest(page, rows, ROWS_SHOWN, things);
}

static void render_cpu_fault_sites(struct page *page, const json_t *summary)
{
    const json_t *rows = get(summary, "cpu_fault_sites");
    struct table *table = table_new(
        page, (const char *const[]){"CPU faults in", ">Faults", ">To CPU", ">In faults", NULL});
    for (size_t i = 0; i < SMALLER(json_array_size(rows), ROWS_SHOWN); i++) {
        const json_t *row = json_array_get(rows, i);
        name_cell(table, "", get_text(row, "name", ""));
        table_cell(table, COUNT(row, "cpu_faults"));
        bytes_cell(table, summary, row, "d2h_bytes");
        table_cell(table, TIME(row, "fault_time_ns"));
    }
    table_finish(table);
    say_rest(page, rows, ROWS_SHOWN, "places");
}

static void render_finding(struct page *page, const json_t *finding, size_t rank)
{
    int64_t others = get_count(finding, "allocation_count") - 1;
    char *also = others > 0 ? must_format(" and %s more from there", format_count(others).text)
                            : must_strdup("");
    page_heading(page, "Finding %zu, about %s: %s", rank, TIME(finding, "estimated_time_ns"),
                 get_text(finding, "title", ""));
    page_item(page, 0, "Allocation %s%s", get_text(finding, "allocation_name", ""), also);
    page_item(page, 0, "%s", get_text(finding, "evidence", ""));
    page_item(page, 0, "%s", get_text(finding, "advice", ""));
    if (get_text(finding, "policy", NULL))
        page_item(page, 0, "Try it with no rebuild: --what-if %s --allocation %jd",
                  get_text(finding, "policy", ""), (intmax_t)get_count(finding, "allocation"));
    page_code(page, get_text(finding, "code", ""));
    free(also);
}

static void render_findings(struct page *page, const json_t *summary)
{
    const json_t *findings = get(summary, "findings");
    if (json_array_size(findings) == 0) {
        bool whole = !json_is_false(get(summary, "totals.complete"));
        page_paragraph(page, whole ? TONE_GOOD : TONE_PLAIN, "No findings%s.",
                       whole ? "" : " in what was recorded");
    }
    for (size_t i = 0; i < SMALLER(json_array_size(findings), FINDINGS_SHOWN); i++)
        render_finding(page, json_array_get(findings, i), i + 1);
    say_rest(page, findings, FINDINGS_SHOWN, "findings");
}

static double estimate_error(const json_t *summary)
{
    double in = get_number(summary, "totals.h2d_bytes"),
           out = get_number(summary, "totals.d2h_bytes");
    double off = fabs(get_number(summary, "estimate.h2d_bytes") - in) +
                 fabs(get_number(summary, "estimate.d2h_bytes") - out);
    return off == 0 ? 0 : off / fmax(in + out, 1);
}

static void render_estimates(struct page *page, double error)
{
    char check[64] = "there are no totals to check them against";
    if (isfinite(error))
        snprintf(check, sizeof check, "here their sum was %.2f%% off the totals", 100 * error);
    page_paragraph(
        page, TONE_PLAIN,
        "Level faults adds about 5 to 15%% to on-demand migration, and 2 us to a launch. "
        "Bytes marked ~ are estimated from faults and calls; %s. Level full records each "
        "migration.",
        check);
}

static void render_level(struct page *page, const json_t *summary)
{
    const char *level = get_text(summary, "level", "");
    if (text_equal(level, "counts"))
        page_paragraph(
            page, TONE_PLAIN,
            "Level counts gives totals only. It adds 5 to 13%% to on-demand migration, and next to "
            "nothing to a launch. Level faults adds allocations, kernels and findings.");
    else if (json_is_true(get(summary, "bytes_estimated")))
        render_estimates(page, estimate_error(summary));
    else
        page_paragraph(page, TONE_PLAIN,
                       "Level full records each migration, which can double the time of "
                       "on-demand migration. Take times from level faults.");
}

void render_trace_text(struct page *page, const json_t *summary)
{
    render_title(page, summary);
    render_warnings(page, summary);
    if (!get_text(summary, "level", NULL)) {
        bool started = json_array_size(get(summary, "processes")) > 0;
        page_paragraph(page, TONE_STRONG, "Nothing was counted: %s.",
                       started
                           ? "no CUDA context was observed"
                           : "the program never started CUDA, or cleared its environment first");
        return;
    }
    render_totals(page, summary);
    bool unified = json_array_size(get(summary, "allocations")) > 0 ||
                   get_count(summary, "totals.cpu_faults") > 0 ||
                   get_count(summary, "totals.gpu_faults") > 0;
    if (!unified)
        page_paragraph(page, TONE_STRONG, "The program used no managed memory.");
    render_allocators(page, summary);
    if (!unified)
        return;
    if (!text_equal(get_text(summary, "level", NULL), "counts")) {
        render_allocations(page, summary);
        render_activities(page, summary, get(summary, "kernels"), "Kernel", "launches", "kernels");
        render_activities(page, summary, get(summary, "ranges"), "NVTX range", "count", "ranges");
        render_cpu_fault_sites(page, summary);
        render_findings(page, summary);
    }
    render_level(page, summary);
}
