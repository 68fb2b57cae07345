/* The document `umscope run` writes; schemas/result.schema.json describes it. */
#ifndef UMSCOPE_STORE_RESULT_H
#define UMSCOPE_STORE_RESULT_H

#include "store/document.h"

#define RESULT_CASE_LIMIT 5000

extern const struct document_format result_format;

/* Checks the version and the keys every reader relies on. Unknown keys are ignored. */
bool result_check(const json_t *result, struct error *error);

bool case_has_status(const json_t *measured_case, const char *status);
/* The phase that answers the case's question, or NULL if it has none. */
json_t *case_headline(const json_t *measured_case);
/* The case with this name that has the size and parameters of `like`, or NULL. */
json_t *result_find_case(const json_t *result, const char *name, const json_t *like);
/* "stream/managed/demand 64 MiB chunks=8": what tells it from the others in a result. Free it. */
char *case_label(const json_t *measured_case);

/* Each is NaN when the phase lacks the figure. */
double phase_time(const json_t *phase);
double phase_gigabytes_per_second(const json_t *phase);

#endif
