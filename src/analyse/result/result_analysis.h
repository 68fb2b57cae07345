/* Everything that is worked out from a result, once, for every way of showing it. */
#ifndef UMSCOPE_ANALYSE_RESULT_ANALYSIS_H
#define UMSCOPE_ANALYSE_RESULT_ANALYSIS_H

#include "store/json.h"

/* The "analysis" of schemas/report.schema.json, for a result that has passed result_check. */
json_t *result_analyse(const json_t *result);

#endif
