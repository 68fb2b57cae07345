/*
 * Building and reading JSON with umscope's conventions: what is unobserved is null, any bytes may
 * be stored as text, and a getter takes NULL or the wrong type and gives "unknown".
 */
#ifndef UMSCOPE_STORE_JSON_H
#define UMSCOPE_STORE_JSON_H

#include <jansson.h>
#include <stdbool.h>

#include "base/macros.h"
#include "model/reading.h"

/* Declares `item` for the loop. `array` may be NULL or no array, and is evaluated on each turn. */
/* NOLINTBEGIN(bugprone-macro-parentheses): `item` is declared */
#define JSON_FOR_EACH(item, array)                                                   \
    for (size_t item##_index = 0, item##_again = 1;                                  \
         item##_again && item##_index < json_array_size(array); item##_index++)      \
        for (json_t *item = (item##_again = 0, json_array_get(array, item##_index)); \
             !item##_again; item##_again = 1)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Null for NULL; invalid UTF-8 is spelled out as text_valid does. */
json_t *json_text(const char *text);
json_t *json_textf(const char *format, ...) PRINTF_LIKE(1);
/* Null when negative. */
json_t *json_count(int64_t count);
/* Null when not finite. */
json_t *json_measure(double value);

/* Each takes over the reference to `value`. */
void put(json_t *object, const char *key, json_t *value);
void append(json_t *array, json_t *value);

/* `path` is a key, or keys joined by dots: "time_ns.median". */
json_t *get(const json_t *object, const char *path);
const char *get_text(const json_t *object, const char *path, const char *otherwise);
int64_t get_count(const json_t *object, const char *path); /* or COUNT_UNKNOWN */
double get_number(const json_t *object, const char *path); /* or NaN */
/* The first element whose "name" is `name`, or NULL. */
json_t *find_named(const json_t *array, const char *name);
/* The array's numbers, skipping anything else. Free them. */
double *numbers_of(const json_t *array, size_t *count);

/* One key per count (count_key). */
void put_counts(json_t *object, const struct counts *counts);
/* The counts, and "complete", "totals_exact", "checked_by" and "loss". */
void put_measurement(json_t *object, const struct measurement *measurement);

#endif
