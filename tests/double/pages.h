/* Where each page of unified memory lives. Protection faults stand in for the hardware's. */
#ifndef UMSCOPE_TESTS_DOUBLE_PAGES_H
#define UMSCOPE_TESTS_DOUBLE_PAGES_H

#include "gpu/buffer.h"
#include "model/event.h"

/* Reaches every page where it is, as a copy engine does. */
#define PROCESSOR_ENGINE UINT8_MAX

void pages_adopt(struct buffer buffer);
void pages_release(const void *memory);
/* Accesses are this processor's from now on. */
void pages_run_as(uint8_t processor);
void pages_prefetch(const void *memory, size_t bytes, uint8_t to);
void pages_advise(const void *memory, enum advice advice, uint8_t processor);

/* tracker.c: tells the driver's subscribers. Safe in a signal handler. */
void announce(struct event event);
/* nodes.c: notes that this memory is on `node`. */
void nodes_note(const void *memory, size_t bytes, int node);

#endif
