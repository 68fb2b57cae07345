#include "cli/learning.h"

#include "analyse/trace/trace_summary.h"
#include "base/parse.h"
#include "config.h"
#include "trace/rehearsal.h"

int request_from(const struct arguments *arguments, struct recording_request *request)
{
    const char *command = arguments->command_line[0];
    struct error error;
    *request = (struct recording_request){
        .program = {arguments->operands, INHERITED, INHERITED},
        .level = LEVEL_FAULTS,
        .source = (enum source)option_choice(arguments, "source", SOURCE_AUTO),
    };
    if (arguments->operand_count == 0)
        return refuse("%s needs a program to run: umscope %s -- COMMAND...", command, command);
    if (recording_is_possible(&error))
        return EXIT_FINE;
    say("%s", error.message);
    return UMSCOPE_HAVE_CUDA ? EXIT_BAD_INPUT : EXIT_NOTHING_RAN;
}

static int run_to_learn(struct recording_request request, json_t **summary)
{
    struct rehearsal run;
    struct error error;
    request.level = LEVEL_FAULTS;
    if (!rehearse(request, &run, &error))
        return refuse("%s", error.message);
    int interruption = run.recording.interruption;
    if (!interruption && rehearsal_succeeded(&run, &error)) {
        *summary = run.recording.summary;
        return EXIT_FINE;
    }
    json_decref(run.recording.summary);
    say("nothing was learnt: %s", interruption ? "interrupted" : error.message);
    return interruption ? EXIT_SIGNAL_BASE + interruption : EXIT_CHECK_FAILED;
}

static int obtain_summary(const struct arguments *arguments,
                          const struct recording_request *request, json_t **summary)
{
    const char *path = option_value(arguments, "from");
    struct error error;
    if (!path)
        return run_to_learn(*request, summary);
    *summary = trace_summarise(path, &(struct trace_summary_options){0}, &error);
    return *summary ? EXIT_FINE : refuse("%s", error.message);
}

int learn_plan(const struct arguments *arguments, const struct recording_request *request,
               struct plan *plan, json_t **summary)
{
    const char *chosen = option_value(arguments, "allocation");
    int64_t allocation = EVERY_ALLOCATION;
    struct error error;
    if (chosen && !parse_count(chosen + (*chosen == '#'), 1, UINT32_MAX, &allocation, &error))
        return refuse("--allocation: %s", error.message);
    int status = obtain_summary(arguments, request, summary);
    if (status != EXIT_FINE)
        return status;
    if (!get_text(*summary, "level", NULL)) {
        say("nothing was learnt: no CUDA context was observed in the traced run");
        JSON_FOR_EACH (note, get(*summary, "notes"))
            say("%s", json_string_value(note));
        status = EXIT_NOTHING_RAN;
    } else if (!plan_learn(plan, *summary, allocation, &error)) {
        status = refuse("%s", error.message);
    }
    if (status != EXIT_FINE)
        json_decref(*summary);
    return status;
}
