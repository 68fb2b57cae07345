/* Whatever report_check accepts is rendered in every format, and compared with itself. */
#include <string.h>

#include "analyse/compare/compare.h"
#include "analyse/report.h"
#include "analyse/trace/tune_ranking.h"
#include "base/text.h"
#include "fuzz.h"
#include "render/compare_text.h"
#include "render/csv.h"
#include "render/html.h"
#include "render/perfetto.h"
#include "render/report_text.h"

static void render_all(FILE *stream, const json_t *report, const json_t *comparison)
{
    struct error error;
    struct page text = page_on(stream, PAGE_TEXT), markdown = page_on(stream, PAGE_MARKDOWN);
    render_report_text(&text, report, false);
    if (comparison)
        render_compare_text(&text, comparison);
    text.width = 60;
    render_report_text(&text, report, true);
    render_report_text(&markdown, report, false);
    if (!comparison)
        return;
    REQUIRE(render_csv(stream, report, &error));
    render_perfetto(stream, report, &error);
}

static void require_printable_lines(char *text)
{
    for (const char *line; (line = strsep(&text, "\n"));) {
        char *printable = text_printable(line);
        REQUIRE(strcmp(printable, line) == 0);
        free(printable);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct error error;
    json_t *document = document_parse((const char *)data, size, &error);
    if (!document || !report_check(document, &error)) {
        json_decref(document);
        return 0;
    }
    json_t *comparison = compare_documents(document, document, COMPARE_DEFAULT_BUDGETS, &error);
    json_t *report = report_new();
    report_add(report, "fuzzed", document);

    char *text = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&text, &length);
    REQUIRE(stream && (comparison || document_is(document, &tune_format)));
    render_all(stream, report, comparison);
    fflush(stream);
    require_printable_lines(text);
    size_t page_start = length;
    render_html(stream, report);
    fclose(stream);
    const char *data_start = strstr(text + page_start, "application/json\">");
    REQUIRE(data_start &&
            text_starts_with(strchr(data_start, '<'), "</script>\n<script type=\"module\">"));
    free(text);
    json_decref(comparison);
    json_decref(report);
    return 0;
}
