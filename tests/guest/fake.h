/*
 * A stand-in for libcuda and CUPTI in one library, so that the real injection library can be tested
 * without a GPU. CUPTI is the only source of events, and whole blocks move at once.
 *
 * Managed memory is real. As in the driver, a block that the GPU takes is unmapped from the CPU and
 * keeps its content, and the CPU's next read maps 64 KiB: here by Linux's fault-around. It reads:
 *
 *   FAKE_FREE_BYTES    what cuMemGetInfo reports
 *   FAKE_HMM           if set, kernels can reach any memory
 *   FAKE_FAIL_HINTS    if set, prefetches and advice fail
 *   FAKE_SLOW_HOOKS    if set, any thread but the first takes long to turn a hook on
 *   FAKE_SLOW_FAULTS   if set, faults outweigh all else, on a busy machine too
 *   FAKE_PROFILER      if set, CUPTI already has a subscriber
 *   FAKE_FLUSH_MS      how long a flush holds CUPTI's lock
 *   FAKE_OLD_DRIVER    if set, it is for CUDA 12.8
 *   FAKE_POOL_ON_HOST  if set, the managed pool prefers the CPU
 *   FAKE_READ_MOSTLY   if set, all memory is advised so
 *   FAKE_NO_CONTEXT    if set, no context is current until one is pushed
 *   FAKE_PLATFORM      "limited", "mps", "ats" or "future"
 */
#ifndef UMSCOPE_TESTS_GUEST_FAKE_H
#define UMSCOPE_TESTS_GUEST_FAKE_H

#include <cupti.h>
#include <stdbool.h>

#include "common/base/macros.h"

#define FAKE_BLOCK (2 * MIB)
#define FAKE_LARGEST (256 * MIB)

struct fake_buffer {
    uint64_t address, bytes;
    char *on_device; /* the same content, as kernels reach it; NULL for system memory */
    _Atomic bool taken[FAKE_LARGEST / FAKE_BLOCK];
    _Atomic int last_sent[FAKE_LARGEST / FAKE_BLOCK]; /* 1 + the device, by a prefetch; or 0 */
};

/* A CUfunction points to one. Its one parameter is a pointer, which it need not use. */
struct fake_kernel {
    const char *name;
    struct fake_buffer *buffer; /* or NULL */
    uint64_t from, to;          /* the offsets between which it adds 1 to a byte of each page */
};

/* The buffer that holds the address. With `bytes`, a new one. */
struct fake_buffer *fake_buffer(uint64_t address, uint64_t bytes);
bool fake_is_on_host(uint64_t address);
/* The CPU writes each page; one fault is reported, at the caller. */
void fake_cpu_write(struct fake_buffer *buffer);
/* Launches go into the one graph meanwhile, and a prefetch is counted as a mistake. */
void fake_set_capturing(bool capturing);
void fake_set_device(CUdevice device);
/* What the driver was asked to do, and the blocks that kernels faulted on. */
void fake_print_calls(void);
void fake_print_faults(void);
/* Of the last prefetch or wait. */
extern _Atomic CUstream fake_last_stream;
/* Their header is a package of its own. */
CUresult cuProfilerStart(void);
CUresult cuProfilerStop(void);
bool fake_is_hooked(CUpti_CallbackId id);

/* Between the two halves of the library. */
uint64_t fake_time(void);
uint32_t fake_enter(CUpti_CallbackId id, const void *parameters, const char *symbol);
CUresult fake_exit(CUpti_CallbackId id, const void *parameters, CUresult result);
void fake_emit(const void *record, size_t size);

#endif
