#ifndef UMSCOPE_COLLECT_DRIVER_ATTRIBUTES_H
#define UMSCOPE_COLLECT_DRIVER_ATTRIBUTES_H

#include <cuda.h>

#include "model/memory_mode.h"

/* Through the driver API. An attribute that cannot be read is false. */
struct memory_attributes driver_memory_attributes(CUdevice device);

#endif
