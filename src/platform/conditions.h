/* The conditions that the driver sets for HMM, each judged on its own evidence. */
#ifndef UMSCOPE_PLATFORM_CONDITIONS_H
#define UMSCOPE_PLATFORM_CONDITIONS_H

#include "platform/machine.h"

/* Lists of findings, which the caller owns. */
struct conditions {
    json_t *met;
    json_t *blockers;
    json_t *unknown;   /* a file would show it, and that file is missing */
    json_t *unchecked; /* no file shows it, and CUDA and NVML did not */
};

struct conditions conditions_of(const struct machine *machine);

#endif
