#include "analyse/compare/compare_judge.h"
#include "base/text.h"

#define LEAST_TIME (1.0 * MILLISECOND)
/* Bytes that are shared out among call sites are partly estimates. */
#define LEAST_SITE_BYTES (2.0 * MIB)
#define ROWS_COMPARED 200

/* Kernels that fault wait for the host. */
static void judge_time(struct judge *judge, const char *name, const json_t *before,
                       const json_t *after, const char *key)
{
    judge_figure(judge,
                 (struct figure_pair){name, "ns", get_number(before, key), get_number(after, key),
                                      judge->budgets.time + judge->budgets.host_noise, LEAST_TIME});
}

static void judge_kernels(struct judge *judge, const json_t *before, const json_t *after)
{
    judge_time(judge, "GPU step time", before, after, "gpu_step_time_ns");
    JSON_FOR_EACH (kernel, get(before, "kernels")) {
        const char *name = get_text(kernel, "name", NULL);
        const json_t *now =
            kernel_index < ROWS_COMPARED ? find_named(get(after, "kernels"), name) : NULL;
        judge->subject = name;
        if (now)
            judge_time(judge, "kernel time", kernel, now, "time_ns");
    }
}

static double bytes_at_site(const json_t *summary, const char *site, const char *key)
{
    double bytes = 0;
    JSON_FOR_EACH (row, get(summary, "allocation_sites"))
        if (text_equal(get_text(row, "site", NULL), site))
            bytes += get_number(row, key);
    return bytes;
}

/* Says where the totals changed. Sites move when the source is edited, so only shared ones count.
 */
static void judge_sites(struct judge *judge, const json_t *before, const json_t *after)
{
    json_t *seen = json_object();
    JSON_FOR_EACH (row, get(before, "allocation_sites")) {
        const char *site = judge->subject = get_text(row, "site", NULL);
        if (!site || row_index >= ROWS_COMPARED || json_object_get(seen, site) ||
            !(bytes_at_site(after, site, "count") > 0))
            continue;
        put(seen, site, json_true());
        for (enum count_id id = COUNT_H2D_BYTES; id <= COUNT_D2H_BYTES; id++)
            judge_figure(
                judge, (struct figure_pair){
                           count_label(id), "bytes", bytes_at_site(before, site, count_key(id)),
                           bytes_at_site(after, site, count_key(id)),
                           LARGER(judge->budgets.faults, judge->budgets.bytes), LEAST_SITE_BYTES});
    }
    json_decref(seen);
}

static void note_findings(struct judge *judge, const json_t *in, const json_t *not_in,
                          const char *what)
{
    JSON_FOR_EACH (finding, get(in, "findings")) {
        bool shared = finding_index >= ROWS_COMPARED;
        JSON_FOR_EACH (other, shared ? NULL : get(not_in, "findings"))
            shared |= text_equal(get_text(other, "kind", NULL), get_text(finding, "kind", NULL));
        judge->subject = get_text(finding, "allocation_name", "");
        if (!shared)
            judge_event(judge, VERDICT_NOTE, "%s: %s", what, get_text(finding, "title", ""));
    }
}

static bool ended_well(const json_t *summary)
{
    return get_count(summary, "exit_status") == 0;
}

static bool is_whole(const json_t *summary)
{
    return !json_is_true(get(summary, "cut_short"));
}

void compare_traces(struct judge *judge, const json_t *before, const json_t *after)
{
    judge->subject = "the program";
    if (!is_whole(before) || !is_whole(after)) {
        judge_event(judge, is_whole(before) ? VERDICT_REGRESSION : VERDICT_NOTE,
                    "the %s trace was cut short, so no figure is compared",
                    is_whole(before) ? "new" : "old");
        return;
    }
    if (ended_well(before) != ended_well(after))
        judge_event(judge, ended_well(before) ? VERDICT_REGRESSION : VERDICT_IMPROVEMENT, "%s",
                    ended_well(before) ? "succeeded before, and fails now"
                                       : "failed before, and succeeds now");
    judge_counts(judge, get(before, "totals"), get(after, "totals"));
    if (!text_equal(get_text(before, "level", ""), get_text(after, "level", ""))) {
        judge_event(judge, VERDICT_NOTE,
                    "the levels differ and cost differently, so only totals are compared");
        return;
    }
    judge_kernels(judge, before, after);
    if (!json_is_false(get(before, "totals.complete")) &&
        !json_is_false(get(after, "totals.complete")))
        judge_sites(judge, before, after);
    note_findings(judge, after, before, "new finding");
    note_findings(judge, before, after, "finding gone");
}
