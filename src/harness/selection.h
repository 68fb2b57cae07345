/* Choosing cases from the catalogue by glob and by suite. */
#ifndef UMSCOPE_HARNESS_SELECTION_H
#define UMSCOPE_HARNESS_SELECTION_H

#include "base/error.h"
#include "store/json.h"

#define GLOB_LENGTH_LIMIT 200

/* A shell glob in which * also crosses slashes. Leading parts alone match too: "stream/managed". */
bool glob_selects(const char *glob, const char *name);

/*
 * The catalogue's cases that match any of `globs` (which ends with NULL; none means all) and are
 * in `suite` (NULL means any). NULL if a glob or the suite selects nothing.
 */
json_t *select_cases(const json_t *catalogue, char *const *globs, const char *suite,
                     struct error *error);

#endif
