/* What one series of a sweep shows: its crossovers, its best point and, for copies, a fitted line.
 */
#ifndef UMSCOPE_ANALYSE_SWEEP_SERIES_H
#define UMSCOPE_ANALYSE_SWEEP_SERIES_H

#include "store/json.h"

struct sweep_point {
    int64_t x;
    size_t index; /* in the result's cases */
    const json_t *measured;
};

struct series {
    const struct sweep_point *points; /* by x */
    size_t count;
    const char *parameter; /* NULL along the size */
    const char *unit;
};

json_t *series_analyse(const json_t *result, const struct series *series);

#endif
