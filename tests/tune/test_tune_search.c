/* Which changes tune spends its runs on. The program is made up, so that no clock is involved. */
#include "support/unit.h"

#include "common/base/clock.h"
#include "plan/derive.h"
#include "ranking_text.h"
#include "tune/search.h"

/* The program as it is, boost and the plan once each; one change; and three rounds of finals. */
#define RUNS_FOR_ONE_CHANGE (3 + 3 + 3 * FEWEST_ROUNDS)

static struct arena arena;

static struct summary_allocation allocations[] = {
    {.id = 1, .name = "#1", .variable = "table", .ordinal = 1, .bytes = 4 * MIB},
    {.id = 2, .name = "#2", .variable = "index", .ordinal = 2, .bytes = 4 * MIB},
};
static struct trace_finding findings[] = {
    {FINDING_SHARED_READ, .targets = {&(struct finding_target){.allocation = 1}, 1, 1}},
    {FINDING_SPARSE_ACCESS, .targets = {&(struct finding_target){.allocation = 2}, 1, 1}},
};
static const struct trace_summary learnt = {.allocations = {allocations, 2, 2},
                                            .findings = {findings, 2, 2}};

/* These two stand in for hidden_run.c. Only read-mostly advice makes this program faster. */
bool run_hidden(struct repeated_program *program, struct session_request request,
                struct hidden_run *run, struct error *error)
{
    (void)error;
    bool is_shared = request.plan && request.plan->sites.count > 0 &&
                     request.plan->sites.items->treatment.advice == POLICY_READ_MOSTLY;
    *run = (struct hidden_run){0};
    run->session.duration_ns = run->session.work_ns = (is_shared ? 5 : 20) * MILLISECOND;
    run->session.account.of[ACCOUNT_ADVICE_CALLS] = is_shared;
    program->runs++;
    return true;
}

bool hidden_run_succeeded(const struct hidden_run *run, struct error *error)
{
    (void)run;
    (void)error;
    return true;
}

static bool go_on(const struct trials *trials, const char *name)
{
    (void)trials;
    (void)name;
    return true;
}

static struct tune_ranking tune_within(int64_t runs)
{
    static struct repeated_program program;
    static struct trials trials;
    program = (struct repeated_program){.runs = USUAL_RUNS - runs};
    trials = (struct trials){.arena = &arena, .program = &program, .before_run = go_on};
    search_plans(
        &trials, &learnt,
        &(struct search_options){EVERY_ALLOCATION, .rounds = FEWEST_ROUNDS, .is_limited = true});
    assert_in_range(program.runs, 1, USUAL_RUNS);
    return tune_rank(&trials, &learnt, EVERY_ALLOCATION);
}

TEST(room_for_one_change_goes_to_the_costliest_finding)
{
    struct tune_ranking ranking = tune_within(RUNS_FOR_ONE_CHANGE);
    assert_non_null(ranking.best);
    assert_string_equal(ranking.best, "plan + read-mostly for table");
    assert_string_equal(ranking.untried.items[0], "accessed-by for index");
}

TEST(a_change_with_no_room_is_named_in_the_text_and_the_json)
{
    struct tune_ranking ranking = tune_within(RUNS_FOR_ONE_CHANGE - 1);
    assert_null(ranking.best);
    json_t *saved = json_keep(&arena, codec_write(&tune_ranking_codec, &ranking));
    assert_string_equal(json_string_value(json_array_get(get(saved, "untried"), 0)),
                        "read-mostly for table");
    assert_says(&ranking, "There was no room to try these changes.");
    assert_says(&ranking, "- read-mostly for table");
}

TEST(with_room_every_change_is_tried)
{
    struct tune_ranking ranking = tune_within(USUAL_RUNS - 1);
    assert_int_equal(ranking.untried.count, 0);
    assert_string_equal(ranking.best, "plan + read-mostly for table");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(room_for_one_change_goes_to_the_costliest_finding),
        cmocka_unit_test(a_change_with_no_room_is_named_in_the_text_and_the_json),
        cmocka_unit_test(with_room_every_change_is_tried),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    arena_free(&arena);
    return failures;
}
