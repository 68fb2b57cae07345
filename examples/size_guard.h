/* Oversubscribing a GPU can hang it, so the examples ask before every managed allocation. */
#ifndef UMSCOPE_EXAMPLES_SIZE_GUARD_H
#define UMSCOPE_EXAMPLES_SIZE_GUARD_H

#include <stdbool.h>
#include <stddef.h>

/* `bytes` is all the managed memory that would then be in use: at most 1 GiB, and half of what is
 * free. */
static inline bool managed_size_is_safe(size_t bytes, size_t free_bytes)
{
    return bytes <= (size_t)1 << 30 && bytes <= free_bytes / 2;
}

#endif
