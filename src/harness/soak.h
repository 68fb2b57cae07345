/* Repeating a run's cases for a long time, to find rare wrong data, drift and leaks. */
#ifndef UMSCOPE_HARNESS_SOAK_H
#define UMSCOPE_HARNESS_SOAK_H

#include "harness/runner.h"

/*
 * Repeats the cases that passed, one verified pass each in turn, and adds "soak" to the result,
 * whose cases must be the plan's. A case that fails in the soak becomes a failed case. Returns
 * whether nothing failed and nothing grew.
 */
bool run_soak(struct worker_link *link, const struct plan *plan, int64_t duration, json_t *result);

#endif
