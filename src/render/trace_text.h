#ifndef UMSCOPE_RENDER_TRACE_TEXT_H
#define UMSCOPE_RENDER_TRACE_TEXT_H

#include "render/page.h"
#include "store/json.h"

/* A trace summary: totals, the largest rows of each table, and the findings. */
void render_trace_text(struct page *page, const json_t *summary);

#endif
