#ifndef UMSCOPE_PLATFORM_GPUS_H
#define UMSCOPE_PLATFORM_GPUS_H

#include "platform/machine.h"

/*
 * The verdict's "gpus": in CUDA's order if CUDA started; otherwise those that the files show, by
 * PCI address, each with the mode `otherwise`.
 */
json_t *gpus_describe(const struct machine *machine, enum memory_mode otherwise);

#endif
