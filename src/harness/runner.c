#include "harness/runner.h"

#include <stdlib.h>

#include "harness/interrupt.h"
#include "harness/progress.h"
#include "store/result.h"

/* A refusal is kept even if a later worker did not meet it. */
static void update_settings(json_t *result, json_t *settings)
{
    const char *key;
    json_t *value;
    json_object_foreach (settings, key, value)
        if (!json_is_null(value))
            put(get(result, "settings"), key, json_incref(value));
}

static json_t *unmeasured(const char *status, const struct error *reason)
{
    return json_pack("{s:{s:s, s:o}}", "case", "status", status, "reason",
                     json_text(reason->message));
}

json_t *run_step(struct worker_link *link, const struct step *step, struct pass_counts passes,
                 json_t *result)
{
    struct error error;
    json_t *answer = *step->skip_reason.message
                         ? unmeasured("skipped", &step->skip_reason)
                         : worker_measure(link, step->identity, passes, &error);
    if (!answer && interrupt_signal())
        return NULL;
    if (!answer)
        answer = unmeasured("failed", &error);
    json_t *measured_case = json_copy(step->identity);
    put(measured_case, "status", json_null()); /* here, so that it comes before the bulk */
    json_object_update(measured_case, get(answer, "case"));
    if (!get(measured_case, "phases"))
        put(measured_case, "phases", json_array());
    update_settings(result, get(answer, "settings"));
    json_decref(answer);
    return measured_case;
}

static void retire_if_bloated(struct worker_link *link)
{
    struct error ignored;
    json_t *state = link->started ? worker_state(link, &ignored) : NULL;
    if (get_count(state, "rss_bytes") > (int64_t)MOST_WORKER_MEMORY)
        worker_stop(link);
    json_decref(state);
}

void run_plan(struct worker_link *link, const struct plan *plan, int64_t warmups, bool page_map,
              json_t *result)
{
    for (size_t i = 0; i < plan->steps.count && !interrupt_signal(); i++) {
        const struct step *step = &plan->steps.items[i];
        char *label = case_label(step->identity);
        progress_show("[%zu/%zu] %s", i + 1, plan->steps.count, label);
        free(label);
        json_t *measured_case = run_step(
            link, step, (struct pass_counts){warmups, step->repetitions, false, page_map}, result);
        if (measured_case)
            append(get(result, "cases"), measured_case);
        retire_if_bloated(link);
    }
    progress_clear();
}
