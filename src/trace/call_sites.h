/* The frames that processes report, kept until the program ends and then given names and lines. */
#ifndef UMSCOPE_TRACE_CALL_SITES_H
#define UMSCOPE_TRACE_CALL_SITES_H

#include "base/alloc.h"
#include "store/trace_writer.h"

/* Start it zeroed. */
struct call_sites {
    LIST_OF(struct raw_frame) frames;
    size_t text_bytes;
};

void call_sites_add(struct call_sites *sites, const struct trace_record *frame);
/* Writes each site from its first frame outside CUDA and the C++ library on, and frees them. */
void call_sites_finish(struct call_sites *sites, struct trace_writer *writer);

#endif
