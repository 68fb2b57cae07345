/* Making arbitrary bytes (names, paths, arguments) safe to store and to show. */
#ifndef UMSCOPE_BASE_TEXT_H
#define UMSCOPE_BASE_TEXT_H

#include <stdbool.h>
#include <stddef.h>

/* A copy in which each byte that is not part of valid UTF-8 is spelled \xNN. Free it. */
char *text_valid(const char *text);

/*
 * As text_valid, and with nothing left that a terminal acts on: control characters (newline too),
 * line separators and bidirectional overrides are spelled \xNN or \uNNNN. Free it.
 */
char *text_printable(const char *text);

bool text_starts_with(const char *text, const char *prefix);
/* False if either is NULL. */
bool text_equal(const char *a, const char *b);

/* The index of `name` in `names`, or -1. NULL entries match nothing. */
int text_index(const char *const *names, size_t count, const char *name);

#endif
