#include "analyse/result/conclusions.h"

#include <math.h>
#include <stdlib.h>

#include "analyse/result/case_figures.h"
#include "base/alloc.h"
#include "base/text.h"

/* Whole runs are not timed as such, so their sums get a fixed allowance. */
#define TOTAL_NOISE 1.05

struct contest {
    const json_t *winner, *baseline;
    double speedup;
};

static const json_t *case_at(const json_t *result, const json_t *position)
{
    return json_array_get(get(result, "cases"), (size_t)json_integer_value(position));
}

/* Doing less is no way of being faster. */
static bool same_payload(const json_t *a, const json_t *b)
{
    return get_count(case_shown_phase(a), "bytes") == get_count(case_shown_phase(b), "bytes");
}

/* A variant on the baseline's own allocator comes first: it is the smallest change to make. */
static struct contest best_against_baseline(const json_t *result, const json_t *positions)
{
    struct contest any = {0}, alike = {0};
    JSON_FOR_EACH (position, positions) {
        const json_t *measured = case_at(result, position),
                     *baseline = case_baseline(result, measured);
        struct contest contest = {measured, baseline, case_speedup(measured, baseline)};
        if (baseline == measured || !same_payload(measured, baseline))
            continue;
        if (contest.speedup > any.speedup)
            any = contest;
        if (contest.speedup > alike.speedup && contest.speedup > case_noise(measured, baseline) &&
            names_share(case_name(measured), case_name(baseline), 2))
            alike = contest;
    }
    return alike.winner ? alike : any;
}

/* ", with 0 GPU faults against 14,512", or "". Free it. */
static char *faults_clause(const json_t *winner, const json_t *baseline)
{
    static const enum count_id units[] = {COUNT_GPU_FAULTS, COUNT_GPU_FAULT_GROUPS,
                                          COUNT_CPU_FAULTS};
    for (size_t i = 0; i < LENGTH_OF(units); i++) {
        int64_t own = get_count(winner, count_key(units[i]));
        int64_t other = get_count(baseline, count_key(units[i]));
        if (own >= 0 && other > 0 && phase_rounds(winner) == phase_rounds(baseline) &&
            !count_is_partial(winner, units[i]) && !count_is_partial(baseline, units[i]))
            return must_format(", with %s %s against %s%s", format_count(own).text,
                               count_label(units[i]), format_count(other).text,
                               phase_rounds(winner) > 1 ? " over all rounds" : "");
    }
    return must_strdup("");
}

/* Prefetching is what most people would try first: "; managed/prefetch is 7.84x as fast", or "". */
static char *prefetch_clause(const json_t *result, const json_t *positions, struct contest contest)
{
    JSON_FOR_EACH (position, positions) {
        const json_t *measured = case_at(result, position);
        const char *name = name_within_probe(case_name(measured));
        if (measured != contest.winner && text_equal(name_within_probe(name), "prefetch") &&
            names_share(case_name(measured), case_name(contest.baseline), 2) &&
            case_baseline(result, measured) == contest.baseline)
            return must_format("; %s is %s as fast (%s)", name,
                               format_ratio(case_speedup(measured, contest.baseline)).text,
                               format_time(case_time(measured)).text);
    }
    return must_strdup("");
}

static json_t *headline_sentence(struct contest contest, const char *aside)
{
    const json_t *phase = case_shown_phase(contest.winner);
    char *label = case_label(contest.winner), *other = case_short_label(contest.baseline, NULL);
    char *faults = faults_clause(phase, case_shown_phase(contest.baseline));
    char *within = json_array_size(get(contest.winner, "phases")) > 1
                       ? must_format(" in phase %s", get_text(phase, "name", ""))
                       : must_strdup("");
    struct figure own = format_time(case_time(contest.winner));
    struct figure theirs = format_time(case_time(contest.baseline));
    const char *each = phase_rounds(phase) > 1 ? " a round" : "";
    json_t *sentence =
        contest.speedup > case_noise(contest.winner, contest.baseline)
            ? json_textf("%s is %s as fast as %s%s: %s%s against %s%s%s.", label,
                         format_ratio(contest.speedup).text, other, within, own.text, each,
                         theirs.text, faults, aside)
            : json_textf("Nothing is clearly faster than %s (%s%s)%s; the closest is %s, at %s.",
                         other, theirs.text, each, within, label, own.text);
    free(within);
    free(faults);
    free(other);
    free(label);
    return sentence;
}

static const json_t *counterpart(const json_t *measured, const json_t *phase)
{
    return find_named(get(measured, "phases"), get_text(phase, "name", NULL));
}

/* Whether the case does all that the baseline does, so that their totals can be compared. */
static bool covers(const json_t *measured, const json_t *baseline)
{
    JSON_FOR_EACH (phase, get(baseline, "phases")) {
        const json_t *own = counterpart(measured, phase);
        if (!own || phase_rounds(own) != phase_rounds(phase))
            return false;
    }
    return true;
}

/* ", because cpu-touch takes 2.30 s against 186 ms", or "". Free it. */
static char *hidden_cost_clause(struct contest contest)
{
    const json_t *costly = NULL;
    double most = 0, theirs = 0;
    JSON_FOR_EACH (phase, get(contest.winner, "phases")) {
        double other = fmax(phase_time(counterpart(contest.baseline, phase)), 0);
        if (phase_time(phase) - other > most) {
            most = phase_time(phase) - other;
            theirs = other;
            costly = phase;
        }
    }
    return costly ? must_format(", because %s takes %s against %s", get_text(costly, "name", ""),
                                format_time(phase_time(costly)).text, format_time(theirs).text)
                  : must_strdup("");
}

/* "; pinned/copy is the fastest, at 20.1 ms", or "". Free it. */
static char *overall_clause(const json_t *result, const json_t *positions, struct contest contest)
{
    const json_t *fastest = contest.winner;
    JSON_FOR_EACH (position, positions) {
        const json_t *measured = case_at(result, position);
        if (case_baseline(result, measured) == contest.baseline &&
            covers(measured, contest.baseline) &&
            case_total_time(measured) < case_total_time(fastest))
            fastest = measured;
    }
    if (!(case_total_time(fastest) * TOTAL_NOISE <
          fmin(case_total_time(contest.winner), case_total_time(contest.baseline))))
        return must_strdup("");
    char *label = case_short_label(fastest, NULL);
    char *clause = must_format("; %s is the fastest, at %s", label,
                               format_time(case_total_time(fastest)).text);
    free(label);
    return clause;
}

/* A variant may win its headline phase by moving the cost into another. */
static json_t *all_phases_sentence(const json_t *result, const json_t *positions,
                                   struct contest contest)
{
    double own = case_total_time(contest.winner), theirs = case_total_time(contest.baseline);
    bool slower = own > theirs * TOTAL_NOISE, faster = theirs > own * TOTAL_NOISE;
    char *verdict = faster   ? must_format("%s as fast", format_ratio(theirs / own).text)
                    : slower ? must_strdup("slower")
                             : must_strdup("no faster");
    char *cost = slower ? hidden_cost_clause(contest) : must_strdup("");
    char *overall = overall_clause(result, positions, contest);
    json_t *sentence = json_textf("Over all phases, %s is %s (%s against %s)%s%s.",
                                  name_within_probe(case_name(contest.winner)), verdict,
                                  format_time(own).text, format_time(theirs).text, cost, overall);
    free(overall);
    free(cost);
    free(verdict);
    return sentence;
}

const json_t *winner_of_group(const json_t *result, const json_t *positions)
{
    struct contest contest = best_against_baseline(result, positions);
    return contest.speedup > case_noise(contest.winner, contest.baseline) ? contest.winner : NULL;
}

json_t *conclusions_of_group(const json_t *result, const json_t *positions)
{
    json_t *sentences = json_array();
    struct contest contest = best_against_baseline(result, positions);
    if (!contest.winner)
        return sentences;
    char *prefetch = prefetch_clause(result, positions, contest);
    append(sentences, headline_sentence(contest, prefetch));
    free(prefetch);
    if (json_array_size(get(contest.winner, "phases")) > 1 &&
        covers(contest.winner, contest.baseline))
        append(sentences, all_phases_sentence(result, positions, contest));
    return sentences;
}

/* The first probe that compares variants, at its largest size. */
static json_t *leading_positions(const json_t *result)
{
    const json_t *cases = get(result, "cases"), *leader = NULL;
    JSON_FOR_EACH (measured, cases) {
        if (leader && (!names_share(case_name(measured), case_name(leader), 1) ||
                       get_count(measured, "bytes") <= get_count(leader, "bytes")))
            continue;
        const json_t *baseline = case_baseline(result, measured);
        if (baseline && baseline != measured)
            leader = measured;
    }
    json_t *positions = json_array();
    JSON_FOR_EACH (measured, cases)
        if (leader && names_share(case_name(measured), case_name(leader), 1) &&
            get_count(measured, "bytes") == get_count(leader, "bytes"))
            append(positions, json_integer((json_int_t)measured_index));
    return positions;
}

static void add_first_note(json_t *sentences, const json_t *sweeps)
{
    JSON_FOR_EACH (sweep, sweeps)
        JSON_FOR_EACH (series, get(sweep, "series")) {
            const char *note = json_string_value(json_array_get(get(series, "notes"), 0));
            if (note && json_array_size(sentences) == 0)
                append(sentences, json_textf("%s/%s", get_text(sweep, "probe", ""), note));
        }
}

/* ", and moves 256 MiB to the GPU and 0 B to the CPU", or "". Free it. */
static char *bytes_clause(const json_t *phase)
{
    int64_t in = get_count(phase, "h2d_bytes"), out = get_count(phase, "d2h_bytes");
    if (in < 0 || out < 0 || count_is_partial(phase, COUNT_H2D_BYTES))
        return must_strdup("");
    return must_format(", and migrates %s to the GPU and %s to the CPU", format_bytes(in).text,
                       format_bytes(out).text);
}

static json_t *first_case_sentence(const json_t *result)
{
    JSON_FOR_EACH (measured, get(result, "cases")) {
        const json_t *phase = case_shown_phase(measured);
        if (!phase || !case_has_status(measured, "passed"))
            continue;
        char *label = case_label(measured), *bytes = bytes_clause(phase);
        json_t *sentence =
            json_textf("%s takes %s in phase %s%s.", label, format_time(phase_time(phase)).text,
                       get_text(phase, "name", ""), bytes);
        free(bytes);
        free(label);
        return sentence;
    }
    return json_text("No case ran and passed, so there is nothing to conclude.");
}

json_t *conclusions_of_result(const json_t *result, const json_t *sweeps)
{
    json_t *positions = leading_positions(result);
    json_t *sentences = conclusions_of_group(result, positions);
    json_decref(positions);
    add_first_note(sentences, sweeps);
    if (json_array_size(sentences) == 0)
        append(sentences, first_case_sentence(result));
    return sentences;
}
