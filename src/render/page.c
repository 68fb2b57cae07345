#include "render/page.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/parse.h"
#include "base/text.h"
#include "render/page_block.h"

#define WIDEST_TEXT 100

struct page page_on(FILE *stream, enum page_style style)
{
    struct page page = {.stream = stream, .style = style};
    if (style != PAGE_TEXT || !isatty(fileno(stream)))
        return page;
    const char *no_colour = getenv("NO_COLOR"), *columns = getenv("COLUMNS");
    page.colour = !(no_colour && *no_colour) && !text_equal(getenv("TERM"), "dumb");
    struct winsize size;
    struct error ignored;
    int64_t width;
    if (columns && parse_count(columns, 20, 1000, &width, &ignored))
        page.width = (int)width;
    else
        page.width =
            ioctl(fileno(stream), TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : 80;
    return page;
}

size_t page_table_room(const struct page *page)
{
    return page->width > 0 ? (size_t)SMALLER(page->width, WIDEST_TEXT) : WIDEST_TEXT;
}

void page_begin_block(struct page *page, enum block block)
{
    if (page->last_block != BLOCK_NONE && !(block == BLOCK_ITEM && page->last_block == BLOCK_ITEM))
        fputc('\n', page->stream);
    page->last_block = (int)block;
}

const char *page_colour(const struct page *page, enum tone tone)
{
    static const char *const sequences[] = {"", "\033[1m", "\033[32m", "\033[33m", "\033[31m"};
    return page->colour ? sequences[tone] : "";
}

static bool is_markup(const char *text, const char *at)
{
    if (*at == '_') /* inside a word it is no emphasis */
        return at == text || !isalnum((unsigned char)at[-1]) || !isalnum((unsigned char)at[1]);
    if (at == text && (*at == '-' || *at == '+' || *at == '='))
        return at[1] != '\0';
    if (*at == '.' || *at == ')') /* "1. " would start a list */
        return at > text && at[1] == ' ' && strspn(text, "0123456789") == (size_t)(at - text);
    return strchr("\\`*[]<>|&~#$", *at) != NULL;
}

char *page_escape(const struct page *page, const char *text)
{
    char *printable = text_printable(text);
    if (page->style != PAGE_MARKDOWN)
        return printable;
    char *escaped = must_calloc(strlen(printable) + 1, 2), *end = escaped;
    const char *start = printable + strspn(printable, " ");
    for (const char *at = start; *at; *end++ = *at++)
        if (is_markup(start, at))
            *end++ = '\\';
    free(printable);
    return escaped;
}

static void write_wrapped(const struct page *page, const char *text, int indent)
{
    size_t room = (size_t)LARGER(SMALLER(page->width, WIDEST_TEXT) - indent, 20);
    while (page->width > 0 && strlen(text) > room) {
        const char *space = memrchr(text, ' ', room + 1);
        if (!space && !(space = strchr(text, ' ')))
            break;
        fprintf(page->stream, "%.*s\n%*s", (int)(space - text), text, indent, "");
        text = space + 1;
    }
    fputs(text, page->stream);
}

__attribute__((format(printf, 4, 0))) static void write_prose(struct page *page, const char *lead,
                                                              enum tone tone, const char *format,
                                                              va_list arguments)
{
    char *text = must_vformat(format, arguments);
    char *escaped = page_escape(page, text);
    const char *colour = page_colour(page, tone);
    fprintf(page->stream, "%s%s", lead, colour);
    write_wrapped(page, escaped, (int)strlen(lead));
    fputs(*colour ? "\033[0m\n" : "\n", page->stream);
    free(escaped);
    free(text);
}

void page_heading(struct page *page, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    page_begin_block(page, BLOCK_OTHER);
    write_prose(page, page->style == PAGE_MARKDOWN ? "### " : "", TONE_STRONG, format, arguments);
    va_end(arguments);
}

void page_caption(struct page *page, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    write_prose(page, "", TONE_PLAIN, format, arguments);
    va_end(arguments);
}

void page_paragraph(struct page *page, enum tone tone, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    page_begin_block(page, BLOCK_OTHER);
    write_prose(page, "", tone, format, arguments);
    va_end(arguments);
}

void page_item(struct page *page, int depth, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    page_begin_block(page, BLOCK_ITEM);
    write_prose(page, depth == 0 ? "- " : "  - ", TONE_PLAIN, format, arguments);
    va_end(arguments);
}

/* A fence must be longer than any run of backticks inside it. */
static void write_fence(const struct page *page, const char *code)
{
    if (page->style != PAGE_MARKDOWN)
        return;
    size_t longest = 2;
    for (const char *at = code; (at = strchr(at, '`')); at += strspn(at, "`"))
        longest = LARGER(longest, strspn(at, "`"));
    for (size_t i = 0; i <= longest; i++)
        fputc('`', page->stream);
    fputc('\n', page->stream);
}

void page_code(struct page *page, const char *code)
{
    page_begin_block(page, BLOCK_OTHER);
    write_fence(page, code);
    char *lines = must_strdup(code), *rest = lines;
    for (const char *line; rest && *rest && (line = strsep(&rest, "\n"));) {
        char *printable = text_printable(line);
        fprintf(page->stream, "%s%s\n", page->style == PAGE_TEXT ? "    " : "", printable);
        free(printable);
    }
    free(lines);
    write_fence(page, code);
}
