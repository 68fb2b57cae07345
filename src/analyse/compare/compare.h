/* What changed between two results, or two traces: schemas/comparison.schema.json. */
#ifndef UMSCOPE_ANALYSE_COMPARE_H
#define UMSCOPE_ANALYSE_COMPARE_H

#include "store/document.h"

extern const struct document_format comparison_format;

/* How much each figure may grow, as a fraction. Noise that was measured widens these. */
struct compare_budgets {
    double time, bytes, faults;
    double host_noise;  /* added for GPU faults, and for times that wait for the host */
    bool allow_missing; /* a case that the new result lacks is no regression */
};

#define COMPARE_DEFAULT_BUDGETS \
    ((struct compare_budgets){.time = 0.1, .bytes = 0.01, .faults = 0.5, .host_noise = 0.9})

/* Both are as report_open_file gives them. NULL unless both are results, or both traces. */
json_t *compare_documents(const json_t *before, const json_t *after, struct compare_budgets budgets,
                          struct error *error);

#endif
