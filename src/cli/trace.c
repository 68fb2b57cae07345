#include <stdlib.h>
#include <sys/prctl.h>

#include "base/output.h"
#include "cli/commands.h"
#include "cli/learning.h"
#include "platform/platform.h"
#include "render/trace_text.h"

#define DEFAULT_OUTPUT "umscope.umtrace"

static const char *output_path(const struct arguments *arguments)
{
    const char *chosen = option_value(arguments, "output");
    return chosen ? chosen : DEFAULT_OUTPUT;
}

static int prepare_what_if(const struct arguments *arguments, struct recording_request *request,
                           struct plan *plan)
{
    if (!option_value(arguments, "what-if"))
        return option_value(arguments, "allocation") || option_value(arguments, "from")
                   ? refuse("--allocation and --from go with --what-if")
                   : EXIT_FINE;
    struct error error;
    if (!output_check(output_path(arguments), &error))
        return refuse("%s", error.message);
    if (!option_value(arguments, "from"))
        say("the program will run twice: first with its output hidden, to learn which kernel uses "
            "which allocation");
    json_t *summary;
    int status = learn_plan(arguments, request, plan, &summary);
    if (status != EXIT_FINE)
        return status;
    json_decref(summary);
    if (plan->rules.count == 0)
        say("no kernel faulted on %s, so nothing will be injected",
            plan->allocation ? "that allocation" : "a managed allocation");
    request->plan = plan;
    request->policy = (enum policy)option_choice(arguments, "what-if", POLICY_PREFETCH);
    return EXIT_FINE;
}

static void report(const struct arguments *arguments, const struct recording *recording,
                   const char *path)
{
    if (recording->summary && option_value(arguments, "json")) {
        document_print(recording->summary, stdout);
    } else if (recording->summary && !option_value(arguments, "quiet")) {
        struct page page = page_on(stderr, PAGE_TEXT);
        fputc('\n', stderr);
        render_trace_text(&page, recording->summary);
        fputc('\n', stderr);
    }
    if (*recording->problem.message)
        say("%s", recording->problem.message);
    else if (!option_value(arguments, "quiet"))
        say("saved %s", path);
}

/* So that a shell sees what it would have seen of the program. The core dump was the program's. */
static int end_as_the_program_did(const struct recording *recording)
{
    if (!recording->signal)
        return recording->status;
    sigset_t fatal;
    sigemptyset(&fatal);
    sigaddset(&fatal, recording->signal);
    fflush(stdout);
    prctl(PR_SET_DUMPABLE, 0);
    signal(recording->signal, SIG_DFL);
    sigprocmask(SIG_UNBLOCK, &fatal, NULL);
    raise(recording->signal);
    return EXIT_SIGNAL_BASE + recording->signal;
}

static int record_and_report(const struct arguments *arguments, struct recording_request *request)
{
    const char *path = output_path(arguments);
    struct recording recording;
    struct error error;
    request->level = (enum level)option_choice(arguments, "level", LEVEL_FAULTS);
    if (option_value(arguments, "json"))
        request->program.output = STDERR_FILENO;
    /* From the files alone: the program's own CUDA gives the memory mode, at no extra cost. */
    request->platform = platform_examine(&(struct platform_options){.sysroot = "/"}, NULL, &error);
    bool ran = record(request, path, &recording, &error);
    json_decref(request->platform);
    if (!ran)
        return refuse("%s", error.message);
    report(arguments, &recording, path);
    json_decref(recording.summary);
    return end_as_the_program_did(&recording);
}

static int run_trace(const struct arguments *arguments)
{
    struct recording_request request;
    struct plan plan = {0};
    int status = request_from(arguments, &request);
    if (status == EXIT_FINE)
        status = prepare_what_if(arguments, &request, &plan);
    if (status == EXIT_FINE)
        status = record_and_report(arguments, &request);
    free(plan.rules.items);
    return status;
}

const struct command trace_command = {
    .name = "trace",
    .operands = "-- COMMAND...",
    .summary = "Show which buffer, kernel and line of a program move unified memory",
    .description =
        "Runs a CUDA program as it is, records its faults and migrations, and says which "
        "allocation, kernel, NVTX range and source line they belong to, and what to change.\n\n"
        "The program's output, signals and exit status pass through. The summary goes to standard "
        "error; 'umscope report' renders the saved trace again, in any format.",
    .examples = "umscope trace -- ./solver input.dat\n"
                "umscope trace --level full -o train.umtrace -- python3 train.py\n"
                "umscope trace --what-if prefetch --allocation 2 -- ./solver input.dat",
    .options =
        (const struct option_spec[]){
            {"level", 'l', "counts|faults|full",
             "Totals only; or faults too, with estimated bytes for each allocation (the default); "
             "or every migration, which slows migration down"},
            {"output", 'o', "FILE", "Where to save the trace (" DEFAULT_OUTPUT ")"},
            {"what-if", 0, POLICY_CHOICES,
             "Inject this hint before the kernels that fault. The program runs twice"},
            ALLOCATION_OPTION,
            FROM_OPTION,
            SOURCE_OPTION,
            {"json", 0, NULL,
             "Print the summary as JSON; the program's standard output goes to standard error"},
            {"quiet", 'q', NULL, "Print no summary"},
            {0},
        },
    .runs_a_program = true,
    .run = run_trace,
};
