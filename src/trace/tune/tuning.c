#include "trace/tune/tuning.h"

#include <math.h>

#include "common/base/format.h"
#include "trace/tune/candidates.h"

/* Timed runs load CUPTI, and so take longer than the program does alone. */
#define LOADED_SHARE 0.85
/* With the baseline, these go on to the interleaved rounds. */
#define FINALISTS 2
/* One run of each is all there is to go by, so a small lead is not believed. */
#define CLEAR_LEAD 1.05
#define CLEAR_LOSS 1.5
/* Of host memory: the ends of a few arrays and heaps, each rounded up to a huge page. */
#define SLIGHT_GROWTH ((int64_t)(32 * MIB))

static size_t count_standing(const struct contest *contest)
{
    size_t standing = 0;
    for (size_t i = 1; i < contest->count; i++)
        standing += !contest->entrants[i].dropped;
    return standing;
}

/* The fastest or the slowest of those not dropped; NULL if there is none. */
static struct entrant *extreme(struct contest *contest, bool fastest)
{
    struct entrant *found = NULL;
    for (struct entrant *each = contest->entrants + 1; each < contest->entrants + contest->count;
         each++)
        if (!each->dropped &&
            (!found || (entrant_time(contest, each) < entrant_time(contest, found)) == fastest))
            found = each;
    return found;
}

static bool try_plan(struct contest *contest, const char *name, struct plan plan,
                     struct entrant **entered)
{
    *entered = contest_enter(contest, name, plan);
    return *entered && contest_time(contest, *entered);
}

static bool leaves_the_finals(const struct contest *contest)
{
    return contest->count + 1 < MOST_ENTRANTS &&
           contest_affords(contest, 1 + (FINALISTS + 1) * (FEWEST_ROUNDS - 1) + 1);
}

/* Where memory is used sparsely, each touch takes a whole huge page. */
static void refuse_growth(struct entrant *tried, const struct entrant *before, struct arena *arena)
{
    int64_t growth = tried->peak_bytes - before->peak_bytes;
    if (growth <= LARGER(before->peak_bytes / 10, SLIGHT_GROWTH))
        return;
    tried->failure = arena_format(arena, "it took %s more host memory", format_bytes(growth).text);
    tried->dropped = true;
}

/* Each variation is tried on the best plan so far, and stays in it if it clearly helps. */
static void search(struct contest *contest, const struct trace_summary *learnt, struct plan plan,
                   const struct tuning_options *options)
{
    struct entrant *best, *tried;
    if ((options->allocation == EVERY_ALLOCATION &&
         !try_plan(contest, "boost", plan_of(TREATMENT_AUTO), &tried)) ||
        !try_plan(contest, "plan", plan, &best))
        return;
    struct variations variations =
        variations_of(learnt, &plan, options->allocation, contest->arena);
    LIST_FOR_EACH (variation, variations) {
        struct plan varied = plan_copy(&best->plan, contest->arena);
        variation_apply(variation, &varied);
        if (!leaves_the_finals(contest) ||
            !try_plan(contest, arena_format(contest->arena, "%s + %s", best->name, variation->name),
                      varied, &tried))
            break;
        if (variation->huge_pages)
            refuse_growth(tried, best, contest->arena);
        double gain = entrant_time(contest, best) / entrant_time(contest, tried);
        if (gain > CLEAR_LEAD && isfinite(gain) && variation->site != SIZE_MAX)
            tried->plan.sites.items[variation->site].speedup = gain;
        best = gain > CLEAR_LEAD ? tried : best;
    }
    while (count_standing(contest) > FINALISTS)
        extreme(contest, false)->dropped = true;
}

static void try_policies(struct contest *contest, const struct trace_summary *learnt,
                         const struct tuning_options *options)
{
    for (enum policy policy = 0; policy < POLICY_END; policy++) {
        if (!(options->policies >> policy & 1))
            continue;
        struct entrant *entrant =
            contest_enter(contest, policy_names[policy],
                          plan_for_policy(learnt, options->allocation, policy, contest->arena));
        entrant->policy = policy;
        contest_time(contest, entrant);
    }
}

/* Another starts each round, so that none always follows the same one. */
static bool run_round(struct contest *contest, size_t round)
{
    for (size_t turn = 0; turn < contest->count; turn++) {
        struct entrant *entrant = &contest->entrants[(round + turn) % contest->count];
        if (!entrant->dropped && !contest_time(contest, entrant))
            return false;
    }
    return true;
}

static void drop_losers(struct contest *contest, size_t rounds_done)
{
    struct entrant *worst;
    while (count_standing(contest) > 1 && (worst = extreme(contest, false))) {
        bool lost = entrant_time(contest, worst) >
                    CLEAR_LOSS * entrant_time(contest, extreme(contest, true));
        /* The best must get its fewest rounds; after those, the others give way to more of it. */
        size_t ahead = rounds_done < FEWEST_ROUNDS ? FEWEST_ROUNDS - rounds_done : 1;
        if (!lost && contest_affords(contest, (count_standing(contest) + 1) * ahead))
            return;
        worst->dropped = true;
    }
}

static bool has_anything_to_try(const struct trace_summary *learnt, const struct plan *plan,
                                const struct tuning_options *options)
{
    LIST_FOR_EACH (site, plan->sites)
        if (site->kernels.count > 0 || (!options->policies && learnt->findings.count > 0))
            return true;
    return false;
}

void tuning_run(struct contest *contest, const struct trace_summary *learnt,
                const struct tuning_options *options)
{
    struct entrant *baseline = contest_enter(contest, "as it is", plan_of(TREATMENT_NONE));
    struct plan plan = plan_from_evidence(learnt, options->allocation, contest->arena);
    baseline->h2d_bytes = learnt->totals.counts.of[COUNT_H2D_BYTES];
    baseline->d2h_bytes = learnt->totals.counts.of[COUNT_D2H_BYTES];
    if (!has_anything_to_try(learnt, &plan, options) || !contest_time(contest, baseline))
        return;
    if (options->own_budget)
        contest->budget =
            (int64_t)(BUDGET_IN_RUNS * LOADED_SHARE * baseline->samples[MEASURE_PROGRAM][0]);
    if (options->policies)
        try_policies(contest, learnt, options);
    else
        search(contest, learnt, plan, options);
    for (size_t round = 1; round < options->rounds && count_standing(contest) > 0; round++) {
        drop_losers(contest, round);
        size_t for_counting = round >= FEWEST_ROUNDS;
        if (!contest_affords(contest, count_standing(contest) + 1 + for_counting) ||
            !run_round(contest, round))
            break;
    }
    for (size_t i = 1; i < contest->count; i++) {
        struct entrant *each = &contest->entrants[i];
        if (!each->dropped && (options->policies || each == extreme(contest, true)))
            contest_count(contest, each);
    }
}
