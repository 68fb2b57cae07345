/* The figures that are derived from one case of a result. Each is NaN where it cannot be had. */
#ifndef UMSCOPE_ANALYSE_CASE_FIGURES_H
#define UMSCOPE_ANALYSE_CASE_FIGURES_H

#include "base/format.h"
#include "store/result.h"

const char *case_name(const json_t *measured_case);
/* "managed/demand" for stream/managed/demand. */
const char *name_within_probe(const char *name);
/* Whether the first `parts` parts of two names are the same: 1 for the probe, 2 with the allocator.
 */
bool names_share(const char *a, const char *b, int parts);
/* "stream". Free it. */
char *case_probe(const json_t *measured_case);
/* "managed/demand chunks=8", leaving out the parameter named `except`, if any. Free it. */
char *case_short_label(const json_t *measured_case, const char *except);
struct figure format_in_unit(double value, const char *unit);

/* The headline phase, or else the last. NULL if it has none. */
json_t *case_shown_phase(const json_t *measured_case);
/* Of the shown phase, for one round. */
double case_time(const json_t *measured_case);
double case_total_time(const json_t *measured_case);
/* NULL unless both it and the case passed. */
json_t *case_baseline(const json_t *result, const json_t *measured_case);
double case_speedup(const json_t *measured_case, const json_t *baseline);
/* The ratio by which two cases' times must differ before one is called faster. */
double case_noise(const json_t *a, const json_t *b);

/* The fastest one-way copy of pinned memory: as much as the link was seen to carry. Or NULL. */
const json_t *result_link_case(const json_t *result);

/* At least 1. */
int64_t phase_rounds(const json_t *phase);
double phase_round_time(const json_t *phase);
/* The median absolute deviation of the samples, as a fraction of their median. */
double phase_spread(const json_t *phase);

/* Whether events were lost from this count of a phase or a trace, making it a lower bound. */
bool count_is_partial(const json_t *measurement, enum count_id id);

#endif
