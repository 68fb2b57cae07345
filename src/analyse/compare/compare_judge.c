#include "analyse/compare/compare_judge.h"

#include <math.h>
#include <stdlib.h>

#include "analyse/result/case_figures.h"
#include "base/alloc.h"

/* A few faults more or fewer depend on how the driver happened to batch them. */
#define LEAST_FAULTS 64
/* Under thrashing, what moves depends on when the driver steps in: a few of its 2 MiB blocks. */
#define LEAST_THRASHED_BYTES (4.0 * MIB)

const char *const verdict_names[VERDICT_END] = {"regression", "improvement", "note"};

static json_t *add_change(struct judge *judge, enum verdict verdict)
{
    json_t *change = json_object();
    put(change, "verdict", json_text(verdict_names[verdict]));
    put(change, "subject", json_text(judge->subject));
    put(change, "phase", json_text(judge->phase));
    append(judge->changes, change);
    return change;
}

void judge_event(struct judge *judge, enum verdict verdict, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = must_vformat(format, arguments);
    va_end(arguments);
    put(add_change(judge, verdict), "event", json_text(text));
    free(text);
}

static bool is_beyond(struct figure_pair pair)
{
    double difference = fabs(pair.after - pair.before);
    return difference > pair.least && difference > pair.allowed * fmin(pair.before, pair.after);
}

void judge_figure(struct judge *judge, struct figure_pair pair)
{
    if (!(pair.before >= 0 && pair.after >= 0)) {
        judge->unjudged += pair.before >= 0 || pair.after >= 0;
        return;
    }
    judge->figures++;
    if (!is_beyond(pair))
        return;
    json_t *change =
        add_change(judge, pair.after > pair.before ? VERDICT_REGRESSION : VERDICT_IMPROVEMENT);
    put(change, "figure", json_text(pair.name));
    put(change, "unit", json_text(pair.unit));
    put(change, "old", json_measure(pair.before));
    put(change, "new", json_measure(pair.after));
    put(change, "allowed", json_measure(pair.allowed));
}

static bool thrashed(const json_t *measurement)
{
    return get_count(measurement, count_key(COUNT_THRASHING)) > 0 ||
           get_count(measurement, count_key(COUNT_THROTTLES)) > 0;
}

static void judge_count(struct judge *judge, const json_t *before, const json_t *after,
                        enum count_id id)
{
    bool steady = !thrashed(before) && !thrashed(after);
    bool bytes = count_is_bytes(id), exact = bytes && steady;
    double least = exact ? 0 : bytes ? LEAST_THRASHED_BYTES : LEAST_FAULTS;
    /* How many faults a GPU raises, and a CPU under thrashing, depends on the host's timing. */
    double noise = id == COUNT_CPU_FAULTS && steady ? 0 : judge->budgets.host_noise;
    struct figure_pair pair = {
        .name = count_label(id),
        .unit = bytes ? "bytes" : "count",
        .before = get_number(before, count_key(id)) / (double)phase_rounds(before),
        .after = get_number(after, count_key(id)) / (double)phase_rounds(after),
        .allowed = exact   ? judge->budgets.bytes
                   : bytes ? fmax(judge->budgets.bytes, judge->budgets.faults)
                           : judge->budgets.faults + noise,
        .least = least / (double)phase_rounds(before),
    };
    /* A count that lost events is a lower bound: it can show only that it is the larger. */
    bool before_partial = count_is_partial(before, id), after_partial = count_is_partial(after, id);
    bool telling = is_beyond(pair) && !(pair.after > pair.before ? before_partial : after_partial);
    if ((before_partial || after_partial) && !telling)
        judge->unjudged += pair.before >= 0 || pair.after >= 0;
    else
        judge_figure(judge, pair);
}

void judge_counts(struct judge *judge, const json_t *before, const json_t *after)
{
    const char *coalesced = count_key(COUNT_GPU_FAULTS);
    bool has_coalesced = get_count(before, coalesced) >= 0 && get_count(after, coalesced) >= 0;
    judge_count(judge, before, after, COUNT_H2D_BYTES);
    judge_count(judge, before, after, COUNT_D2H_BYTES);
    judge_count(judge, before, after, COUNT_D2D_BYTES);
    judge_count(judge, before, after, COUNT_CPU_FAULTS);
    judge_count(judge, before, after, has_coalesced ? COUNT_GPU_FAULTS : COUNT_GPU_FAULT_GROUPS);
}
