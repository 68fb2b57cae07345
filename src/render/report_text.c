#include "render/report_text.h"

#include "analyse/report.h"
#include "analyse/trace/tune_ranking.h"
#include "render/result_text.h"
#include "render/trace_text.h"
#include "render/tune_text.h"

void render_report_text(struct page *page, const json_t *report, bool every_phase)
{
    const json_t *files = get(report, "files");
    JSON_FOR_EACH (file, files) {
        const json_t *document = get(file, "document");
        if (json_array_size(files) > 1)
            page_heading(page, "File %zu of %zu: %s", file_index + 1, json_array_size(files),
                         get_text(file, "path", ""));
        if (document_is(document, &tune_format))
            render_tune_text(page, document);
        else if (!report_file_is_result(file))
            render_trace_text(page, document);
        else if (every_phase)
            render_result_phases(page, document);
        else
            render_result_text(page, document);
    }
}
