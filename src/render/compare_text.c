#include "render/compare_text.h"

#include <stdlib.h>

#include "analyse/result/case_figures.h"
#include "base/alloc.h"
#include "base/text.h"

static void render_platform_changes(struct page *page, const json_t *changes)
{
    if (json_array_size(changes) == 0) {
        page_paragraph(page, TONE_PLAIN, "The platform is unchanged.");
        return;
    }
    page_heading(page, "Platform changes");
    struct table *table = table_new(page, (const char *[]){"what", "old", "new", NULL});
    JSON_FOR_EACH (change, changes) {
        table_cell(table, get_text(change, "key", ""));
        table_cell(table, get_text(change, "old", FIGURE_UNKNOWN));
        table_cell(table, get_text(change, "new", FIGURE_UNKNOWN));
    }
    table_finish(table);
}

/* The subject, and the phase if there is one. Free it. */
static char *place_of(const json_t *change)
{
    const char *phase = get_text(change, "phase", NULL);
    return must_format("%s%s%s", get_text(change, "subject", ""), phase ? ", " : "",
                       phase ? phase : "");
}

static void add_figure(struct table *table, const json_t *change, enum tone tone)
{
    double before = get_number(change, "old"), after = get_number(change, "new");
    const char *unit = get_text(change, "unit", "");
    char *place = place_of(change);
    table_cell(table, place);
    table_cell(table, get_text(change, "figure", ""));
    table_cell(table, format_in_unit(before, unit).text);
    table_cell(table, format_in_unit(after, unit).text);
    if (before > 0)
        table_cellf(table, tone, "%+.0f%%", 100 * (after / before - 1));
    else
        table_cellf(table, tone, "from 0");
    table_cellf(table, TONE_PLAIN, "%.0f%%", 100 * get_number(change, "allowed"));
    free(place);
}

static void render_changes(struct page *page, const json_t *comparison, const char *verdict,
                           const char *heading, enum tone tone)
{
    if (get_count(get(comparison, "tally"), verdict) <= 0)
        return;
    page_heading(page, "%s", heading);
    struct table *table = table_new(
        page, (const char *[]){"where", "figure", ">old", ">new", ">change", ">allowed", NULL});
    JSON_FOR_EACH (change, get(comparison, "changes")) {
        if (!text_equal(get_text(change, "verdict", NULL), verdict))
            continue;
        char *place = place_of(change);
        if (get(change, "event"))
            page_item(page, 0, "%s: %s", place, get_text(change, "event", ""));
        else
            add_figure(table, change, tone);
        free(place);
    }
    table_finish(table);
}

static void render_verdict(struct page *page, const json_t *tally)
{
    int64_t regressions = get_count(tally, "regression"), figures = get_count(tally, "figures");
    if (get_count(tally, "unjudged") > 0)
        page_paragraph(page, TONE_WARNING,
                       "Figures not judged, being incomplete or observed on one side only: %s.",
                       format_count(get_count(tally, "unjudged")).text);
    if (regressions > 0)
        page_paragraph(page, TONE_BAD, "%s %s, with %s figures compared.",
                       format_count(regressions).text,
                       regressions == 1 ? "regression" : "regressions", format_count(figures).text);
    else if (figures == 0)
        page_paragraph(page, TONE_WARNING,
                       "The two have no figure in common, so nothing was compared.");
    else
        page_paragraph(page, TONE_GOOD, "No regression in %s figures.", format_count(figures).text);
}

void render_compare_text(struct page *page, const json_t *comparison)
{
    render_platform_changes(page, get(comparison, "platform_changes"));
    render_changes(page, comparison, "note", "Notes", TONE_PLAIN);
    render_changes(page, comparison, "improvement", "Improvements", TONE_GOOD);
    render_changes(page, comparison, "regression", "Regressions", TONE_BAD);
    render_verdict(page, get(comparison, "tally"));
}
