#include <stdlib.h>

#include "cli/commands.h"
#include "harness/selection.h"
#include "harness/worker_link.h"
#include "render/case_list.h"
#include "store/document.h"

static const struct document_format list_format = {"umscope-list", 1};

static void print_cases(const struct arguments *arguments, json_t *selected)
{
    if (option_value(arguments, "json")) {
        json_t *document = document_new(&list_format);
        put(document, "cases", json_incref(selected));
        document_print(document, stdout);
        json_decref(document);
    } else {
        struct page page = page_on(stdout, PAGE_TEXT);
        render_case_list(&page, selected);
    }
}

static int list(const struct arguments *arguments)
{
    struct error error;
    struct worker_link link = {.timeout = WORKER_DEFAULT_TIMEOUT};
    json_t *catalogue = worker_catalogue(&link, &error);
    worker_stop(&link);
    if (!catalogue) {
        say("no probes: %s", error.message);
        return EXIT_NOTHING_RAN;
    }
    json_t *selected = select_cases(get(catalogue, "cases"), arguments->operands,
                                    option_value(arguments, "suite"), &error);
    if (selected)
        print_cases(arguments, selected);
    int status = selected ? EXIT_FINE : refuse("%s", error.message);
    json_decref(selected);
    json_decref(catalogue);
    return status;
}

const struct command list_command = {
    .name = "list",
    .operands = "[GLOB...]",
    .summary = "Show the cases, their questions and what they need",
    .description = "Show the cases that 'umscope run' can run. Each is named "
                   "probe/allocator/variant. It needs no GPU.",
    .examples = "umscope list\numscope list 'stream/managed/*'\numscope list --suite quick --json",
    .options =
        (const struct option_spec[]){
            {"suite", 0, "SUITE",
             "Only this suite: quick, full, demand, prefetch, advise, pingpong, explicit, hmm or "
             "unverified"},
            {"json", 0, NULL, "Print JSON, with each case's sizes, parameters and suites"},
            {0},
        },
    .run = list,
};
