#include "support/unit.h"

#include <math.h>

#include "plan/derive.h"
#include "ranking_text.h"

#define ROUNDS 5

static struct arena arena;
static struct tune_ranking ranking;
static struct trace_summary learnt = {
    .allocations = {&(struct summary_allocation){
                        .id = 1, .name = "#1 main (a.cu:3)", .ordinal = 1, .bytes = 4096},
                    1, 1},
    .kernels = {&(struct summary_kernel){.short_name = "sum",
                                         .name_id = "0x1",
                                         .allocations = {&(struct summary_use){1, 1}, 1, 1}},
                1, 1}};

/* Samples lie within `spread` of the median. */
static struct candidate candidate_of(enum policy policy, double work, double spread)
{
    static struct plan plans[POLICY_END];
    struct candidate candidate = {
        .name = "as it is", .runs = ROUNDS, .output = {ROUNDS, .printed = true}};
    if (policy != POLICY_END) {
        plans[policy] = plan_for_policy(&learnt, EVERY_ALLOCATION, policy, &arena);
        candidate.name = policy_names[policy];
        candidate.plan = &plans[policy];
        candidate.calls = 1;
    }
    for (int run = 0; run < ROUNDS; run++) {
        double factor = 1 + spread * (run - 2) / 2;
        candidate.samples[MEASURE_PROGRAM][run] = 1e9 + work * factor;
        candidate.samples[MEASURE_WORK][run] = work * factor;
    }
    return candidate;
}

static json_t *rank(const struct candidate *candidates, size_t count)
{
    static struct repeated_program program;
    static struct trials trials;
    static const char *command[] = {"/opt/bin/solver", "--licence", "1234"};
    trials = (struct trials){
        .arena = &arena, .program = &program, .command = {command, 3, 3}, .count = count};
    memcpy(trials.candidates, candidates, count * sizeof *candidates);
    ranking = tune_rank(&trials, &learnt, EVERY_ALLOCATION);
    return json_keep(&arena, codec_write(&tune_ranking_codec, &ranking));
}

static void assert_place(const json_t *tuning, size_t place, const char *name, const char *verdict)
{
    const json_t *trial = json_array_get(get(tuning, "policies"), place);
    assert_string_equal(get_text(trial, "name", ""), name);
    assert_string_equal(get_text(trial, "verdict", ""), verdict);
}

TEST(the_fastest_that_helps_is_best)
{
    struct candidate all[] = {
        candidate_of(POLICY_END, 100e6, 0.03),
        candidate_of(POLICY_PREFETCH, 130e6, 0.03),
        candidate_of(POLICY_PREFERRED_GPU, 101e6, 0.03),
        candidate_of(POLICY_PREFERRED_CPU, 80e6, 0.03),
        candidate_of(POLICY_ACCESSED_BY, 50e6, 0.03),
    };
    json_t *tuning = rank(all, LENGTH_OF(all));
    assert_place(tuning, 0, "accessed-by", "helps");
    assert_place(tuning, 1, "preferred-cpu", "helps");
    assert_place(tuning, 2, "preferred-gpu", "no_change");
    assert_place(tuning, 3, "prefetch", "hurts");
    assert_says(&ranking, "Best: accessed-by, which makes the program's work 2.00x as fast");
    assert_says(&ranking, "cudaMemAdviseSetAccessedBy");
    assert_int_equal(ranking.plan->command.count, 1);
    assert_string_equal(ranking.plan->command.items[0], "solver");
}

TEST(the_simpler_plan_wins_a_tie_and_only_a_tie)
{
    const struct {
        double work;
        const char *best;
    } cases[] = {{49e6, "prefetch"}, {40e6, "read-mostly"}};
    for (size_t i = 0; i < LENGTH_OF(cases); i++) {
        struct candidate all[] = {candidate_of(POLICY_END, 100e6, 0.03),
                                  candidate_of(POLICY_READ_MOSTLY, cases[i].work, 0.03),
                                  candidate_of(POLICY_PREFETCH, 50e6, 0.03)};
        all[1].complexity = 1;
        assert_place(rank(all, LENGTH_OF(all)), 0, cases[i].best, "helps");
        assert_string_equal(ranking.best, cases[i].best);
    }
}

TEST(nothing_is_claimed_from_fewer_than_three_runs)
{
    for (size_t few = 0; few < 2; few++) {
        struct candidate all[] = {candidate_of(POLICY_END, 100e6, 0),
                                  candidate_of(POLICY_PREFETCH, 10e6, 0)};
        all[few].runs = 2;
        assert_place(rank(all, LENGTH_OF(all)), 0, "prefetch", "unproven");
        assert_null(ranking.plan);
        assert_true(isnan(ranking.policies.items->timings[MEASURE_WORK].speedup));
        assert_says(&ranking, "No candidate ran often enough to be judged.");
    }
}

TEST(overlapping_runs_and_tiny_gains_are_noise)
{
    const double cases[][2] = {{0.85, 0.1}, {0.99, 0.0001}};
    for (size_t i = 0; i < LENGTH_OF(cases); i++) {
        struct candidate all[] = {candidate_of(POLICY_END, 100e6, cases[i][1]),
                                  candidate_of(POLICY_PREFETCH, 100e6 * cases[i][0], cases[i][1])};
        assert_true(json_is_null(get(rank(all, LENGTH_OF(all)), "best")));
        assert_says(&ranking, "Nothing helps beyond noise.");
    }
}

TEST(speed_does_not_excuse_a_failure_other_output_or_no_call)
{
    struct candidate all[] = {
        candidate_of(POLICY_END, 100e6, 0), candidate_of(POLICY_PREFETCH, 1, 0),
        candidate_of(POLICY_READ_MOSTLY, 1, 0), candidate_of(POLICY_ACCESSED_BY, 1, 0)};
    all[1].runs = 0;
    all[1].failure = "it crashed";
    all[1].dropped = true;
    all[2].output.varies = true;
    all[3].calls = 0;
    json_t *tuning = rank(all, LENGTH_OF(all));
    assert_place(tuning, 0, "accessed-by", "not_applied");
    assert_place(tuning, 1, "read-mostly", "changes_output");
    assert_place(tuning, 2, "prefetch", "failed");
    assert_true(json_is_null(get(tuning, "best")));
}

TEST(output_that_varies_anyway_or_is_empty_is_not_compared)
{
    struct candidate all[] = {candidate_of(POLICY_END, 100e6, 0),
                              candidate_of(POLICY_PREFETCH, 50e6, 0)};
    all[0].output.varies = true;
    assert_place(rank(all, LENGTH_OF(all)), 0, "prefetch", "helps");
    assert_says(&ranking, "so it was not compared");
    all[0].output.varies = all[0].output.printed = all[1].output.printed = false;
    rank(all, LENGTH_OF(all));
    assert_says(&ranking, "prints nothing");
    assert_int_equal(ranking.policies.items->same_output, TRUTH_UNKNOWN);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_fastest_that_helps_is_best),
        cmocka_unit_test(the_simpler_plan_wins_a_tie_and_only_a_tie),
        cmocka_unit_test(nothing_is_claimed_from_fewer_than_three_runs),
        cmocka_unit_test(overlapping_runs_and_tiny_gains_are_noise),
        cmocka_unit_test(speed_does_not_excuse_a_failure_other_output_or_no_call),
        cmocka_unit_test(output_that_varies_anyway_or_is_empty_is_not_compared),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    arena_free(&arena);
    return failures;
}
