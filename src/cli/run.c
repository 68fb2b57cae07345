#include <stdlib.h>

#include "base/clock.h"
#include "cli/commands.h"
#include "cli/run_options.h"
#include "harness/interrupt.h"
#include "harness/selection.h"
#include "harness/soak.h"
#include "platform/platform.h"
#include "render/result_text.h"
#include "store/result.h"

struct run {
    const struct arguments *arguments;
    struct run_options options;
    struct worker_link link;
    struct plan plan;
    struct memory_amounts available;
    json_t *result;
    char *why_no_hmm;
};

static int nothing_can_run(const char *cause)
{
    say("nothing can run here: %s", cause);
    return EXIT_NOTHING_RAN;
}

/* All that can be refused without starting CUDA. */
static int make_plan(struct run *run)
{
    struct error error;
    json_t *catalogue = worker_catalogue(&run->link, &error);
    if (!catalogue)
        return nothing_can_run(error.message);
    run->available =
        (struct memory_amounts){UINT64_MAX, (uint64_t)get_count(catalogue, "host_free_bytes")};
    json_t *selected =
        select_cases(get(catalogue, "cases"), run->arguments->operands, run->options.suite, &error);
    bool planned = selected && plan_make(&run->plan, selected, &run->options.plan, &error) &&
                   plan_fit(&run->plan, run->available, &error);
    json_decref(selected);
    json_decref(catalogue);
    return planned ? EXIT_FINE : refuse("%s", error.message);
}

static json_t *begin_result(const struct arguments *arguments)
{
    json_t *result = document_new(&result_format), *command = json_pack("[s]", "umscope");
    for (char **word = arguments->command_line; *word; word++)
        append(command, json_text(*word));
    put(result, "created", json_string(clock_date().text));
    put(result, "command", command);
    put(result, "platform", platform_describe(&(struct platform_options){0}));
    return result;
}

static int start_gpu(struct run *run)
{
    const json_t *platform = get(run->result, "platform");
    char *why_no_gpu = platform_why_no_gpu(platform);
    int status = why_no_gpu ? nothing_can_run(why_no_gpu) : EXIT_FINE;
    free(why_no_gpu);
    if (status != EXIT_FINE)
        return status;
    size_t gpus = json_array_size(get(platform, "gpus"));
    if ((size_t)run->link.device >= gpus)
        return refuse("--device %d: there is no such GPU; CUDA sees %zu", run->link.device, gpus);
    run->link.why_no_hmm = run->why_no_hmm = platform_why_no_hmm(platform);
    struct error error;
    json_t *state = worker_state(&run->link, &error);
    if (!state)
        return nothing_can_run(error.message);
    run->available.gpu = (uint64_t)get_count(state, "gpu_free_bytes");
    put(run->result, "settings", json_incref(get(state, "settings")));
    json_decref(state);
    return plan_fit(&run->plan, run->available, &error) ? EXIT_FINE : refuse("%s", error.message);
}

static int judge_cases(const json_t *result)
{
    int status = EXIT_NOTHING_RAN;
    JSON_FOR_EACH (measured_case, get(result, "cases")) {
        if (case_has_status(measured_case, "failed"))
            return EXIT_CHECK_FAILED;
        if (case_has_status(measured_case, "passed"))
            status = EXIT_FINE;
    }
    return status;
}

/* Saves before printing, since a closed pipe ends the process. */
static bool deliver(const struct run *run)
{
    struct error error;
    bool saved = document_save(run->result, run->options.output, &error);
    struct page page = page_on(stdout, PAGE_TEXT);
    if (option_value(run->arguments, "json"))
        document_print(run->result, stdout);
    else
        render_result_text(&page, run->result);
    fflush(stdout);
    if (saved)
        say("saved %s", run->options.output);
    else
        say("%s", error.message);
    return saved;
}

static int measure(struct run *run)
{
    if (run->options.sizes_were_rounded)
        say("sizes are rounded up to whole pages");
    put(run->result, "cases", json_array());
    interrupt_catch();
    run_plan(&run->link, &run->plan, run->options.warmups, option_value(run->arguments, "page-map"),
             run->result);
    bool steady = !run->options.soak || interrupt_signal() ||
                  run_soak(&run->link, &run->plan, run->options.soak, run->result);
    int interrupted = interrupt_signal();
    put(run->result, "interrupted", json_boolean(interrupted));
    /* With nothing finished there is nothing worth replacing an earlier result with. */
    if (json_array_size(get(run->result, "cases")) > 0 && !deliver(run))
        return EXIT_BAD_INPUT;
    return interrupted ? EXIT_SIGNAL_BASE + interrupted
           : steady    ? judge_cases(run->result)
                       : EXIT_CHECK_FAILED;
}

static int prepare_and_measure(struct run *run)
{
    struct error error;
    if (!run_options_read(&run->options, run->arguments, &error))
        return refuse("%s", error.message);
    run->link = (struct worker_link){.device = (int)run->options.device,
                                     .source = run->options.source,
                                     .timeout = run->options.timeout};
    int status = make_plan(run);
    if (status != EXIT_FINE)
        return status;
    run->result = begin_result(run->arguments);
    status = start_gpu(run);
    return status == EXIT_FINE ? measure(run) : status;
}

static int run_probes(const struct arguments *arguments)
{
    struct run run = {.arguments = arguments};
    int status = prepare_and_measure(&run);
    worker_stop(&run.link);
    plan_free(&run.plan);
    json_decref(run.result);
    free(run.why_no_hmm);
    run_options_release(&run.options);
    return status;
}

const struct command run_command = {
    .name = "run",
    .operands = "[GLOB...]",
    .summary = "Run probes, print a table and save the result",
    .description = "Run the cases that match any GLOB, or a suite. Each is timed over several "
                   "passes, and then "
                   "run once more to count its faults and migrations. It fails if its data is "
                   "wrong or a count "
                   "is not what it expects. Ctrl-C keeps the cases that have finished.\n\n"
                   "A size that needs more than half of the free GPU or host memory is refused.",
    .examples = "umscope run\n"
                "umscope run stream/managed --size 1G -o stream.json\n"
                "umscope run 'copy/*/to-gpu' --size 4K..1G\n"
                "umscope run overlap/pinned/copy --set chunks=1..256 --set streams=2\n"
                "umscope run --suite quick --soak 30m",
    .options = run_option_specs,
    .run = run_probes,
};
