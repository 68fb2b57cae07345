#ifndef UMSCOPE_RENDER_CASE_LIST_H
#define UMSCOPE_RENDER_CASE_LIST_H

#include "render/page.h"
#include "store/json.h"

/* Cases from the catalogue, under each probe's question. */
void render_case_list(struct page *page, const json_t *cases);

#endif
