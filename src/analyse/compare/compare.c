#include "analyse/compare/compare.h"

#include "analyse/compare/compare_judge.h"
#include "analyse/trace/tune_ranking.h"
#include "base/text.h"
#include "store/result.h"

const struct document_format comparison_format = {"umscope-comparison", 1};

static json_t *tally_of(const struct judge *judge)
{
    json_t *tally = json_pack("{s:I, s:I}", "figures", (json_int_t)judge->figures, "unjudged",
                              (json_int_t)judge->unjudged);
    for (int verdict = 0; verdict < VERDICT_END; verdict++) {
        json_int_t count = 0;
        JSON_FOR_EACH (change, judge->changes)
            count += text_equal(get_text(change, "verdict", NULL), verdict_names[verdict]);
        put(tally, verdict_names[verdict], json_integer(count));
    }
    return tally;
}

json_t *compare_documents(const json_t *before, const json_t *after, struct compare_budgets budgets,
                          struct error *error)
{
    if (document_is(before, &tune_format) || document_is(after, &tune_format)) {
        error_format(error, "cannot compare a ranking; 'umscope report' shows one");
        return NULL;
    }
    bool results = document_is(before, &result_format);
    if (results != document_is(after, &result_format)) {
        error_format(error, "cannot compare a result with a trace");
        return NULL;
    }
    struct judge judge = {.budgets = budgets, .changes = json_array()};
    (results ? compare_results : compare_traces)(&judge, before, after);
    json_t *comparison = document_new(&comparison_format);
    put(comparison, "kind", json_text(results ? "result" : "trace"));
    put(comparison, "budgets",
        json_pack("{s:o, s:o, s:o, s:o, s:b}", "time", json_measure(budgets.time), "host_noise",
                  json_measure(budgets.host_noise), "bytes", json_measure(budgets.bytes), "faults",
                  json_measure(budgets.faults), "allow_missing", budgets.allow_missing));
    put(comparison, "tally", tally_of(&judge));
    put(comparison, "platform_changes", compare_platforms(before, after));
    put(comparison, "changes", judge.changes);
    return comparison;
}
