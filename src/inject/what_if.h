/* Applying a policy before launches. Whatever becomes of these calls, the program never sees it. */
#ifndef UMSCOPE_INJECT_WHAT_IF_H
#define UMSCOPE_INJECT_WHAT_IF_H

#include <cuda.h>

#include "inject/channel.h"

void what_if_prepare(const struct orders *given);
/* Where the managed allocation with this ordinal now is; address 0 once it is freed. */
void what_if_track(uint32_t ordinal, uint64_t address, uint64_t bytes);
/* The program has asked for pages to move, which the counters will show only later. */
void what_if_note_prefetch(void);

/* `kernel` is a trace_name_id or WIRE_ANY_GRAPH. `launch` has its stream, correlation and thread.
 */
void what_if_before_launch(uint64_t kernel, CUstream stream, struct trace_call launch);

#endif
