/* One or two plain sentences drawn from a result's figures, as a JSON array.
 */
#ifndef UMSCOPE_ANALYSE_CONCLUSIONS_H
#define UMSCOPE_ANALYSE_CONCLUSIONS_H

#include "store/json.h"

/* About the cases at these positions, which are of one probe and size. Empty if none has a
 * baseline. */
json_t *conclusions_of_group(const json_t *result, const json_t *positions);
/* The case that those sentences call the faster, or NULL. */
const json_t *winner_of_group(const json_t *result, const json_t *positions);
/* About the whole result; `sweeps` is from sweeps_of. Never empty. */
json_t *conclusions_of_result(const json_t *result, const json_t *sweeps);

#endif
