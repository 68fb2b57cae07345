/* The small text files of /proc, /sys and /etc, as the kernel wrote them or an editor saved them.
 */
#ifndef UMSCOPE_PLATFORM_LINES_H
#define UMSCOPE_PLATFORM_LINES_H

#include <stdbool.h>
#include <stdint.h>

/* Says whether to keep a line, which it may shorten in place. */
typedef bool line_filter(char *line);

/*
 * Rewrites `text` in place: no BOM, one space for each run of blanks, lines trimmed, continued
 * lines joined, and only the lines that are not empty and that `keep` (if any) keeps, joined by \n.
 */
void lines_clean(char *text, line_filter *keep);

struct field {
    char text[128]; /* empty if there is no such line */
};

/* The value on the first clean line that reads KEY, `separator`, value; unquoted. Takes NULL. */
struct field lines_field(const char *text, const char *key, char separator);

/* The decimal number that `text` starts with, or -1. Takes NULL. */
int64_t lines_number(const char *text);

/* Whether `word` is among the words of `text`, which may be NULL. */
bool lines_have_word(const char *text, const char *word);

#endif
