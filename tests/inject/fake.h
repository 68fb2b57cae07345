/*
 * A stand-in for libcuda and CUPTI in one library, so that the real injection library can be tested
 * without a GPU. Whole buffers move at once, and CUPTI is the only source. It reads:
 *
 *   FAKE_FREE_BYTES    what cuMemGetInfo reports
 *   FAKE_HMM           if set, kernels can reach any memory
 *   FAKE_FAIL_HINTS    if set, prefetches and advice fail
 *   FAKE_PROFILER      if set, CUPTI already has a subscriber
 */
#ifndef UMSCOPE_TESTS_INJECT_FAKE_H
#define UMSCOPE_TESTS_INJECT_FAKE_H

#include <cupti.h>
#include <stdbool.h>

/* A CUfunction points to one. kernelParams[0] is its struct fake_buffer, or NULL. */
struct fake_kernel {
    const char *name;
};

struct fake_buffer {
    uint64_t address, bytes;
    bool on_gpu;
};

/* The buffer at the address, made on first use. */
struct fake_buffer *fake_buffer(uint64_t address, uint64_t bytes);
/* What a write by the CPU does; the fault is reported at the caller. */
void fake_cpu_write(struct fake_buffer *buffer);
/* Launches go into the one graph meanwhile, and a prefetch is counted as a mistake. */
void fake_set_capturing(bool capturing);
/* Prints what the driver was asked to do. */
void fake_print_calls(void);

/* Between the two halves of the library. */
uint64_t fake_time(void);
uint32_t fake_enter(CUpti_CallbackId id, const void *parameters, const char *symbol);
CUresult fake_exit(CUpti_CallbackId id, const void *parameters, CUresult result);
void fake_emit(const void *record, size_t size);

#endif
