/* Finding the sweeps in a result: cases of one name that differ only in size, or in one parameter.
 */
#ifndef UMSCOPE_ANALYSE_SWEEP_H
#define UMSCOPE_ANALYSE_SWEEP_H

#include "store/json.h"

/* A series this long is shown as a sweep instead of case by case. */
#define SWEEP_LEAST_POINTS 4

/* The "sweeps" of schemas/report.schema.json. Only cases that passed are in them. */
json_t *sweeps_of(const json_t *result);

#endif
