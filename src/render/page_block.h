/* What page.c shares with table.c. */
#ifndef UMSCOPE_RENDER_PAGE_BLOCK_H
#define UMSCOPE_RENDER_PAGE_BLOCK_H

#include "render/page.h"

enum block {
    BLOCK_NONE,
    BLOCK_ITEM,
    BLOCK_OTHER,
};

void page_begin_block(struct page *page, enum block block);
/* Printable, and escaped if the page is Markdown. Free it. */
char *page_escape(const struct page *page, const char *text);
/* The escape sequence that starts the tone, or "". */
const char *page_colour(const struct page *page, enum tone tone);

#endif
