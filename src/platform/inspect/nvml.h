#ifndef UMSCOPE_PLATFORM_INSPECT_NVML_H
#define UMSCOPE_PLATFORM_INSPECT_NVML_H

#include "store/json.h"

/*
 * "status" (nvmlReturn_t of the start; null if there is no library), "confidential_computing" and
 * "devices", by PCI address. What this driver's NVML does not answer is null.
 */
json_t *nvml_describe(void);

#endif
