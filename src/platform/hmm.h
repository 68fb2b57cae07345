#ifndef UMSCOPE_PLATFORM_HMM_H
#define UMSCOPE_PLATFORM_HMM_H

#include "platform/machine.h"

/*
 * The verdict's "hmm", for the first GPU: the conditions, weighed against what CUDA claims and what
 * a kernel did.
 */
json_t *hmm_judge(const struct machine *machine);

#endif
