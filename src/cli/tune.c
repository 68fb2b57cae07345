#include <stdlib.h>

#include "base/output.h"
#include "base/parse.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/learning.h"
#include "render/tune_text.h"
#include "trace/tuning.h"

#define DEFAULT_ROUNDS 5

struct contest {
    struct trial trials[POLICY_END + 1];
    size_t count, rounds;
};

static bool was_chosen(const struct arguments *arguments, enum policy policy)
{
    for (size_t i = 0; i < arguments->options.count; i++) {
        const struct given_option *given = &arguments->options.items[i];
        if (text_equal(given->spec->name, "policy") &&
            text_equal(given->value, policy_names[policy]))
            return true;
    }
    return !option_value(arguments, "policy");
}

static int set_up(const struct arguments *arguments, struct contest *contest)
{
    const char *text = option_value(arguments, "rounds"), *path = option_value(arguments, "output");
    int64_t rounds = DEFAULT_ROUNDS;
    struct error error;
    if (text && !parse_count(text, FEWEST_ROUNDS, MOST_ROUNDS, &rounds, &error))
        return refuse("--rounds: %s", error.message);
    if (path && !output_check(path, &error))
        return refuse("%s", error.message);
    contest->rounds = (size_t)rounds;
    contest->trials[contest->count++].policy = POLICY_END;
    for (enum policy policy = 0; policy < POLICY_END; policy++)
        if (was_chosen(arguments, policy))
            contest->trials[contest->count++].policy = policy;
    say("the program will run up to %zu times, with its standard output hidden; whatever it writes "
        "or sends, it does each time",
        contest->count * contest->rounds + !option_value(arguments, "from"));
    return EXIT_FINE;
}

static int run_rounds(const struct recording_request *request, struct contest *contest)
{
    struct error error;
    int interruption = 0;
    for (size_t round = 0; round < contest->rounds; round++) {
        say("round %zu of %zu", round + 1, contest->rounds);
        if (!tuning_round(request, contest->trials, contest->count, round, &interruption, &error)) {
            say("%s", error.message);
            return interruption ? EXIT_SIGNAL_BASE + interruption : EXIT_CHECK_FAILED;
        }
    }
    return EXIT_FINE;
}

static int publish(const struct arguments *arguments, const struct contest *contest,
                   const struct plan *plan, const json_t *learnt)
{
    json_t *tuning = tune_rank(contest->trials, contest->count, plan_targets(plan, learnt));
    json_t *command = json_array();
    for (char **word = arguments->operands; *word; word++)
        append(command, json_text(*word));
    put(tuning, "command", command);
    put(tuning, "gpu", json_text(get_text(learnt, "gpu", NULL)));
    put(tuning, "allocation", json_count(plan->allocation ? plan->allocation : -1));
    struct page page = page_on(stdout, PAGE_TEXT);
    if (option_value(arguments, "json"))
        document_print(tuning, stdout);
    else
        render_tune_text(&page, tuning);
    const char *path = option_value(arguments, "output");
    struct error error;
    bool saved = !path || document_save(tuning, path, &error);
    json_decref(tuning);
    return saved ? EXIT_FINE : refuse("%s", error.message);
}

static int run_tune(const struct arguments *arguments)
{
    struct recording_request request;
    struct contest contest = {0};
    struct plan plan = {0};
    json_t *learnt = NULL;
    int status = request_from(arguments, &request);
    if (status == EXIT_FINE)
        status = set_up(arguments, &contest);
    if (status == EXIT_FINE)
        status = learn_plan(arguments, &request, &plan, &learnt);
    if (status != EXIT_FINE)
        return status;
    request.plan = &plan;
    if (plan.rules.count > 0)
        status = run_rounds(&request, &contest);
    else
        contest.count = 1;
    if (status == EXIT_FINE)
        status = publish(arguments, &contest, &plan, learnt);
    json_decref(learnt);
    free(plan.rules.items);
    return status;
}

const struct command tune_command = {
    .name = "tune",
    .operands = "-- COMMAND...",
    .summary = "Try prefetching and advice on a program, and rank them by measured time",
    .description =
        "Traces a CUDA program once to learn which kernel faults on which allocation. Then runs it "
        "as it is and with each policy injected, in interleaved rounds, ranks the policies, and "
        "prints the change to the source that applies the best.\n\n"
        "The program runs many times, so it should be safe to repeat. Its standard output is "
        "compared between runs and not shown. Standard input is replayed if it is a file.",
    .examples =
        "umscope tune -- ./solver input.dat\n"
        "umscope tune --policy prefetch --policy accessed-by --rounds 9 -- python3 train.py",
    .options =
        (const struct option_spec[]){
            {"rounds", 'r', "N", "Timed runs of each policy, from 3 to 100 (5)"},
            {"policy", 'p', POLICY_CHOICES, "Try only this one; it may be given again"},
            ALLOCATION_OPTION,
            FROM_OPTION,
            SOURCE_OPTION,
            {"output", 'o', "FILE", "Save the ranking as JSON"},
            {"json", 0, NULL, "Print the ranking as JSON"},
            {0},
        },
    .runs_a_program = true,
    .run = run_tune,
};
