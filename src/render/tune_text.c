#include "render/tune_text.h"

#include "base/format.h"
#include "base/text.h"

#define TARGETS_SHOWN 6

static const struct {
    const char *key, *words;
    enum tone tone;
} verdicts[] = {
    {"helps", "helps", TONE_GOOD},
    {"helps_gpu_step", "helps the GPU step", TONE_GOOD},
    {"no_change", "within noise", TONE_PLAIN},
    {"not_applied", "never applied", TONE_WARNING},
    {"hurts", "slower", TONE_WARNING},
    {"changes_output", "changes the output", TONE_BAD},
    {"failed", "fails", TONE_BAD},
};

static void measure_cells(struct table *table, const json_t *measure)
{
    const char *change = get_text(measure, "change", NULL);
    table_cell(table, format_time(get_number(measure, "median_ns")).text);
    if (!change)
        table_cell(table, "");
    else if (text_equal(change, "same"))
        table_cellf(table, TONE_PLAIN, "within %s",
                    format_time(get_number(measure, "noise_ns")).text);
    else
        table_cellf(table, text_equal(change, "faster") ? TONE_GOOD : TONE_WARNING, "%s",
                    format_ratio(get_number(measure, "speedup")).text);
}

static void trial_row(struct table *table, const json_t *trial)
{
    table_cell(table, get_text(trial, "name", ""));
    table_cell(table, format_time(get_number(trial, "program.median_ns")).text);
    measure_cells(table, get(trial, "work"));
    measure_cells(table, get(trial, "gpu_step"));
    table_cell(table, format_time(get_number(trial, "kernels.median_ns")).text);
    for (size_t i = 0; i < LENGTH_OF(verdicts); i++) {
        if (text_equal(get_text(trial, "verdict", NULL), verdicts[i].key)) {
            table_cellf(table, verdicts[i].tone, "%s", verdicts[i].words);
            return;
        }
    }
    table_cell(table, "");
}

static void render_ranking(struct page *page, const json_t *tuning)
{
    struct table *table = table_new(
        page, (const char *const[]){"Policy", ">Program", ">Work", ">Speed-up", ">GPU step",
                                    ">Speed-up", ">Kernels", "Verdict", NULL});
    trial_row(table, get(tuning, "baseline"));
    JSON_FOR_EACH (trial, get(tuning, "policies"))
        trial_row(table, trial);
    table_finish(table);
    page_paragraph(
        page, TONE_PLAIN,
        "Medians of %s interleaved rounds. Work is the program from its first CUDA context to "
        "its exit. The GPU step runs from each launch to its kernel's end, injected calls "
        "included. A speed-up is given only where the runs do not overlap; otherwise the noise "
        "bound is.",
        format_count(get_count(tuning, "rounds")).text);
    JSON_FOR_EACH (trial, get(tuning, "policies")) {
        const char *name = get_text(trial, "name", "");
        if (get_text(trial, "failure", NULL))
            page_item(page, 0, "With %s, %s.", name, get_text(trial, "failure", ""));
        if (get_count(trial, "calls_refused") > 0)
            page_item(page, 0, "With %s, %s calls failed or were over the memory budget.", name,
                      format_count(get_count(trial, "calls_refused")).text);
    }
}

static void render_target(struct page *page, const json_t *target, bool prefetches)
{
    bool every_time = get_count(target, "faulting_launches") >= get_count(target, "launches");
    page_item(page, 0,
              "For allocation %s, before %s of %.200s%s:", get_text(target, "allocation_name", ""),
              prefetches ? "each launch" : "the first launch", get_text(target, "kernel", ""),
              prefetches && !every_time ? " that follows the CPU's use of it" : "");
    page_code(page, get_text(target, "code", ""));
}

static void render_best(struct page *page, const json_t *tuning, const json_t *best)
{
    const json_t *targets = get(tuning, "targets"), *same = get(best, "same_output");
    const char *name = get_text(best, "name", "");
    bool whole = text_equal(get_text(best, "verdict", NULL), "helps");
    page_heading(page, "Best: %s, which makes %s %s as fast", name,
                 whole ? "the program's work" : "the GPU step",
                 format_ratio(get_number(best, whole ? "work.speedup" : "gpu_step.speedup")).text);
    page_paragraph(page, TONE_PLAIN, "%s%s", whole ? "" : "The work as a whole is within noise. ",
                   json_is_true(same)
                       ? "Its output was the same in every run."
                       : "Its output varies from run to run, so it was not compared.");
    for (size_t i = 0; i < SMALLER(json_array_size(targets), TARGETS_SHOWN); i++)
        render_target(page, json_array_get(targets, i), text_equal(name, "prefetch"));
    if (json_array_size(targets) > TARGETS_SHOWN)
        page_paragraph(page, TONE_PLAIN, "The JSON has %s more places.",
                       format_count((int64_t)json_array_size(targets) - TARGETS_SHOWN).text);
}

void render_tune_text(struct page *page, const json_t *tuning)
{
    if (json_array_size(get(tuning, "targets")) == 0) {
        page_paragraph(page, TONE_STRONG,
                       "No policy can help: no kernel faulted on a managed allocation%s.",
                       get_count(tuning, "allocation") > 0 ? " of that number" : "");
        return;
    }
    render_ranking(page, tuning);
    const json_t *best = find_named(get(tuning, "policies"), get_text(tuning, "best", NULL));
    if (best)
        render_best(page, tuning, best);
    else
        page_paragraph(page, TONE_STRONG, "No policy helps beyond noise.");
}
