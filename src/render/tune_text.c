#include "render/tune_text.h"

#include <math.h>
#include <stdlib.h>

#include "common/base/format.h"
#include "common/host/stats.h"
#include "render/boost_text.h"

#define TARGETS_IN_TEXT 6
#define UNTRIED_IN_TEXT 4

static const struct {
    const char *words;
    enum tone tone;
} standings[STANDING_END + 1] = {
    [STANDING_HELPS] = {"helps", TONE_GOOD},
    [STANDING_HELPS_GPU_STEP] = {"helps the GPU step", TONE_GOOD},
    [STANDING_NO_CHANGE] = {"within noise", TONE_PLAIN},
    [STANDING_UNPROVEN] = {"too few runs to say", TONE_PLAIN},
    [STANDING_NOT_APPLIED] = {"never applied", TONE_WARNING},
    [STANDING_HURTS] = {"slower", TONE_WARNING},
    [STANDING_CHANGES_OUTPUT] = {"changes the output", TONE_BAD},
    [STANDING_FAILED] = {"fails", TONE_BAD},
    [STANDING_END] = {"", TONE_PLAIN},
};

static void difference_cell(struct table *table, const struct timing *timing)
{
    if (timing->change == DIFFERENCE_END)
        table_cell(table, "");
    else if (timing->change == DIFFERENCE_SAME)
        table_cellf(table, TONE_PLAIN, "within %s", format_time(timing->noise_ns).text);
    else
        table_cellf(table, timing->change == DIFFERENCE_FASTER ? TONE_GOOD : TONE_WARNING, "%s",
                    format_ratio(timing->speedup).text);
}

static const struct timing *deciding_timing(const struct tune_ranking *ranking,
                                            const struct trial *trial)
{
    return &trial->timings[ranking->range ? MEASURE_RANGE : MEASURE_WORK];
}

static bool has_kernel_times(const struct tune_ranking *ranking)
{
    return ranking->baseline->kernels.samples.count > 0;
}

static void trial_row(struct table *table, const struct tune_ranking *ranking,
                      const struct trial *trial)
{
    const struct timing *timing = deciding_timing(ranking, trial);
    table_cell(table, trial->name);
    table_count(table, (int64_t)timing->samples.count);
    table_time(table, trial->timings[MEASURE_PROGRAM].median_ns);
    table_time(table, timing->median_ns);
    cell_bar(table, stats_quantile(timing->samples.items, timing->samples.count, 0),
             stats_quantile(timing->samples.items, timing->samples.count, 1));
    difference_cell(table, timing);
    table_cellf(table, standings[trial->verdict].tone, "%s", standings[trial->verdict].words);
    if (!has_kernel_times(ranking))
        return;
    table_time(table, trial->gpu_step.median_ns);
    table_time(table, trial->kernels.median_ns);
}

static void render_trials(struct page *page, const struct tune_ranking *ranking)
{
    struct table *table = table_new(
        page,
        (const char *const[]){"Candidate", ">Runs", ">Program",
                              ranking->range ? ">In the range" : ">Work", ">Speed-up", "Verdict",
                              has_kernel_times(ranking) ? ">GPU step" : NULL, ">Kernels", NULL});
    trial_row(table, ranking, ranking->baseline);
    LIST_FOR_EACH (trial, ranking->policies)
        trial_row(table, ranking, trial);
    table_finish(table);
    page_paragraph(
        page, TONE_PLAIN,
        "Times are medians of interleaved runs, and losers were dropped early. %s%s A speed-up is "
        "given only from three runs or more, and where the runs do not overlap.",
        ranking->range ? "Candidates are ranked by the time during which the NVTX range was open."
                       : "Work is the program from its first CUDA context to its exit.",
        has_kernel_times(ranking) ? " The GPU step runs from each launch to its kernel's end."
                                  : "");
    LIST_FOR_EACH (trial, ranking->policies) {
        if (trial->failure)
            page_item(page, 0, "With %s, %s.", trial->name, trial->failure);
        if (trial->overran)
            page_item(page, 0,
                      "With %s, the run was ended: it was far past the program's own time.",
                      trial->name);
        if (trial->calls_refused > 0)
            page_item(page, 0, "With %s, %s calls failed or were over the memory budget.",
                      trial->name, format_count(trial->calls_refused).text);
    }
}

static void render_untried(struct page *page, const struct tune_ranking *ranking)
{
    size_t most = page_rows(page, UNTRIED_IN_TEXT), count = ranking->untried.count;
    if (count == 0)
        return;
    page_paragraph(page, TONE_WARNING,
                   "There was no room to try these changes. Give it more time with --budget, or "
                   "keep the search to one buffer with --allocation.");
    for (size_t i = 0; i < SMALLER(count, most); i++)
        page_item(page, 0, "%.200s", text_or(ranking->untried.items[i], ""));
    if (count > most)
        page_item(page, 0, "%zu more, which the JSON lists", count - most);
}

static void render_targets(struct page *page, const struct tune_ranking *ranking)
{
    size_t most = page_rows(page, TARGETS_IN_TEXT), count = 0;
    LIST_FOR_EACH (target, ranking->targets) {
        if (!target->code || count++ >= most)
            continue;
        bool prefetches = strstr(target->code, "Prefetch") || strstr(target->code, "to_gpu");
        if (count == 1)
            page_titled_section(page, "Its prefetches and advice, for the source");
        page_item(page, 0,
                  "For allocation %s, before %s of %.200s%s:", text_or(target->allocation_name, ""),
                  prefetches ? "each launch" : "the first launch", text_or(target->kernel, ""),
                  prefetches && target->faulting_launches < target->launches
                      ? " that follows the CPU's use of it"
                      : "");
        page_code(page, target->code);
    }
    if (count > most)
        page_paragraph(page, TONE_PLAIN, "The JSON has %zu more places.", count - most);
}

static const char *words_for_output(const struct trial *trial)
{
    return trial->same_output == TRUTH_YES  ? "Its output was the same in every run."
           : trial->same_output == TRUTH_NO ? "Its output differs from the original's."
           : trial->printed == TRUTH_NO
               ? "The program prints nothing, so no output was compared."
               : "Its output varies from run to run, so it was not compared.";
}

static const char *name_of_measure(const struct tune_ranking *ranking)
{
    return ranking->range ? "the range" : "the program's work";
}

static void render_against(struct page *page, const struct tune_ranking *ranking,
                           const struct trial *other)
{
    const struct timing *timing = deciding_timing(ranking, other);
    if (other->failure || timing->change == DIFFERENCE_END)
        page_lead(page, TONE_WARNING, "The other command %s.",
                  other->failure   ? "failed"
                  : other->overran ? "is far slower"
                                   : "ran too few times to judge");
    else if (timing->change == DIFFERENCE_SAME)
        page_lead(page, TONE_STRONG,
                  "The two cannot be told apart: a difference of up to %s could hide in the noise.",
                  format_time(timing->noise_ns).text);
    else
        page_lead(page, standings[other->verdict].tone, "The other command makes %s %s as fast.",
                  name_of_measure(ranking), format_ratio(timing->speedup).text);
    if (timing->change != DIFFERENCE_END)
        page_paragraph(page, other->same_output == TRUTH_NO ? TONE_BAD : TONE_PLAIN, "%s",
                       words_for_output(other));
}

static bool has_verdict(const struct tune_ranking *ranking)
{
    LIST_FOR_EACH (trial, ranking->policies)
        if (deciding_timing(ranking, trial)->change != DIFFERENCE_END || trial->overran ||
            trial->failure)
            return true;
    return false;
}

static void render_best(struct page *page, const struct tune_ranking *ranking,
                        const struct trial *best)
{
    bool whole = best->verdict == STANDING_HELPS;
    page_lead(
        page, TONE_GOOD, "Best: %s, which makes %s %s as fast.", best->name,
        whole ? name_of_measure(ranking) : "the GPU step",
        format_ratio((whole ? deciding_timing(ranking, best) : &best->gpu_step)->speedup).text);
    page_paragraph(page, TONE_PLAIN, "%s%s", whole ? "" : "The work as a whole is within noise. ",
                   words_for_output(best));
    if (ranking->plan && ranking->plan->sites.count == 0)
        page_paragraph(page, TONE_PLAIN,
                       "To get it, run the program under 'umscope boost'. It needs no plan.");
    else if (ranking->plan)
        page_paragraph(page, TONE_PLAIN,
                       "To get it, save the plan with 'umscope tune --save-plan FILE', and run the "
                       "program under 'umscope boost --plan FILE'.");
    if (ranking->plan && ranking->plan->sites.count > 0) {
        page_titled_section(page, "The plan");
        render_plan_table(page, ranking->plan);
    }
    render_targets(page, ranking);
}

void render_tune_text(struct page *page, const struct tune_ranking *ranking)
{
    const struct trial *best = tune_best(ranking);
    char *command = text_of_command(&ranking->command);
    page_heading(page, "Tuning of %s", command);
    free(command);
    if (ranking->stopped_by)
        page_paragraph(page, TONE_WARNING,
                       "It was cut short by the %s; this is what it had by then.",
                       ranking->stopped_by);
    if (ranking->baseline)
        render_trials(page, ranking);
    render_untried(page, ranking);
    if (ranking->against && ranking->policies.count > 0)
        render_against(page, ranking, ranking->policies.items);
    else if (best)
        render_best(page, ranking, best);
    else if (has_verdict(ranking))
        page_lead(page, TONE_STRONG, "Nothing helps beyond noise.");
    else if (ranking->policies.count > 0)
        page_lead(page, TONE_WARNING, "No candidate ran often enough to be judged.");
    else if (ranking->stopped_by)
        page_lead(page, TONE_WARNING, "No candidate was timed.");
    else
        page_lead(page, TONE_STRONG,
                  "No policy can help: no kernel faulted on a managed allocation%s.",
                  ranking->allocation > 0 ? " of that number" : "");
}
