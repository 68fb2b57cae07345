#include <math.h>
#include <stdlib.h>

#include "analyse/compare/compare_judge.h"
#include "analyse/result/case_figures.h"
#include "base/alloc.h"
#include "base/stats.h"
#include "base/text.h"

#define LEAST_TIME (50.0 * MICROSECOND)
/* A phase is bound by the link if it takes this long, near the link's speed. */
#define LEAST_LINK_TIME (1.0 * MILLISECOND)
#define LEAST_LINK_SHARE 0.6
#define MOST_LINK_SHARE 1.5
/* Between processes; a prefetch has some work for the host too. */
#define LEAST_LINK_NOISE 0.08
/* What copies reach of a link's nominal speed. */
#define LINK_EFFICIENCY 0.75
/* The typical change is judged once there are this many phases. */
#define FEWEST_FOR_TYPICAL 4

/* New time over old, for each phase. */
typedef LIST_OF(double) ratio_list;

struct timing {
    double link_speed;
    bool by_cpu; /* of the case at hand: pageable memory is always read or copied by the CPU */
    ratio_list on_link, on_host;
};

static double link_speed_of(const json_t *result)
{
    const json_t *fastest = result_link_case(result);
    int64_t device = get_count(result, "settings.device");
    const json_t *gpu = json_array_get(get(result, "platform.gpus"), (size_t)LARGER(device, 0));
    return fastest ? phase_gigabytes_per_second(case_shown_phase(fastest))
                   : LINK_EFFICIENCY * get_number(gpu, "pcie.gigabytes_per_second");
}

/*
 * Such a phase takes much the same time in every process. The others wait for the host, whose speed
 * at handling faults and finding pages differs between processes far more than within one.
 */
static bool is_bound_by_link(const struct timing *timing, const json_t *phase)
{
    double share = phase_gigabytes_per_second(phase) / timing->link_speed;
    return !timing->by_cpu && phase_time(phase) >= LEAST_LINK_TIME && share >= LEAST_LINK_SHARE &&
           share <= MOST_LINK_SHARE && get_count(phase, count_key(COUNT_CPU_FAULTS)) <= 0;
}

static void judge_time(struct judge *judge, struct timing *timing, const json_t *before,
                       const json_t *after)
{
    double spread = fmax(phase_spread(before), 0) + fmax(phase_spread(after), 0);
    bool on_link = is_bound_by_link(timing, before);
    ratio_list *ratios = on_link ? &timing->on_link : &timing->on_host;
    struct figure_pair pair = {
        .name = "time",
        .unit = "ns",
        .before = phase_round_time(before),
        .after = phase_round_time(after),
        .allowed = judge->budgets.time +
                   (on_link ? fmax(spread, LEAST_LINK_NOISE) : spread + judge->budgets.host_noise),
        .least = LEAST_TIME / (double)phase_rounds(before),
    };
    judge_figure(judge, pair);
    if (pair.before > 0)
        *LIST_APPEND(*ratios) = pair.after / pair.before;
}

/* Noise that hides a change in one phase shrinks with the root of their number. Frees the ratios.
 */
static void judge_typical_time(struct judge *judge, const char *subject, ratio_list ratios,
                               double noise)
{
    judge->subject = subject;
    if (ratios.count >= FEWEST_FOR_TYPICAL)
        judge_figure(judge, (struct figure_pair){
                                .name = "median time",
                                .unit = "ratio",
                                .before = 1,
                                .after = stats_median(ratios.items, ratios.count),
                                .allowed = judge->budgets.time + noise / sqrt((double)ratios.count),
                            });
    free(ratios.items);
}

static void judge_phases(struct judge *judge, struct timing *timing, const json_t *before,
                         const json_t *after)
{
    JSON_FOR_EACH (phase, get(before, "phases")) {
        judge->phase = get_text(phase, "name", "");
        const json_t *now = find_named(get(after, "phases"), judge->phase);
        if (!now) {
            judge_event(judge, VERDICT_NOTE, "the new result lacks this phase");
            continue;
        }
        judge_time(judge, timing, phase, now);
        judge_counts(judge, phase, now);
    }
    judge->phase = NULL;
}

static void judge_case(struct judge *judge, struct timing *timing, const json_t *before,
                       const json_t *after)
{
    bool passed = case_has_status(before, "passed"), ran = !case_has_status(before, "skipped");
    const char *reason = get_text(after, "reason", "no cause was recorded");
    if (!after) {
        if (ran)
            judge_event(judge, judge->budgets.allow_missing ? VERDICT_NOTE : VERDICT_REGRESSION,
                        "ran before, and is missing now");
    } else if (case_has_status(after, "skipped")) {
        if (ran)
            judge_event(judge, VERDICT_REGRESSION, "ran before, and skips now: %s", reason);
    } else if (case_has_status(after, "failed")) {
        bool failed_before = ran && !passed;
        judge_event(judge, failed_before ? VERDICT_NOTE : VERDICT_REGRESSION, "%s: %s",
                    failed_before ? "still fails" : "fails now", reason);
    } else if (!passed) {
        judge_event(judge, VERDICT_IMPROVEMENT, "%s before, and passes now",
                    ran ? "failed" : "skipped");
    } else {
        timing->by_cpu = text_starts_with(name_within_probe(case_name(before)), "pageable/");
        judge_phases(judge, timing, before, after);
    }
}

static void judge_new_case(struct judge *judge, const json_t *after)
{
    if (case_has_status(after, "failed"))
        judge_event(judge, VERDICT_REGRESSION, "is new, and fails: %s",
                    get_text(after, "reason", "no cause was recorded"));
    else if (case_has_status(after, "passed"))
        judge_event(judge, VERDICT_NOTE, "is new");
}

void compare_results(struct judge *judge, const json_t *before, const json_t *after)
{
    struct timing timing = {.link_speed = link_speed_of(before)};
    JSON_FOR_EACH (measured, get(before, "cases")) {
        char *label = case_label(measured);
        judge->subject = label;
        judge_case(judge, &timing, measured,
                   result_find_case(after, case_name(measured), measured));
        free(label);
    }
    JSON_FOR_EACH (measured, get(after, "cases")) {
        char *label = case_label(measured);
        judge->subject = label;
        if (!result_find_case(before, case_name(measured), measured))
            judge_new_case(judge, measured);
        free(label);
    }
    judge_typical_time(judge, "all phases bound by the link", timing.on_link, 0);
    judge_typical_time(judge, "all phases bound by the host", timing.on_host,
                       judge->budgets.host_noise);
}
