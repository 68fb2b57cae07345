#include "render/trace_text.h"

#include <math.h>
#include <stdlib.h>

#include "common/base/format.h"
#include "render/trace_rows.h"

#define FINDINGS_IN_TEXT 5
#define TARGETS_IN_TEXT 4
#define LEAST_PERCENT_SHOWN 0.05

static void render_targets(struct page *page, const struct trace_finding *finding)
{
    size_t most = TARGETS_IN_TEXT;
    for (size_t i = 0; i < SMALLER(finding->targets.count, most); i++) {
        const struct finding_target *target = &finding->targets.items[i];
        char *line = must_format("Allocation %s", text_or(target->allocation_name, ""));
        if (target->variable)
            must_append(&line, ", %s", target->variable);
        if (target->allocation_count > 1)
            must_append(&line, ", and %s more from there",
                        format_count(target->allocation_count - 1).text);
        if (finding->targets.count > 1 || target->allocation_count > 1)
            must_append(&line, ": %s%s", format_time((double)target->time_ns).text,
                        target->allocation_count > 1 ? " in all" : "");
        if (finding->targets.count > 1 && target->used_at)
            must_append(&line, ", at %s", target->used_at);
        page_item(page, 0, "%s", line);
        free(line);
    }
    if (finding->targets.count > most)
        page_item(page, 0, "Allocations from %zu more %s", finding->targets.count - most,
                  finding->targets.count - most == 1 ? "place" : "places");
}

/* For the web page, after the advice, which a list of them all would push off the screen. */
static void render_every_target(struct page *page, const struct trace_finding *finding)
{
    size_t most = page_rows(page, TARGETS_IN_TEXT);
    struct table *table =
        table_new(page, (const char *const[]){"Found in", "At", ">Allocations", ">Cost", NULL});
    for (size_t i = 0; i < SMALLER(finding->targets.count, most); i++) {
        const struct finding_target *target = &finding->targets.items[i];
        table_cellf(table, TONE_PLAIN, "%s%s%s", text_or(target->allocation_name, ""),
                    target->variable ? ", " : "", text_or(target->variable, ""));
        cell_place(table, (struct map_place){.allocation = target->allocation});
        shortened_cell(table, "", text_or(target->used_at, ""));
        table_count(table, target->allocation_count);
        table_time(table, (double)target->time_ns);
        cell_bar(table, NAN, NAN);
    }
    table_finish(table);
    render_rest(page, finding->targets.count, most, "places");
}

void render_remedy(struct page *page, struct finding_remedy remedy)
{
    /* An older summary's code may be that same command. */
    if (remedy.command && !text_equal(remedy.command, remedy.code)) {
        /* Boost runs as each rank, while tune must start the whole job again for each run. */
        bool tunes = text_starts_with(remedy.command, "umscope tune");
        page_item(page, 0, "%s, with no edit%s:",
                  tunes ? "A trace cannot tell what is faster. This measures it"
                        : "This applies the change",
                  !remedy.in_a_job ? ""
                  : tunes          ? ", if you put the job's launcher, such as mpirun, after the --"
                                   : ", if you put the job's launcher, such as mpirun, before it");
        page_code(page, remedy.command);
    }
    page_item(page, 0, "%s", text_or(remedy.advice, ""));
    if (remedy.code && *remedy.code)
        page_code(page, remedy.code);
}

static void render_finding(struct page *page, const struct trace_finding *finding, size_t number,
                           bool in_a_job)
{
    const struct finding_target *target = &finding->costliest;
    bool alone = finding->targets.count == 1 && target->allocation_count == 1;
    page_heading(page, "Finding %zu, about %s: %s", number,
                 format_time((double)finding->estimated_time_ns).text, text_or(finding->title, ""));
    render_targets(page, finding);
    if (alone)
        page_item(page, 0, "%s", text_or(finding->evidence, ""));
    else
        page_item(page, 0, "In #%jd: %s", (intmax_t)target->allocation,
                  text_or(finding->evidence, ""));
    render_remedy(page, (struct finding_remedy){.command = finding->command,
                                                .advice = finding->advice,
                                                .code = finding->code,
                                                .in_a_job = in_a_job});
    if (finding->saving_ns > 0)
        page_item(page, 0, "If the change suits the program, expect it to save about %s.",
                  format_time((double)finding->saving_ns).text);
    if (finding->kind != FINDING_SLOW_COPY) /* a copy raises no event, so the map lacks it */
        page_place(page, (struct map_place){target->allocation, NULL, target->offset, target->bytes,
                                            target->begin_ns, target->end_ns});
    if (page->web && finding->targets.count > TARGETS_IN_TEXT)
        render_every_target(page, finding);
}

static void render_time_spent(struct page *page, const struct trace_summary *summary)
{
    struct table *table =
        table_new(page, (const char *const[]){"Where the time went", ">Share", ">Time", NULL});
    double all = 0;
    LIST_FOR_EACH (share, summary->time_spent)
        all += (double)LARGER(share->time_ns, 0);
    LIST_FOR_EACH (share, summary->time_spent) {
        double percent = share->time_ns > 0 ? 100 * (double)share->time_ns / all : 0;
        if (percent < LEAST_PERCENT_SHOWN)
            continue;
        table_cellf(table, TONE_PLAIN, "%s%s", text_or(share->name, ""),
                    share->unified_memory ? " *" : "");
        table_cellf(table, TONE_PLAIN, "%.1f%%", percent);
        cell_value(table, percent);
        table_time(table, (double)share->time_ns);
        cell_bar(table, NAN, NAN);
    }
    table_finish(table);
}

static void render_paragraphs(struct page *page, enum tone tone, const struct text_list *texts)
{
    LIST_FOR_EACH (text, *texts)
        page_paragraph(page, tone, "%s", text_or(*text, ""));
}

void render_trace_text(struct page *page, const struct trace_summary *summary)
{
    static const enum tone tones[TRACE_OUTCOME_END] = {[TRACE_HEALTHY] = TONE_GOOD,
                                                       [TRACE_IMPROVABLE] = TONE_STRONG,
                                                       [TRACE_UNJUDGED] = TONE_WARNING,
                                                       [TRACE_FAILED] = TONE_BAD};
    const struct summary_verdict *verdict = &summary->verdict;
    char *command = text_of_command(&summary->command);
    page_heading(page, "Trace of %s", command);
    free(command);
    page_paragraph(page, TONE_PLAIN, "%s", verdict->run);
    render_paragraphs(page, TONE_WARNING, &verdict->warnings);
    page_lead(page, tones[verdict->outcome], "%s", verdict->headline);
    if (summary->level == LEVEL_END)
        return;
    if (verdict->has_tables)
        render_time_spent(page, summary);
    render_trace_totals(page, summary);
    if (verdict->has_tables && page->web)
        render_trace_costliest(page, summary);
    page_section(page, "Other findings");
    page_section(page, "Allocations");
    render_trace_allocators(page, summary);
    if (verdict->has_tables)
        render_trace_rows(page, summary);
    size_t most = page_rows(page, FINDINGS_IN_TEXT);
    for (size_t i = 0; i < SMALLER(summary->findings.count, most); i++) {
        page_section(page, i == 0 ? NULL : "Other findings");
        render_finding(page, &summary->findings.items[i], i + 1, summary->rank != NULL);
    }
    render_rest(page, summary->findings.count, most, "findings");
    page_section(page, "How to read this");
    render_paragraphs(page, TONE_PLAIN, &verdict->remarks);
}
