/* Lists and ranges of values, as --size and --set take them. */
#ifndef UMSCOPE_HARNESS_SERIES_H
#define UMSCOPE_HARNESS_SERIES_H

#include <stddef.h>

#include "base/error.h"

#define SERIES_LIMIT 64

struct series {
    int64_t values[SERIES_LIMIT]; /* ascending, distinct and above 0 */
    size_t count;
};

/*
 * Items set apart by commas: a value, "FIRST..LAST" (doubling, and always ending on LAST), or
 * "FIRST..LAST:x4". With `are_sizes`, values take units, and "page" is the size of one.
 */
bool series_parse(const char *text, bool are_sizes, struct series *series, struct error *error);
/* Rounds each value up to a multiple of `unit`. Returns whether any changed. */
bool series_round_up(struct series *series, int64_t unit);

#endif
