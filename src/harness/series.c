#include "harness/series.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/parse.h"
#include "base/text.h"

/* Far above any memory, and low enough that multiplying by a step cannot overflow. */
#define LARGEST_VALUE (INT64_C(1) << 52)
#define LARGEST_STEP 1024

static bool parse_value(const char *text, bool is_size, int64_t *value, struct error *error)
{
    if (!is_size)
        return parse_count(text, 1, LARGEST_VALUE, value, error);
    uint64_t bytes = (uint64_t)sysconf(_SC_PAGESIZE);
    if (!text_equal(text, "page") && !parse_size(text, &bytes, error))
        return false;
    *value = (int64_t)bytes;
    return *value <= LARGEST_VALUE || error_set(error, "'%.40s' is too large for a size", text);
}

static bool insert(struct series *series, int64_t value, struct error *error)
{
    size_t at = 0;
    while (at < series->count && series->values[at] < value)
        at++;
    if (at < series->count && series->values[at] == value)
        return true;
    if (series->count == SERIES_LIMIT)
        return error_set(error, "more than the limit of %d values", SERIES_LIMIT);
    memmove(&series->values[at + 1], &series->values[at], (series->count++ - at) * sizeof value);
    series->values[at] = value;
    return true;
}

/* Ends `text` at `mark`, and returns what follows the mark, or NULL. */
static char *cut(char *text, const char *mark)
{
    char *found = strstr(text, mark);
    if (!found)
        return NULL;
    *found = '\0';
    return found + strlen(mark);
}

static bool parse_item(char *item, bool are_sizes, struct series *series, struct error *error)
{
    char *last_text = cut(item, "..");
    const char *step_text = last_text ? cut(last_text, ":x") : NULL;
    int64_t first, last, step = 2;
    if (!parse_value(item, are_sizes, &first, error) ||
        !parse_value(last_text ? last_text : item, are_sizes, &last, error) ||
        (step_text && !parse_count(step_text, 2, LARGEST_STEP, &step, error)))
        return false;
    if (first > last)
        return error_set(error, "the range %.40s..%.40s runs backwards", item,
                         last_text ? last_text : item);
    for (int64_t value = first; value < last; value *= step)
        if (!insert(series, value, error))
            return false;
    return insert(series, last, error);
}

/* "1,5G" and "1,024M" are numbers in some hands. As lists they would quietly mean something else.
 */
static bool has_ambiguous_comma(const char *text)
{
    for (const char *item = text, *comma; (comma = strchr(item, ',')); item = comma + 1)
        if (item + strspn(item, " 0123456789") == comma && comma > item && comma[1] >= '0' &&
            comma[1] <= '9')
            return true;
    return false;
}

bool series_parse(const char *text, bool are_sizes, struct series *series, struct error *error)
{
    series->count = 0;
    if (are_sizes && has_ambiguous_comma(text))
        return error_set(
            error,
            "'%.40s' is ambiguous: the decimal mark is '.', and each size in a list needs its unit",
            text);
    char *copy = must_strdup(text), *rest = copy;
    bool parsed = true;
    for (char *item; parsed && (item = strsep(&rest, ","));)
        parsed = parse_item(item, are_sizes, series, error);
    free(copy);
    return parsed;
}

bool series_round_up(struct series *series, int64_t unit)
{
    bool changed = false;
    size_t kept = 0;
    for (size_t i = 0; i < series->count; i++) {
        int64_t rounded = ROUND_UP(series->values[i], unit);
        changed |= rounded != series->values[i];
        if (kept == 0 || series->values[kept - 1] != rounded)
            series->values[kept++] = rounded;
    }
    series->count = kept;
    return changed;
}
