#include "trace/tuning.h"

static void take_sample(struct trial *trial, const struct rehearsal *run)
{
    static const char *const keys[MEASURE_END] = {"duration_ns", "working_time_ns",
                                                  "gpu_step_time_ns", "kernel_time_ns"};
    const json_t *summary = run->recording.summary;
    for (int measure = 0; measure < MEASURE_END; measure++)
        trial->samples[measure][trial->runs] = get_number(summary, keys[measure]);
    trial->output_hashes[trial->runs++] = run->output_hash;
    trial->calls = LARGER(get_count(summary, "what_if.calls"), 0);
    trial->calls_refused = LARGER(get_count(summary, "what_if.failed"), 0) +
                           LARGER(get_count(summary, "what_if.over_budget"), 0);
    trial->h2d_bytes = get_count(summary, "totals.h2d_bytes");
    trial->d2h_bytes = get_count(summary, "totals.d2h_bytes");
}

bool tuning_round(const struct recording_request *request, struct trial *trials, size_t count,
                  size_t round, int *interruption, struct error *error)
{
    for (size_t turn = 0; turn < count; turn++) {
        struct trial *trial = &trials[(round + turn) % count];
        struct recording_request timed = *request;
        struct rehearsal run;
        if (*trial->failure.message)
            continue;
        timed.level = LEVEL_COUNTS;
        timed.time_kernels = true;
        timed.policy = trial->policy;
        timed.plan = trial == trials ? NULL : request->plan;
        if (!rehearse(timed, &run, error))
            return false;
        if (rehearsal_succeeded(&run, &trial->failure))
            take_sample(trial, &run);
        json_decref(run.recording.summary);
        if ((*interruption = run.recording.interruption))
            return error_set(error, "interrupted");
        if (*trials->failure.message)
            return error_set(error, "with nothing injected, %.200s", trials->failure.message);
    }
    return true;
}
