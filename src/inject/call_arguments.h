/* The hooked driver calls, and how to read their arguments across CUDA's versions. */
#ifndef UMSCOPE_INJECT_CALL_ARGUMENTS_H
#define UMSCOPE_INJECT_CALL_ARGUMENTS_H

#include <cupti.h>

#include "store/trace.h"

enum call_role {
    ROLE_CONTEXT,  /* device */
    ROLE_ALLOCATE, /* address and bytes, once the call has succeeded */
    ROLE_FREE,     /* address */
    ROLE_HINT,     /* address, bytes, advice and to_gpu; a prefetch's stream */
    ROLE_LAUNCH,   /* stream */
    ROLE_GRAPH_LAUNCH,
};

struct call_arguments {
    uint64_t address, bytes;
    CUstream stream;
    CUdevice device;
    uint8_t advice; /* enum trace_call_kind */
    bool to_gpu;
};

struct hooked_call {
    CUpti_CallbackId id;
    enum call_role role;
    /* False past the last range of the call; only a batch has more than one. */
    bool (*read)(const void *parameters, size_t index, struct call_arguments *arguments);
    enum trace_allocator allocator;
    bool per_thread_stream;
};

/* Ends with a zeroed one. */
extern const struct hooked_call hooked_calls[];

#endif
