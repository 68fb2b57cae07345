/* Every file of a report, for a terminal or as Markdown. */
#ifndef UMSCOPE_RENDER_REPORT_TEXT_H
#define UMSCOPE_RENDER_REPORT_TEXT_H

#include "render/page.h"
#include "store/json.h"

void render_report_text(struct page *page, const json_t *report, bool every_phase);

#endif
