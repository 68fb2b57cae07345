#ifndef UMSCOPE_PLATFORM_STARTUP_H
#define UMSCOPE_PLATFORM_STARTUP_H

#include "platform/machine.h"

/* A finding on why CUDA did not start; null if it did, or was not asked. `hmm` is hmm_judge's. */
json_t *startup_problem(const struct machine *machine, const json_t *hmm);

#endif
