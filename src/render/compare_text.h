/* A comparison, for a terminal or as Markdown. */
#ifndef UMSCOPE_RENDER_COMPARE_TEXT_H
#define UMSCOPE_RENDER_COMPARE_TEXT_H

#include "render/page.h"
#include "store/json.h"

void render_compare_text(struct page *page, const json_t *comparison);

#endif
