#ifndef UMSCOPE_RENDER_TUNE_TEXT_H
#define UMSCOPE_RENDER_TUNE_TEXT_H

#include "render/page.h"
#include "store/json.h"

/* The policies in order, and the change to the source that applies the best. */
void render_tune_text(struct page *page, const json_t *tuning);

#endif
