#ifndef UMSCOPE_WORKER_GPU_HOST_MEMORY_H
#define UMSCOPE_WORKER_GPU_HOST_MEMORY_H

#include <stdint.h>

/* What this process could still take: the kernel's estimate, or less inside a limited cgroup. */
uint64_t host_free_bytes(void);
uint64_t host_resident_bytes(void);

#endif
