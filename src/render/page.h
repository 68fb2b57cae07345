/*
 * Writing prose and tables once, for a terminal or as Markdown. Every piece of text goes through
 * here as text: it is made printable, and escaped for Markdown.
 */
#ifndef UMSCOPE_RENDER_PAGE_H
#define UMSCOPE_RENDER_PAGE_H

#include <stdbool.h>
#include <stdio.h>

#include "base/macros.h"

enum page_style {
    PAGE_TEXT,
    PAGE_MARKDOWN,
};

enum tone {
    TONE_PLAIN,
    TONE_STRONG,
    TONE_GOOD,
    TONE_WARNING,
    TONE_BAD,
};

struct page {
    FILE *stream;
    enum page_style style;
    bool colour; /* a terminal, and NO_COLOR is unset */
    int width;   /* the terminal's, or $COLUMNS; 0 in a pipe, where nothing is wrapped */
    int last_block;
};

struct page page_on(FILE *stream, enum page_style style);

/* Blocks are set apart by blank lines; the items of a list are not. */
void page_heading(struct page *page, const char *format, ...) PRINTF_LIKE(2);
/* A line that belongs to the heading before it. */
void page_caption(struct page *page, const char *format, ...) PRINTF_LIKE(2);
void page_paragraph(struct page *page, enum tone tone, const char *format, ...) PRINTF_LIKE(3);
/* `depth` is 0, or 1 under another item. */
void page_item(struct page *page, int depth, const char *format, ...) PRINTF_LIKE(3);
/* Commands or source, never wrapped. Newlines are kept. */
void page_code(struct page *page, const char *code);

struct table;

/* `headings` ends with NULL. One that starts with '>' is aligned to the right; '\n' breaks it. */
struct table *table_new(struct page *page, const char *const *headings);
/* The width of a heading's longest line. */
size_t table_heading_width(const char *heading);
/* How wide a table should be at most: 100 columns, or a narrower terminal's. */
size_t page_table_room(const struct page *page);
/* Cells fill rows from left to right. */
void table_cell(struct table *table, const char *text);
void table_cellf(struct table *table, enum tone tone, const char *format, ...) PRINTF_LIKE(3);
/* Prints the table, unless it has no rows, and frees it. */
void table_finish(struct table *table);

#endif
