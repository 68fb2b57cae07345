/* What the parts of a result's text share. */
#ifndef UMSCOPE_RENDER_RESULT_VIEW_H
#define UMSCOPE_RENDER_RESULT_VIEW_H

#include "analyse/result/case_figures.h"
#include "render/page.h"

struct result_view {
    struct page *page;
    const json_t *result, *analysis;
};

static inline const json_t *view_case(const struct result_view *view, int64_t position)
{
    return json_array_get(get(view->result, "cases"), (size_t)position);
}

/* The case's entry in the analysis. */
static inline const json_t *view_figures(const struct result_view *view, int64_t position)
{
    return json_array_get(get(view->analysis, "cases"), (size_t)position);
}

/* case_table.c */
/* The phase that every case of the group shows, or NULL if they differ. */
const char *group_phase(const struct result_view *view, const json_t *group);
void render_group_table(const struct result_view *view, const json_t *group);
void render_phase_table(const struct result_view *view, const json_t *measured_case);
/* For one round. A count that lost events ends with '*', and is "?*" rather than 0. */
struct figure format_phase_count(const json_t *phase, enum count_id id);

/* case_details.c: about the cases at these positions. */
void render_latencies(const struct result_view *view, const json_t *positions);
/* Whether some p99 is far from its p50, so that the latencies say more than the time does. */
bool latencies_have_a_tail(const struct result_view *view, const json_t *positions);
void render_metrics(const struct result_view *view, const json_t *positions);

/* sweep_table.c */
void render_sweep_tables(const struct result_view *view, const json_t *sweep);

/* soak_text.c */
void render_soak(struct page *page, const json_t *result);

#endif
