#include "analyse/compare/compare.h"
#include "analyse/report.h"
#include "base/parse.h"
#include "cli/commands.h"
#include "render/compare_text.h"

static bool read_budget(const struct arguments *arguments, const char *name, double *budget,
                        struct error *error)
{
    const char *given = option_value(arguments, name);
    return !given || parse_percent(given, budget, error) || error_prefix(error, "--%s", name);
}

static json_t *compare_files(const struct arguments *arguments, struct error *error)
{
    struct compare_budgets budgets = COMPARE_DEFAULT_BUDGETS;
    budgets.allow_missing = option_value(arguments, "allow-missing") != NULL;
    if (!read_budget(arguments, "time-budget", &budgets.time, error) ||
        !read_budget(arguments, "host-noise", &budgets.host_noise, error) ||
        !read_budget(arguments, "bytes-budget", &budgets.bytes, error) ||
        !read_budget(arguments, "faults-budget", &budgets.faults, error))
        return NULL;
    json_t *before = report_open_file(arguments->operands[0], false, error);
    json_t *after = before ? report_open_file(arguments->operands[1], false, error) : NULL;
    json_t *comparison = after ? compare_documents(before, after, budgets, error) : NULL;
    json_decref(before);
    json_decref(after);
    return comparison;
}

static int run_compare(const struct arguments *arguments)
{
    if (arguments->operand_count != 2)
        return refuse("compare needs two files, the old and the new; see 'umscope compare --help'");
    if (option_value(arguments, "json") && option_value(arguments, "format"))
        return refuse("--json and --format cannot be used together");
    struct error error;
    json_t *comparison = compare_files(arguments, &error);
    if (!comparison)
        return refuse("%s", error.message);
    struct page page =
        page_on(stdout, (enum page_style)option_choice(arguments, "format", PAGE_TEXT));
    if (option_value(arguments, "json"))
        document_print(comparison, stdout);
    else
        render_compare_text(&page, comparison);
    int status = get_count(comparison, "tally.regression") > 0 ? EXIT_CHECK_FAILED
                 : get_count(comparison, "tally.figures") == 0 ? EXIT_NOTHING_RAN
                                                               : EXIT_FINE;
    json_decref(comparison);
    return status;
}

const struct command compare_command = {
    .name = "compare",
    .operands = "OLD NEW",
    .summary = "Say what changed beyond noise between two results or traces",
    .description = "Lists what changed in the platform, then each time and count that changed by "
                   "more than its "
                   "budget and the measured noise. A case that ran before and now skips, fails or "
                   "is missing is "
                   "a regression too.\n\n"
                   "Exits with 1 on a regression, and with 77 if the two have no figure in common.",
    .examples = "umscope compare old-driver.json new-driver.json\n"
                "umscope compare main.umtrace branch.umtrace --bytes-budget 5%",
    .options =
        (const struct option_spec[]){
            {"time-budget", 0, "PERCENT", "How much slower is allowed, besides noise (10%)"},
            {"host-noise", 0, "PERCENT",
             "The noise between runs in GPU faults, and in times that wait for the host (90%)"},
            {"bytes-budget", 0, "PERCENT", "How many more bytes may migrate (1%)"},
            {"faults-budget", 0, "PERCENT",
             "How many more faults are allowed, besides noise (50%)"},
            {"allow-missing", 0, NULL, "A case that NEW lacks is no regression"},
            {"format", 'f', "table|markdown", "How to print it (table)"},
            {"json", 0, NULL, "Print the comparison as JSON"},
            {0},
        },
    .run = run_compare,
};
