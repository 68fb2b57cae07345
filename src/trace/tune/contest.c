#include "trace/tune/contest.h"

#include <math.h>

#include "common/base/clock.h"
#include "common/base/debug.h"
#include "common/host/stats.h"

/* A run is ended once it has taken this many times the program's own, and a little more. */
#define OVERRUN 2.5
#define OVERRUN_SLACK (500.0 * MILLISECOND)

struct entrant *contest_enter(struct contest *contest, const char *name, struct plan plan)
{
    if (contest->count == MOST_ENTRANTS)
        return NULL;
    struct entrant *entrant = &contest->entrants[contest->count++];
    *entrant = (struct entrant){.name = name,
                                .plan = plan,
                                .policy = POLICY_END,
                                .h2d_bytes = COUNT_UNKNOWN,
                                .d2h_bytes = COUNT_UNKNOWN};
    return entrant;
}

/* Of the whole process; 0 before its first run. */
static double own_time(const struct contest *contest)
{
    const struct entrant *baseline = contest->entrants;
    return baseline->runs ? stats_median(baseline->samples[MEASURE_PROGRAM], baseline->runs) : 0;
}

static int64_t time_left(const struct contest *contest)
{
    return contest->budget ? contest->began + contest->budget - clock_now() : INT64_MAX;
}

bool contest_affords(const struct contest *contest, size_t runs)
{
    return (double)runs * own_time(contest) < (double)time_left(contest);
}

static bool is_over(const struct contest *contest)
{
    return contest->out_of_time || contest->interruption || *contest->failure.message;
}

/* False if it did not run to its end. Either way, free the run's summary. */
static bool run(struct contest *contest, struct entrant *entrant, bool counted,
                struct rehearsal *run)
{
    struct recording_request request = contest->request;
    bool is_baseline = entrant == contest->entrants;
    int64_t left = time_left(contest);
    int64_t patience =
        is_baseline ? INT64_MAX : (int64_t)(OVERRUN * own_time(contest) + OVERRUN_SLACK);
    *run = (struct rehearsal){0};
    contest->out_of_time |= !counted && !contest_affords(contest, 1);
    if (is_over(contest))
        return false;
    request.about.level = LEVEL_COUNTS;
    request.source = counted ? request.source : SOURCE_NONE;
    request.time_kernels = !counted;
    request.plan = is_baseline ? NULL : &entrant->plan;
    request.links_only = entrant->policy != POLICY_END;
    request.time_limit =
        SMALLER(left, patience) == INT64_MAX ? 0 : LARGER(SMALLER(left, patience), 1);
    contest->runs++;
    struct error error;
    if (!rehearse(request, run, &contest->failure) ||
        (contest->interruption = run->recording.interruption))
        return false;
    if (run->recording.overran) {
        contest->out_of_time |= left <= patience;
        entrant->overran |= left > patience && !counted;
    } else if (rehearsal_succeeded(run, &error)) {
        return true;
    } else if (is_baseline) {
        error_format(&contest->failure, "with nothing injected, %.200s", error.message);
    } else {
        entrant->failure = arena_text(contest->arena, error.message);
    }
    entrant->dropped |= entrant->overran || entrant->failure;
    return false;
}

static void take_sample(struct entrant *entrant, const struct rehearsal *run)
{
    const struct trace_summary *summary = &run->recording.summary;
    const struct account *account = &run->recording.account;
    const int64_t times[MEASURE_END] = {summary->duration_ns, summary->working_time_ns,
                                        summary->gpu_step_time_ns, summary->kernel_time_ns};
    for (int measure = 0; measure < MEASURE_END; measure++)
        entrant->samples[measure][entrant->runs] =
            times[measure] < 0 ? NAN : (double)times[measure];
    entrant->output_hashes[entrant->runs++] = run->output_hash;
    entrant->peak_bytes = run->recording.peak_bytes;
    entrant->calls = account_calls(account);
    entrant->calls_refused = account->of[ACCOUNT_FAILED_CALLS] + account->of[ACCOUNT_OVER_BUDGET];
    entrant->helped_bytes = account->of[ACCOUNT_FILLED_BYTES] + account->of[ACCOUNT_FETCHED_BYTES];
    debug("tune", "%s: %jd ns of work", entrant->name, (intmax_t)times[MEASURE_WORK]);
}

bool contest_time(struct contest *contest, struct entrant *entrant)
{
    struct rehearsal rehearsal;
    if (run(contest, entrant, false, &rehearsal) && entrant->runs < MOST_ROUNDS)
        take_sample(entrant, &rehearsal);
    trace_summary_free(&rehearsal.recording.summary);
    return !is_over(contest);
}

void contest_count(struct contest *contest, struct entrant *entrant)
{
    struct rehearsal rehearsal = {0};
    if (contest_affords(contest, 1) && run(contest, entrant, true, &rehearsal)) {
        entrant->h2d_bytes = rehearsal.recording.summary.totals.counts.of[COUNT_H2D_BYTES];
        entrant->d2h_bytes = rehearsal.recording.summary.totals.counts.of[COUNT_D2H_BYTES];
    }
    trace_summary_free(&rehearsal.recording.summary);
}

static bool always_prints(const struct entrant *entrant, uint64_t hash)
{
    for (size_t i = 0; i < entrant->runs; i++)
        if (entrant->output_hashes[i] != hash)
            return false;
    return true;
}

/* One run cannot show that the program's own output is steady. */
enum truth entrant_keeps_output(const struct entrant *entrant, const struct entrant *baseline)
{
    uint64_t own = baseline->output_hashes[0];
    if (entrant->runs == 0 || baseline->runs == 0 || !always_prints(baseline, own))
        return TRUTH_UNKNOWN;
    return always_prints(entrant, own) ? TRUTH_YES : baseline->runs > 1 ? TRUTH_NO : TRUTH_UNKNOWN;
}

double entrant_time(const struct contest *contest, const struct entrant *entrant)
{
    double time = stats_median(entrant->samples[MEASURE_WORK], entrant->runs);
    return isnan(time) || entrant->failure || entrant->overran ||
                   entrant_keeps_output(entrant, contest->entrants) == TRUTH_NO
               ? INFINITY
               : time;
}
