#include <libsmartcols.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "render/page_block.h"

#define SEPARATOR "  "
#define NARROWEST_COLUMN 12

struct cell {
    char *text; /* escaped */
    enum tone tone;
};

struct table {
    struct page *page;
    size_t columns;
    bool *to_the_right;
    size_t heading_rows;
    LIST_OF(struct cell) cells; /* the headings first */
};

static void add_cell(struct table *table, enum tone tone, const char *text)
{
    *LIST_APPEND(table->cells) = (struct cell){page_escape(table->page, text), tone};
}

size_t table_heading_width(const char *heading)
{
    size_t widest = 0;
    for (const char *line = heading + (*heading == '>'); *line; line += *line == '\n') {
        size_t length = strcspn(line, "\n");
        widest = LARGER(widest, length);
        line += length;
    }
    return widest;
}

static size_t lines_in(const char *text)
{
    size_t lines = 1;
    for (; *text; text++)
        lines += *text == '\n';
    return lines;
}

/* Headings sit on the last of the heading rows. Markdown has only one, so their lines are joined.
 */
static void add_heading_line(struct table *table, const char *heading, size_t row)
{
    char *copy = must_strdup(heading), *rest = copy;
    const char *line = "";
    if (table->page->style == PAGE_MARKDOWN) {
        for (char *at = copy; (at = strchr(at, '\n'));)
            *at = ' ';
        line = copy;
    } else {
        for (size_t i = table->heading_rows - lines_in(heading); i <= row; i++)
            line = strsep(&rest, "\n");
    }
    add_cell(table, TONE_PLAIN, line);
    free(copy);
}

struct table *table_new(struct page *page, const char *const *headings)
{
    struct table *table = must_calloc(1, sizeof *table);
    table->page = page;
    table->heading_rows = 1;
    for (; headings[table->columns]; table->columns++)
        if (page->style == PAGE_TEXT)
            table->heading_rows = LARGER(table->heading_rows, lines_in(headings[table->columns]));
    table->to_the_right = must_calloc(table->columns, sizeof *table->to_the_right);
    for (size_t row = 0; row < table->heading_rows; row++)
        for (size_t i = 0; i < table->columns; i++) {
            table->to_the_right[i] = headings[i][0] == '>';
            add_heading_line(table, headings[i] + table->to_the_right[i], row);
        }
    return table;
}

void table_cell(struct table *table, const char *text)
{
    add_cell(table, TONE_PLAIN, text);
}

void table_cellf(struct table *table, enum tone tone, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = must_vformat(format, arguments);
    va_end(arguments);
    add_cell(table, tone, text);
    free(text);
}

static void print_markdown(const struct table *table)
{
    FILE *stream = table->page->stream;
    for (size_t i = 0; i < table->cells.count; i++) {
        fprintf(stream, "| %s ", table->cells.items[i].text);
        if ((i + 1) % table->columns == 0)
            fputs("|\n", stream);
        if (i + 1 != table->columns)
            continue;
        for (size_t column = 0; column < table->columns; column++)
            fputs(table->to_the_right[column] ? "|--:" : "|---", stream);
        fputs("|\n", stream);
    }
}

/* The byte after `count` characters of valid UTF-8, or its end. */
static const char *skip_characters(const char *text, size_t count)
{
    for (; *text && count > 0; count--)
        do
            text++;
        while ((*text & 0xc0) == 0x80);
    return text;
}

static size_t characters_in(const char *text)
{
    size_t count = 0;
    for (; *text; text = skip_characters(text, 1))
        count++;
    return count;
}

/* On a terminal that is too narrow, the widest columns of words give way. Figures are never cut. */
static size_t *column_widths(const struct table *table)
{
    size_t *widths = must_calloc(table->columns, sizeof *widths), total = 0;
    for (size_t column = 0; column < table->columns; column++) {
        for (size_t i = column; i < table->cells.count; i += table->columns)
            widths[column] = LARGER(widths[column], characters_in(table->cells.items[i].text));
        total += widths[column] + (column > 0 ? strlen(SEPARATOR) : 0);
    }
    for (; table->page->width > 0 && total > (size_t)table->page->width; total--) {
        size_t *widest = NULL;
        for (size_t column = 0; column < table->columns; column++)
            if (!table->to_the_right[column] &&
                widths[column] > (widest ? *widest : NARROWEST_COLUMN))
                widest = &widths[column];
        if (!widest)
            break;
        --*widest;
    }
    return widths;
}

/* Takes the next line off `*rest`, ending at a space if there is one. Free it. */
static char *take_line(const char **rest, size_t width)
{
    const char *start = *rest, *end = skip_characters(start, width);
    const char *space = *end ? memrchr(start + 1, ' ', (size_t)(end - start)) : NULL;
    *rest = space ? space + 1 : end;
    return must_format("%.*s", (int)((space ? space : end) - start), start);
}

/* Wrapping is not left to libsmartcols, which cuts words in two. */
static void add_row(const struct table *table, struct libscols_table *layout,
                    const struct cell *cells, const size_t *widths)
{
    const char **rest = must_calloc(table->columns, sizeof *rest);
    for (size_t column = 0; column < table->columns; column++)
        rest[column] = cells[column].text;
    for (bool more = true; more;) {
        struct libscols_line *line = scols_table_new_line(layout, NULL);
        more = false;
        for (size_t column = 0; column < table->columns; column++) {
            const char *colour = *rest[column] ? page_colour(table->page, cells[column].tone) : "";
            if (!line ||
                scols_line_refer_data(line, column, take_line(&rest[column], widths[column])) != 0)
                out_of_memory();
            if (*colour)
                scols_cell_set_color(scols_line_get_cell(line, column), colour);
            more = more || *rest[column];
        }
    }
    free(rest);
}

static struct libscols_table *lay_out(const struct table *table)
{
    struct libscols_table *layout = scols_new_table();
    if (!layout)
        out_of_memory();
    scols_table_set_termforce(layout, SCOLS_TERMFORCE_NEVER);
    scols_table_enable_colors(layout, table->page->colour);

    scols_table_enable_noheadings(layout, true);
    scols_table_set_column_separator(layout, SEPARATOR);
    /*
     * Its own escaping stays on, since without it libsmartcols 2.38 hangs on a character that the
     * locale lacks. It must only leave the backslashes of ours alone.
     */
    for (size_t i = 0; i < table->columns; i++) {
        struct libscols_column *column =
            scols_table_new_column(layout, "", 0, table->to_the_right[i] ? SCOLS_FL_RIGHT : 0);
        if (!column || scols_column_set_safechars(column, "\\") != 0)
            out_of_memory();
    }
    size_t *widths = column_widths(table);
    for (size_t i = 0; i + table->columns <= table->cells.count; i += table->columns)
        add_row(table, layout, &table->cells.items[i], widths);
    free(widths);
    return layout;
}

/* Empty cells would leave spaces at the ends of lines. */
static void print_text(const struct table *table)
{
    struct libscols_table *layout = lay_out(table);
    char *text = NULL;
    if (scols_print_table_to_string(layout, &text) != 0)
        out_of_memory();
    for (char *rest = text, *line; rest && *rest && (line = strsep(&rest, "\n"));) {
        size_t length = strlen(line);
        while (length > 0 && line[length - 1] == ' ')
            length--;
        fprintf(table->page->stream, "%.*s\n", (int)length, line);
    }
    free(text);
    scols_unref_table(layout);
}

void table_finish(struct table *table)
{
    if (table->columns > 0 && table->cells.count > table->columns * table->heading_rows) {
        page_begin_block(table->page, BLOCK_OTHER);
        if (table->page->style == PAGE_MARKDOWN)
            print_markdown(table);
        else
            print_text(table);
    }
    for (size_t i = 0; i < table->cells.count; i++)
        free(table->cells.items[i].text);
    free(table->cells.items);
    free(table->to_the_right);
    free(table);
}
