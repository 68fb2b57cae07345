#include "analyse/report.h"

#include "analyse/page_map/page_map.h"
#include "analyse/result/result_analysis.h"
#include "analyse/trace/trace_summary.h"
#include "analyse/trace/tune_ranking.h"
#include "base/text.h"
#include "store/result.h"
#include "store/trace_reader.h"

const struct document_format report_format = {"umscope-report", 1};

static bool check_page_map(const json_t *holder, struct error *error)
{
    int64_t version = get_count(holder, "page_map.version");
    return version <= PAGE_MAP_VERSION || error_set(error,
                                                    "page map version %lld is newer than this "
                                                    "umscope reads (version %d); upgrade umscope",
                                                    (long long)version, PAGE_MAP_VERSION);
}

static bool check_summary(const json_t *summary, struct error *error)
{
    if (!document_check(summary, &trace_summary_format, error))
        return false;
    if (!json_is_object(get(summary, "totals")))
        return error_set(error, "has no \"totals\" object");
    return check_page_map(summary, error);
}

static bool check_ranking(const json_t *ranking, struct error *error)
{
    if (!document_check(ranking, &tune_format, error))
        return false;
    return (json_is_array(get(ranking, "policies")) && json_is_array(get(ranking, "targets"))) ||
           error_set(error, "lacks its \"policies\" or its \"targets\"");
}

bool report_check(const json_t *document, struct error *error)
{
    if (document_is(document, &trace_summary_format))
        return check_summary(document, error);
    if (document_is(document, &tune_format))
        return check_ranking(document, error);
    if (!document_is(document, &result_format))
        return error_set(
            error, "not a result, a trace, a trace summary or a ranking (its \"format\" is %.60s)",
            get_text(document, "format", "missing"));
    if (!result_check(document, error))
        return false;
    JSON_FOR_EACH (measured, get(document, "cases"))
        if (!check_page_map(measured, error))
            return false;
    return true;
}

json_t *report_open_file(const char *path, bool page_map, struct error *error)
{
    if (trace_is_file(path))
        return trace_summarise(path, &(struct trace_summary_options){.page_map = page_map}, error);
    json_t *document = document_load(path, error);
    if (!document || report_check(document, error))
        return document;
    error_format_prefix(error, "%s", path);
    json_decref(document);
    return NULL;
}

json_t *report_new(void)
{
    json_t *report = document_new(&report_format);
    put(report, "files", json_array());
    return report;
}

void report_add(json_t *report, const char *path, json_t *document)
{
    bool is_result = document_is(document, &result_format);
    const char *other = document_is(document, &tune_format) ? "ranking" : "trace";
    json_t *file = json_object();
    put(file, "path", json_text(path));
    put(file, "kind", json_text(is_result ? "result" : other));
    put(file, "analysis", is_result ? result_analyse(document) : json_null());
    put(file, "document", document);
    append(get(report, "files"), file);
}

bool report_file_is_result(const json_t *file)
{
    return text_equal(get_text(file, "kind", NULL), "result");
}
