/* The process's live allocations, since the calls that free them give only an address. */
#ifndef UMSCOPE_INJECT_ALLOCATIONS_H
#define UMSCOPE_INJECT_ALLOCATIONS_H

#include "store/trace.h"

/* All are thread-safe. `with_site` records the calling stack of a managed allocation. */
void allocations_add(enum trace_allocator allocator, uint64_t address, uint64_t bytes,
                     bool with_site);

/* Call these around a free: once it is done, another thread may be given the same address. */
void allocations_begin_free(uint64_t address);
void allocations_end_free(bool succeeded);

#endif
