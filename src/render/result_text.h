/* A result as tables and sentences, for a terminal or as Markdown. */
#ifndef UMSCOPE_RENDER_RESULT_TEXT_H
#define UMSCOPE_RENDER_RESULT_TEXT_H

#include "render/page.h"
#include "store/json.h"

/* Both take a result that has passed result_check. This one shows each case's headline phase. */
void render_result_text(struct page *page, const json_t *result);
/* Every phase of every case, and no sweep shortened. */
void render_result_phases(struct page *page, const json_t *result);

#endif
