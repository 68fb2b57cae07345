#ifndef UMSCOPE_PLATFORM_ENVIRONMENT_H
#define UMSCOPE_PLATFORM_ENVIRONMENT_H

#include "platform/machine.h"

/*
 * [{id, evidence, meaning}]: what stands between a program and the GPU, and whose setting it is.
 * `gpus` is from gpus_describe.
 */
json_t *environment_describe(const struct machine *machine, const json_t *gpus);

#endif
