/* Prints a trace's summary with its bytes estimated from faults, even if it holds migrations. */
#include "analyse/trace/trace_summary.h"
#include "base/exit_status.h"

int main(int argc, char **argv)
{
    struct error error = {"usage: summarise TRACE"};
    struct trace_summary_options options = {.ignore_migrations = true};
    json_t *summary = argc == 2 ? trace_summarise(argv[1], &options, &error) : NULL;
    if (!summary) {
        fprintf(stderr, "%s\n", error.message);
        return EXIT_BAD_INPUT;
    }
    document_print(summary, stdout);
    json_decref(summary);
    return EXIT_FINE;
}
