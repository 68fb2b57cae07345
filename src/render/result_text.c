#include "render/result_text.h"

#include <stdlib.h>
#include <string.h>

#include "analyse/result/result_analysis.h"
#include "base/alloc.h"
#include "base/text.h"
#include "render/result_view.h"

#define NAMES_IN_A_SKIP 6
#define LOSSES_LISTED 10

static void render_machine(struct page *page, const json_t *result)
{
    const json_t *platform = get(result, "platform");
    int64_t device = get_count(result, "settings.device");
    const json_t *gpu = json_array_get(get(platform, "gpus"), (size_t)LARGER(device, 0));
    page_paragraph(
        page, TONE_PLAIN, "%s, driver %s, Linux %s. Memory mode: %s. HMM: %s.",
        get_text(gpu, "name", "Unknown GPU"), get_text(platform, "driver.version", "unknown"),
        get_text(platform, "kernel.release", "unknown"), get_text(platform, "mode", "unknown"),
        get_text(platform, "hmm.state", "unknown"));
    static const char *const refusals[][2] = {
        {"settings.driver_refusal", "The driver's counters were not used"},
        {"settings.cupti_refusal", "CUPTI was not used"},
        {"settings.numa.note", "Not bound to the GPU's NUMA node"},
    };
    for (size_t i = 0; i < LENGTH_OF(refusals); i++)
        if (get_text(result, refusals[i][0], NULL))
            page_item(page, 0, "%s: %s", refusals[i][1], get_text(result, refusals[i][0], ""));
}

/* Replaces `*list` with itself, a comma and `item`. */
static void add_to_list(char **list, const char *item)
{
    must_append(list, "%s%s", *list ? ", " : "", item);
}

/* Whether `text` is new to `seen`, which then holds it. */
static bool is_first(json_t *seen, const char *text)
{
    bool first = text && !json_object_get(seen, text);
    if (first)
        put(seen, text, json_true());
    return first;
}

static void render_group_heading(const struct result_view *view, const json_t *group)
{
    bool rounds = false, several = false;
    JSON_FOR_EACH (position, get(group, "cases")) {
        const json_t *measured = view_case(view, json_integer_value(position));
        rounds |= phase_rounds(case_shown_phase(measured)) > 1;
        several |= json_array_size(get(measured, "phases")) > 1;
    }
    const char *phase = several ? group_phase(view, group) : NULL;
    page_heading(view->page, "%s, %s%s%s%s", get_text(group, "probe", ""),
                 format_bytes(get_count(group, "bytes")).text, phase ? ", phase " : "",
                 phase ? phase : "", rounds ? ", for one round" : "");
}

static void render_notes(struct page *page, const json_t *sweep)
{
    JSON_FOR_EACH (series, get(sweep, "series"))
        JSON_FOR_EACH (note, get(series, "notes"))
            page_item(page, 0, "%s", json_string_value(note));
}

static void render_question(struct page *page, json_t *seen, const json_t *section)
{
    if (is_first(seen, get_text(section, "question", NULL)))
        page_caption(page, "%s", get_text(section, "question", ""));
}

static void render_sweep(const struct result_view *view, json_t *questions, const json_t *sweep)
{
    int64_t bytes = get_count(sweep, "bytes");
    if (json_is_true(get(sweep, "long"))) {
        page_heading(view->page, "%s%s%s, by %s", get_text(sweep, "probe", ""),
                     bytes < 0 ? "" : ", ", bytes < 0 ? "" : format_bytes(bytes).text,
                     get_text(sweep, "axis", ""));
        render_question(view->page, questions, sweep);
        render_sweep_tables(view, sweep);
    }
    render_notes(view->page, sweep);
}

static void render_probe(const struct result_view *view, const char *probe)
{
    json_t *questions = json_object();
    bool is_first_size = true;
    JSON_FOR_EACH (group, get(view->analysis, "groups")) {
        if (!text_equal(get_text(group, "probe", NULL), probe))
            continue;
        render_group_heading(view, group);
        render_question(view->page, questions, group);
        render_group_table(view, group);
        if (is_first_size || latencies_have_a_tail(view, get(group, "cases")))
            render_latencies(view, get(group, "cases"));
        render_metrics(view, get(group, "cases"));
        is_first_size = false;
    }
    for (int is_long = 0; is_long <= 1; is_long++)
        JSON_FOR_EACH (sweep, get(view->analysis, "sweeps"))
            if (text_equal(get_text(sweep, "probe", NULL), probe) &&
                json_is_true(get(sweep, "long")) == is_long)
                render_sweep(view, questions, sweep);
    json_decref(questions);
}

static void render_probes(const struct result_view *view)
{
    json_t *seen = json_object();
    JSON_FOR_EACH (measured, get(view->result, "cases")) {
        char *probe = case_probe(measured);
        if (is_first(seen, probe))
            render_probe(view, probe);
        free(probe);
    }
    json_decref(seen);
}

static void render_every_phase(const struct result_view *view)
{
    JSON_FOR_EACH (measured, get(view->result, "cases")) {
        if (!case_shown_phase(measured))
            continue;
        json_t *position = json_pack("[I]", (json_int_t)measured_index);
        page_heading(view->page, "%s%s",
                     get_text(view_figures(view, (int64_t)measured_index), "label", ""),
                     case_has_status(measured, "failed") ? " (failed)" : "");
        render_phase_table(view, measured);
        render_latencies(view, position);
        render_metrics(view, position);
        json_decref(position);
    }
}

static void render_losses(const struct result_view *view)
{
    size_t count = 0;
    JSON_FOR_EACH (measured, get(view->result, "cases"))
        JSON_FOR_EACH (phase, get(measured, "phases")) {
            if (!json_is_false(get(phase, "complete")))
                continue;
            if (count == 0)
                page_heading(view->page,
                             "Incomplete: events were lost, and counts marked * are too low");
            if (count++ < LOSSES_LISTED)
                page_item(
                    view->page, 0, "%s, %s: %s%s",
                    get_text(view_figures(view, (int64_t)measured_index), "label", ""),
                    get_text(phase, "name", ""), get_text(phase, "loss", "no detail was recorded"),
                    count_is_partial(phase, COUNT_H2D_BYTES) ? ""
                                                             : " (the totals are still exact)");
        }
    if (count > LOSSES_LISTED)
        page_item(view->page, 0, "and %zu more phases", count - LOSSES_LISTED);
}

static void render_skip(const struct result_view *view, const json_t *skip)
{
    json_t *seen = json_object();
    char *names = NULL;
    JSON_FOR_EACH (position, get(skip, "cases")) {
        const char *name = case_name(view_case(view, json_integer_value(position)));
        if (is_first(seen, name) && json_object_size(seen) <= NAMES_IN_A_SKIP)
            add_to_list(&names, name);
    }
    size_t count = json_array_size(get(skip, "cases"));
    page_item(view->page, 0, "%zu %s: %s", count, count == 1 ? "case" : "cases",
              get_text(skip, "reason", ""));
    page_item(view->page, 1, "%s%s", names ? names : "",
              json_object_size(seen) > NAMES_IN_A_SKIP ? ", ..." : "");
    free(names);
    json_decref(seen);
}

static void render_skips_and_failures(const struct result_view *view)
{
    if (get_count(view->analysis, "tally.skipped") > 0)
        page_heading(view->page, "Skipped");
    JSON_FOR_EACH (skip, get(view->analysis, "skips"))
        render_skip(view, skip);
    if (get_count(view->analysis, "tally.failed") > 0)
        page_heading(view->page, "Failed");
    JSON_FOR_EACH (measured, get(view->result, "cases"))
        if (case_has_status(measured, "failed"))
            page_item(view->page, 0, "%s: %s",
                      get_text(view_figures(view, (int64_t)measured_index), "label", ""),
                      get_text(measured, "reason", "no cause was recorded"));
}

static void render_ending(const struct result_view *view)
{
    const json_t *tally = get(view->analysis, "tally"),
                 *sentences = get(view->analysis, "conclusions");
    bool interrupted = json_is_true(get(view->result, "interrupted"));
    page_paragraph(
        view->page, get_count(tally, "failed") > 0 ? TONE_BAD : TONE_PLAIN,
        "%s passed, %s failed, %s skipped.%s", format_count(get_count(tally, "passed")).text,
        format_count(get_count(tally, "failed")).text,
        format_count(get_count(tally, "skipped")).text,
        interrupted ? " The run was interrupted: these are the cases that had finished." : "");
    const char *second = json_string_value(json_array_get(sentences, 1));
    page_paragraph(view->page, TONE_STRONG, "%s%s%s",
                   json_string_value(json_array_get(sentences, 0)), second ? " " : "",
                   second ? second : "");
}

static void render_around(struct page *page, const json_t *result,
                          void (*render_cases)(const struct result_view *))
{
    json_t *analysis = result_analyse(result);
    struct result_view view = {page, result, analysis};
    render_machine(page, result);
    render_cases(&view);
    if (json_is_object(get(result, "soak")))
        render_soak(page, result);
    render_losses(&view);
    render_skips_and_failures(&view);
    render_ending(&view);
    json_decref(analysis);
}

void render_result_text(struct page *page, const json_t *result)
{
    render_around(page, result, render_probes);
}

void render_result_phases(struct page *page, const json_t *result)
{
    render_around(page, result, render_every_phase);
}
