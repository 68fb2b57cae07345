#include "tune/search.h"

#include <math.h>

#include "common/base/format.h"
#include "common/host/stats.h"
#include "plan/derive.h"

/* The baseline, plain boost, the best plan, and that without huge pages if it has them. */
#define MOST_FINALISTS 4
/* A variation is run once; if that leads, it and the plan that it varies are run once more. */
#define RUNS_FOR_A_VARIATION 3
/* Two runs of each are all there is to go by, so a small lead is not believed. */
#define CLEAR_LEAD 1.05
#define CLEAR_LOSS 1.5
/* Of host memory: the ends of a few arrays and heaps, each rounded up to a huge page. */
#define SLIGHT_GROWTH ((int64_t)(32 * MIB))

#define FOR_EACH_RIVAL(each, trials)                           \
    for (struct candidate * (each) = (trials)->candidates + 1; \
         (each) < (trials)->candidates + (trials)->count; (each)++)

static size_t count_standing(struct trials *trials)
{
    size_t standing = 0;
    FOR_EACH_RIVAL (each, trials)
        standing += !each->dropped;
    return standing;
}

/* The fastest or the slowest of those not dropped; NULL if there is none. */
static struct candidate *extreme(struct trials *trials, bool fastest)
{
    struct candidate *found = NULL;
    FOR_EACH_RIVAL (each, trials)
        if (!each->dropped &&
            (!found || (candidate_time(trials, each) < candidate_time(trials, found)) == fastest))
            found = each;
    return found;
}

/* Where memory is used sparsely, each touch takes a whole huge page. */
static void refuse_growth(struct candidate *tried, const struct candidate *before,
                          struct arena *arena)
{
    int64_t growth = tried->peak_bytes - before->peak_bytes;
    if (growth <= LARGER(before->peak_bytes / 10, SLIGHT_GROWTH))
        return;
    tried->failure = arena_format(arena, "it took %s more host memory", format_bytes(growth).text);
    tried->dropped = true;
}

/* Whether its slowest run is clearly faster than the other's fastest. */
static bool leads(const struct trials *trials, const struct candidate *one,
                  const struct candidate *other)
{
    enum measure measure = trials_measure(trials);
    return isfinite(candidate_time(trials, one)) &&
           (!isfinite(candidate_time(trials, other)) ||
            CLEAR_LEAD * stats_quantile(one->samples[measure], one->runs, 1) <
                stats_quantile(other->samples[measure], other->runs, 0));
}

/* Returns the better of the two. */
static struct candidate *try_variation(struct trials *trials, struct candidate *best,
                                       const struct variation *variation)
{
    struct plan varied = plan_copy(best->plan, trials->arena);
    variation_apply(variation, &varied);
    struct candidate *tried =
        trials_enter(trials, arena_format(trials->arena, "%s + %s", best->name, variation->name),
                     &varied, best->complexity + 1);
    if (!tried)
        return best;
    bool goes_on = trials_time(trials, tried);
    if (variation->huge_pages)
        refuse_growth(tried, best, trials->arena);
    bool wins = goes_on && leads(trials, tried, best) &&
                (best->dropped || trials_time(trials, best)) && trials_time(trials, tried) &&
                leads(trials, tried, best);
    /* Huge pages can cost much memory at another input, so they must win the finals too. */
    (wins ? best : tried)->dropped |= !(wins && variation->huge_pages);
    return wins ? tried : best;
}

/*
 * The finals must still fit after it. So must a turn for huge pages, which come last; but not at
 * the cost of the first variation, which answers the trace's costliest finding.
 */
static bool has_room_for(const struct trials *trials, const struct variations *variations,
                         const struct variation *variation)
{
    bool keeps_a_turn = variations->items[variations->count - 1].huge_pages &&
                        !variation->huge_pages && variation != variations->items;
    size_t turns = keeps_a_turn ? 2 : 1;
    size_t finalists = keeps_a_turn || variation->huge_pages ? MOST_FINALISTS : MOST_FINALISTS - 1;
    return trials->count + turns <= MOST_CANDIDATES &&
           trials_afford(trials, turns * RUNS_FOR_A_VARIATION + finalists * FEWEST_ROUNDS);
}

/* Each variation is tried on the best plan so far, and stays in it if it clearly helps. */
static void screen(struct trials *trials, const struct plan *plan,
                   const struct variations *variations, const struct search_options *options)
{
    struct plan plain = plan_of(TREATMENT_AUTO);
    if (options->allocation == EVERY_ALLOCATION &&
        !trials_time(trials, trials_enter(trials, "boost", &plain, 0)))
        return;
    struct candidate *best = trials_enter(trials, "plan", plan, 1);
    if (!trials_time(trials, best))
        return;
    LIST_FOR_EACH (variation, *variations) {
        if (has_room_for(trials, variations, variation))
            best = try_variation(trials, best, variation);
        else
            *ARENA_APPEND(trials->arena, trials->untried) = variation->name;
    }
    /* The runs that chose a finalist were its lucky ones, so the finals start afresh. */
    if (trials->program->interruption.signal ||
        !trials_afford(trials, (count_standing(trials) + 1) * FEWEST_ROUNDS))
        return;
    for (size_t i = 0; i < trials->count; i++)
        if (!trials->candidates[i].dropped)
            trials->candidates[i].runs = 0;
}

static void drop_losers(struct trials *trials, size_t rounds_done)
{
    struct candidate *worst;
    while (rounds_done > 0 && count_standing(trials) > 1 && (worst = extreme(trials, false))) {
        bool lost = rounds_done >= FEWEST_ROUNDS &&
                    candidate_time(trials, worst) >
                        CLEAR_LOSS * candidate_time(trials, extreme(trials, true));
        bool starves_the_best =
            rounds_done < FEWEST_ROUNDS &&
            !trials_afford(trials, (count_standing(trials) + 1) * (FEWEST_ROUNDS - rounds_done));
        if (!lost && !starves_the_best)
            return;
        worst->dropped = true;
    }
}

/* Another starts each round, so that none always follows the same one. The baseline starts the
 * first. */
static void run_rounds(struct trials *trials, size_t rounds)
{
    for (size_t round = trials->candidates->runs; round < rounds && count_standing(trials) > 0;
         round++) {
        drop_losers(trials, round);
        if (!trials_afford(trials, count_standing(trials) + 1)) {
            trials->out_of_time = trials->budget > 0;
            return;
        }
        for (size_t turn = 0; turn < trials->count; turn++) {
            struct candidate *candidate = &trials->candidates[(round + turn) % trials->count];
            if (!candidate->dropped && !trials_time(trials, candidate))
                return;
        }
    }
}

static bool has_anything_to_try(const struct trace_summary *learnt, const struct plan *plan,
                                const struct search_options *options)
{
    LIST_FOR_EACH (site, plan->sites)
        if (site->kernels.count > 0 || (!options->policies && learnt->findings.count > 0))
            return true;
    return false;
}

static void enter_policies(struct trials *trials, const struct trace_summary *learnt,
                           const struct search_options *options)
{
    for (enum policy policy = 0; policy < POLICY_END; policy++)
        if (options->policies >> policy & 1) {
            struct plan plan = plan_for_policy(learnt, options->allocation, policy, trials->arena);
            plan_boost_other_sites(&plan, learnt, trials->arena);
            trials_enter(trials, policy_names[policy], &plan, 0);
        }
}

static void allow_runs(struct trials *trials, const struct search_options *options, size_t runs)
{
    trials->most_runs = SMALLER(trials->program->runs + (int64_t)runs,
                                options->is_limited ? USUAL_RUNS : INT64_MAX);
}

void search_plans(struct trials *trials, const struct trace_summary *learnt,
                  const struct search_options *options)
{
    struct candidate *baseline = trials_enter(trials, "as it is", NULL, 0);
    struct plan plan = plan_from_evidence(learnt, options->allocation, trials->arena);
    baseline->h2d_bytes = learnt->totals.counts.of[COUNT_H2D_BYTES];
    baseline->d2h_bytes = learnt->totals.counts.of[COUNT_D2H_BYTES];
    if (!has_anything_to_try(learnt, &plan, options))
        return;
    if (options->policies) {
        enter_policies(trials, learnt, options);
        allow_runs(trials, options, trials->count * (options->rounds + 1) - 1);
    } else {
        struct variations variations =
            variations_of(learnt, &plan, options->allocation, trials->arena);
        allow_runs(trials, options,
                   3 + RUNS_FOR_A_VARIATION * SMALLER(variations.count, MOST_CANDIDATES) +
                       MOST_FINALISTS * options->rounds + 1);
        if (trials_time(trials, baseline))
            screen(trials, &plan, &variations, options);
    }
    run_rounds(trials, options->rounds);
    FOR_EACH_RIVAL (each, trials)
        if (!each->dropped && (options->policies || each == extreme(trials, true)))
            trials_count(trials, each);
    trials_restore_files(trials);
}

void search_against(struct trials *trials, const char *name, char *const *words, size_t rounds)
{
    trials_enter(trials, "as it is", NULL, 0);
    trials_enter(trials, name, NULL, 0)->words = words;
    trials->most_runs = 2 * (int64_t)rounds;
    run_rounds(trials, rounds);
    trials_restore_files(trials);
}
