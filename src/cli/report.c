#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analyse/report.h"
#include "analyse/trace/tune_ranking.h"
#include "base/output.h"
#include "cli/commands.h"
#include "render/csv.h"
#include "render/html.h"
#include "render/perfetto.h"
#include "render/report_text.h"

#define FILE_LIMIT 64

/* In the order of --format's choices. */
enum format {
    FORMAT_TABLE,
    FORMAT_CSV,
    FORMAT_MARKDOWN,
    FORMAT_HTML,
    FORMAT_PERFETTO,
    FORMAT_JSON,
};

static enum format format_of(const struct arguments *arguments)
{
    static const char *const extensions[] = {[FORMAT_TABLE] = ".txt",
                                             [FORMAT_CSV] = ".csv",
                                             [FORMAT_MARKDOWN] = ".md",
                                             [FORMAT_HTML] = ".html",
                                             [FORMAT_PERFETTO] = ".perfetto.json",
                                             [FORMAT_JSON] = ".json"};
    if (option_value(arguments, "json"))
        return FORMAT_JSON;
    const char *path = option_value(arguments, "output");
    int implied = FORMAT_TABLE;
    for (int i = FORMAT_JSON; path && i > FORMAT_TABLE; i--) {
        size_t length = strlen(extensions[i]);
        if (strlen(path) >= length && strcasecmp(path + strlen(path) - length, extensions[i]) == 0)
            implied = i;
    }
    return (enum format)option_choice(arguments, "format", implied);
}

/* NULL for standard output. Nobody wants a web page or a timeline printed on a terminal. */
static const char *destination_of(const struct arguments *arguments, enum format format)
{
    const char *path = option_value(arguments, "output");
    if (path)
        return strcmp(path, "-") == 0 ? NULL : path;
    if (!isatty(STDOUT_FILENO))
        return NULL;
    return format == FORMAT_HTML       ? "umscope-report.html"
           : format == FORMAT_PERFETTO ? "umscope-report.perfetto.json"
                                       : NULL;
}

static bool check_destination(const struct arguments *arguments, const char *path,
                              struct error *error)
{
    struct stat output, input;
    if (stat(path, &output) == 0 && S_ISREG(output.st_mode))
        for (char **operand = arguments->operands; *operand; operand++)
            if (stat(*operand, &input) == 0 && input.st_dev == output.st_dev &&
                input.st_ino == output.st_ino)
                return error_set(error, "%s is an input, and the report would replace it", path);
    return output_check(path, error);
}

static bool can_show(enum format format, const json_t *document, const char *path,
                     struct error *error)
{
    return !document_is(document, &tune_format) || format == FORMAT_TABLE ||
           format == FORMAT_MARKDOWN || format == FORMAT_JSON ||
           error_set(error, "%s is a ranking, which has only a table, Markdown and JSON", path);
}

static json_t *open_files(const struct arguments *arguments, enum format format,
                          struct error *error)
{
    json_t *report = report_new();
    for (char **path = arguments->operands; *path; path++) {
        json_t *document = report_open_file(*path, format >= FORMAT_HTML, error);
        if (!document || !can_show(format, document, *path, error)) {
            json_decref(document);
            json_decref(report);
            return NULL;
        }
        report_add(report, *path, document);
    }
    return report;
}

static bool render(const struct arguments *arguments, const json_t *report, FILE *stream,
                   struct error *error)
{
    enum format format = format_of(arguments);
    if (format == FORMAT_CSV)
        return render_csv(stream, report, error);
    if (format == FORMAT_PERFETTO)
        return render_perfetto(stream, report, error);
    if (format == FORMAT_JSON) {
        document_print(report, stream);
    } else if (format == FORMAT_HTML) {
        render_html(stream, report);
    } else {
        struct page page = page_on(stream, format == FORMAT_MARKDOWN ? PAGE_MARKDOWN : PAGE_TEXT);
        render_report_text(&page, report, option_value(arguments, "phases") != NULL);
    }
    return true;
}

static bool save(const struct arguments *arguments, const json_t *report, const char *path,
                 struct error *error)
{
    struct output output;
    if (!output_open(&output, path, error))
        return false;
    if (!render(arguments, report, output.stream, error)) {
        output_abandon(&output);
        return false;
    }
    if (!output_commit(&output, error))
        return false;
    if (!option_value(arguments, "output"))
        say("wrote %s", path);
    return true;
}

static int run_report(const struct arguments *arguments)
{
    if (arguments->operand_count == 0)
        return refuse("report needs a result or a trace; see 'umscope report --help'");
    if (arguments->operand_count > FILE_LIMIT)
        return refuse("report takes at most %d files, and was given %zu", FILE_LIMIT,
                      arguments->operand_count);
    if (option_value(arguments, "json") && option_value(arguments, "format"))
        return refuse("--json and --format cannot be used together");
    struct error error;
    enum format format = format_of(arguments);
    const char *path = destination_of(arguments, format);
    if (path && !check_destination(arguments, path, &error))
        return refuse("%s", error.message);
    json_t *report = open_files(arguments, format, &error);
    bool done = report && (path ? save(arguments, report, path, &error)
                                : render(arguments, report, stdout, &error));
    json_decref(report);
    return done ? EXIT_FINE : refuse("%s", error.message);
}

const struct command report_command = {
    .name = "report",
    .operands = "FILE...",
    .summary = "Show saved results and traces: tables, CSV, Markdown, HTML, Perfetto",
    .description =
        "Shows results, traces, saved trace summaries and the rankings of 'umscope tune'. It needs "
        "no GPU.\n\n"
        "The HTML report is one file that opens offline, with the page map; several files are "
        "overlaid in it. The Perfetto timeline needs a trace, or a result of 'umscope run "
        "--page-map'.",
    .examples = "umscope report result.json\n"
                "umscope report result.json --phases\n"
                "umscope report old.json new.json -o report.html\n"
                "umscope report app.umtrace --format perfetto -o timeline.json",
    .options =
        (const struct option_spec[]){
            {"format", 'f', "table|csv|markdown|html|perfetto",
             "By default what the output's name ends in (.csv, .md, .html, .perfetto.json, .json), "
             "or else table"},
            {"json", 0, NULL, "Give the files and their analysis as JSON"},
            {"phases", 0, NULL, "In a table or Markdown, show every phase of every case"},
            {"output", 'o', "FILE",
             "Write this file, whole or not at all, instead of standard output"},
            {0},
        },
    .run = run_report,
};
