#include "tune/ranking.h"

#include <math.h>
#include <stdlib.h>

#include "common/base/clock.h"
#include "common/host/id_table.h"
#include "common/host/stats.h"
#include "plan/derive.h"
#include "trace/findings/advice_calls.h"

/* A smaller difference is called noise even where the runs happen not to overlap. */
#define LEAST_NOISE 0.02

const struct document_format tune_format = {"umscope-tune", 1};

static const char *const difference_names[DIFFERENCE_END] = {"faster", "slower", "same"};
static const char *const standing_names[STANDING_END] = {
    "helps",       "helps_gpu_step", "no_change",      "unproven",
    "not_applied", "hurts",          "changes_output", "failed"};
static const struct codec difference_codec = ENUM_CODEC(difference_names);
static const struct codec standing_codec = ENUM_CODEC(standing_names);

/* clang-format off */
#define T struct timing
static const struct codec timing_codec = OBJECT_CODEC(T, {FIELD(T, median_ns)},
    {FIELD_OF(T, samples, LIST_CODEC_OF(&codec_number))}, {FIELD(T, speedup)}, {FIELD(T, noise_ns)},
    {FIELD_OF(T, change, &difference_codec)});
#undef T

#define T struct trial
#define TIMING(measure, key) {FIELD_KEYED(T, timings[measure], key, &timing_codec)}
static const struct codec trial_codec = OBJECT_CODEC(T, {FIELD(T, name), .required = true},
    TIMING(MEASURE_PROGRAM, "program"), TIMING(MEASURE_WORK, "work"),
    TIMING(MEASURE_RANGE, "range"), {FIELD_OF(T, gpu_step, &timing_codec)},
    {FIELD_OF(T, kernels, &timing_codec)}, {FIELD(T, printed)}, {FIELD(T, h2d_bytes)},
    {FIELD(T, d2h_bytes)}, {FIELD(T, calls)}, {FIELD(T, calls_refused)}, {FIELD(T, same_output)},
    {FIELD(T, failure)}, {FIELD_OF(T, verdict, &standing_codec), .sparse = true},
    {FIELD(T, dropped)}, {FIELD(T, overran)});
#undef T

#define T struct tune_target
static const struct codec target_codec = OBJECT_CODEC(T, {FIELD(T, allocation)},
    {FIELD(T, allocation_name)}, {FIELD(T, bytes)}, {FIELD(T, kernel)}, {FIELD(T, launches)},
    {FIELD(T, faulting_launches)}, {FIELD(T, code)});
#undef T

#define T struct tune_ranking
const struct codec tune_ranking_codec = OBJECT_CODEC(T, {FIELD(T, rounds)}, {FIELD(T, best)},
    {FIELD_OF(T, baseline, POINTER_CODEC_TO(&trial_codec))},
    {FIELD_OF(T, policies, LIST_CODEC_OF(&trial_codec)), .required = true},
    {FIELD_OF(T, targets, LIST_CODEC_OF(&target_codec)), .required = true},
    {FIELD_OF(T, plan, POINTER_CODEC_TO(&plan_codec))},
    {FIELD_OF(T, command, LIST_CODEC_OF(&codec_text))}, {FIELD(T, gpu)}, {FIELD(T, allocation)},
    {FIELD(T, runs)}, {FIELD(T, duration_ns)}, {FIELD(T, stopped_by)}, {FIELD(T, range)},
    {FIELD(T, against)}, {FIELD_OF(T, untried, LIST_CODEC_OF(&codec_text)), .sparse = true});
#undef T
/* clang-format on */

struct spread {
    double low, median, high;
};

/* From 7 runs on, one in six at each end is set aside as an outlier. */
static struct spread spread_of(const double *samples, size_t count)
{
    size_t set_aside = count > 1 ? (count - 1) / 6 : 0;
    double edge = count > 1 ? (double)set_aside / (double)(count - 1) : 0;
    for (size_t i = 0; i < count; i++)
        if (isnan(samples[i]))
            return (struct spread){NAN, NAN, NAN};
    return (struct spread){stats_quantile(samples, count, edge), stats_median(samples, count),
                           stats_quantile(samples, count, 1 - edge)};
}

/* The noise is how far apart the medians must be for the two sets of runs not to overlap. */
static struct timing timing_of(const struct candidate *candidate, const struct candidate *baseline,
                               enum measure measure, struct arena *arena)
{
    struct spread ours = spread_of(candidate->samples[measure], candidate->runs);
    struct spread theirs = spread_of(baseline->samples[measure], baseline->runs);
    struct timing timing = {ours.median, .speedup = NAN, .noise_ns = NAN, .change = DIFFERENCE_END};
    for (size_t i = 0; i < candidate->runs; i++)
        *ARENA_APPEND(arena, timing.samples) = candidate->samples[measure][i];
    double gain = theirs.median - ours.median;
    double overlap = gain >= 0 ? (theirs.median - theirs.low) + (ours.high - ours.median)
                               : (theirs.high - theirs.median) + (ours.median - ours.low);
    if (candidate == baseline || isnan(overlap) ||
        SMALLER(candidate->runs, baseline->runs) < FEWEST_ROUNDS)
        return timing;
    timing.speedup = theirs.median / ours.median;
    timing.noise_ns = fmax(overlap, LEAST_NOISE * theirs.median);
    timing.change = gain > timing.noise_ns    ? DIFFERENCE_FASTER
                    : -gain > timing.noise_ns ? DIFFERENCE_SLOWER
                                              : DIFFERENCE_SAME;
    return timing;
}

static enum standing standing_of(const struct candidate *candidate, const struct trial *trial,
                                 enum measure measure)
{
    static const enum standing by_change[DIFFERENCE_END + 1] = {
        [DIFFERENCE_FASTER] = STANDING_HELPS,
        [DIFFERENCE_SLOWER] = STANDING_HURTS,
        [DIFFERENCE_SAME] = STANDING_NO_CHANGE,
        [DIFFERENCE_END] = STANDING_UNPROVEN};
    if (candidate->failure)
        return STANDING_FAILED;
    if (trial->same_output == TRUTH_NO)
        return STANDING_CHANGES_OUTPUT;
    if (candidate->overran)
        return STANDING_HURTS;
    if (candidate->plan && candidate->calls == 0 && candidate->helped_bytes == 0 &&
        !candidate->plan->huge_pages)
        return STANDING_NOT_APPLIED;
    return by_change[trial->timings[measure].change];
}

static struct trial trial_of(const struct candidate *candidate, const struct trials *trials)
{
    const struct candidate *baseline = trials->candidates;
    struct timing untimed = {NAN, .speedup = NAN, .noise_ns = NAN, .change = DIFFERENCE_END};
    struct trial trial = {.name = candidate->name,
                          .gpu_step = untimed,
                          .kernels = untimed,
                          .h2d_bytes = candidate->h2d_bytes,
                          .d2h_bytes = candidate->d2h_bytes,
                          .calls = candidate->calls,
                          .calls_refused = candidate->calls_refused,
                          .same_output = candidate_keeps_output(candidate, baseline),
                          .printed = candidate->output.runs ? truth_of(candidate->output.printed)
                                                            : TRUTH_UNKNOWN,
                          .failure = candidate->failure,
                          .dropped = candidate->dropped,
                          .overran = candidate->overran};
    for (enum measure measure = 0; measure < MEASURE_END; measure++)
        trial.timings[measure] = timing_of(candidate, baseline, measure, trials->arena);
    trial.verdict = candidate == baseline ? STANDING_END
                                          : standing_of(candidate, &trial, trials_measure(trials));
    return trial;
}

/* Within one verdict, those that ran every round come first, and then the fastest. */
static int best_first(const void *left, const void *right, void *measure)
{
    const struct trial *a = left, *b = right;
    double first = a->timings[*(enum measure *)measure].median_ns,
           second = b->timings[*(enum measure *)measure].median_ns;
    if (a->verdict != b->verdict)
        return a->verdict < b->verdict ? -1 : 1;
    return a->dropped != b->dropped ? a->dropped - b->dropped : (first > second) - (first < second);
}

/* The call that does in the source what the plan does to the allocation; POLICY_END for none. */
static enum policy policy_in(const struct plan *plan, const struct summary_allocation *allocation)
{
    for (size_t i = 0; plan && i < plan->sites.count; i++) {
        const struct plan_site *site = &plan->sites.items[i];
        int64_t ordinal = site->site_id ? allocation->site_ordinal : allocation->ordinal;
        if ((site->site_id && !text_equal(site->site_id, allocation->site_id)) ||
            (site->ordinal > 0 && site->ordinal != ordinal))
            continue;
        if (site->treatment.advice != POLICY_END)
            return site->treatment.advice;
        return site->treatment.prefetch == PREFETCH_ALWAYS ? POLICY_PREFETCH : POLICY_END;
    }
    return POLICY_END;
}

static void list_targets(struct tune_ranking *ranking, const struct trace_summary *learnt,
                         struct arena *arena)
{
    struct id_table positions = {0};
    LIST_FOR_EACH (allocation, learnt->allocations)
        if ((ranking->allocation < 0 || allocation->id == ranking->allocation) &&
            allocation->ordinal > 0)
            id_table_add(&positions, 0, (uint64_t)allocation->id,
                         (uint32_t)(allocation - learnt->allocations.items) + 1);
    LIST_FOR_EACH (kernel, learnt->kernels)
        LIST_FOR_EACH (use, kernel->allocations) {
            uint32_t position = id_table_get(&positions, 0, (uint64_t)use->id);
            if (position == 0)
                continue;
            const struct summary_allocation *allocation = &learnt->allocations.items[position - 1];
            enum policy policy = policy_in(ranking->plan, allocation);
            *ARENA_APPEND(arena, ranking->targets) = (struct tune_target){
                allocation->id,
                allocation->name,
                allocation->bytes,
                kernel->short_name,
                kernel->launches,
                use->launches,
                advice_call_text(advice_call_of(policy), allocation->language)};
        }
    id_table_free(&positions);
}

const struct trial *tune_best(const struct tune_ranking *ranking)
{
    LIST_FOR_EACH (trial, ranking->policies)
        if (text_equal(trial->name, ranking->best))
            return trial;
    return NULL;
}

static const struct candidate *candidate_of(const struct trials *trials, const struct trial *trial)
{
    const struct candidate *candidate = trials->candidates;
    while (candidate->name != trial->name)
        candidate++;
    return candidate;
}

/* Of those that help, the simplest that the fastest is not clearly faster than. It moves to the
 * top. */
static void prefer_simplest(struct tune_ranking *ranking, const struct trials *trials)
{
    struct trial *first = ranking->policies.items, *best = first;
    const struct candidate *fastest = candidate_of(trials, first);
    LIST_FOR_EACH (trial, ranking->policies) {
        const struct candidate *candidate = candidate_of(trials, trial);
        if (trial->verdict == STANDING_HELPS &&
            candidate->complexity < candidate_of(trials, best)->complexity &&
            timing_of(fastest, candidate, trials_measure(trials), trials->arena).change !=
                DIFFERENCE_FASTER)
            best = trial;
    }
    struct trial chosen = *best;
    memmove(first + 1, first, (size_t)(best - first) * sizeof *first);
    *first = chosen;
}

static void choose_best(struct tune_ranking *ranking, const struct trials *trials)
{
    const struct trial *first = ranking->policies.items;
    if (!first || first->verdict != STANDING_HELPS)
        return;
    prefer_simplest(ranking, trials);
    ranking->best = first->name;
    const struct plan *plan = candidate_of(trials, first)->plan;
    if (!plan)
        return;
    ranking->plan = arena_alloc(trials->arena, 1, sizeof *ranking->plan);
    *ranking->plan = *plan;
    /* A plan is meant to be committed, and an argument may be a secret. */
    if (trials->command.count > 0)
        *ARENA_APPEND(trials->arena, ranking->plan->command) = basename(trials->command.items[0]);
    ranking->plan->speedup = round(first->timings[trials_measure(trials)].speedup * 100) / 100;
}

struct tune_ranking tune_rank(const struct trials *trials, const struct trace_summary *learnt,
                              int64_t allocation)
{
    const struct candidate *baseline = trials->candidates;
    struct arena *arena = trials->arena;
    enum measure measure = trials_measure(trials);
    struct tune_ranking ranking = {
        .command = trials->command,
        .gpu = learnt->gpu,
        .range = trials->range,
        .untried = trials->untried,
        .against = trials->count > 1 && baseline[1].words ? baseline[1].name : NULL,
        .allocation = allocation == EVERY_ALLOCATION ? COUNT_UNKNOWN : allocation,
        .rounds = (int64_t)baseline->runs,
        .runs = trials->program->runs,
        .duration_ns = clock_now() - trials->began,
        .stopped_by = trials->program->interruption.signal ? "interrupt"
                      : trials->out_of_time                ? "budget"
                                                           : NULL,
    };
    if (baseline->output.runs > 0) {
        ranking.baseline = arena_alloc(arena, 1, sizeof *ranking.baseline);
        *ranking.baseline = trial_of(baseline, trials);
    }
    for (const struct candidate *each = baseline + 1; each < baseline + trials->count; each++)
        if (each->output.runs > 0 || each->dropped)
            *ARENA_APPEND(arena, ranking.policies) = trial_of(each, trials);
    if (ranking.policies.count > 0)
        qsort_r(ranking.policies.items, ranking.policies.count, sizeof(struct trial), best_first,
                &measure);
    choose_best(&ranking, trials);
    list_targets(&ranking, learnt, arena);
    return ranking;
}
