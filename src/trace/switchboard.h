/* umscope's end of the wire: gives each process its orders, and copies its records to the trace. */
#ifndef UMSCOPE_TRACE_SWITCHBOARD_H
#define UMSCOPE_TRACE_SWITCHBOARD_H

#include "store/trace_writer.h"
#include "trace/plan.h"

struct switchboard;

/* `plan` may be NULL. It and the writer must outlive the switchboard. NULL on failure. */
struct switchboard *switchboard_open(struct wire_orders orders, const struct plan *plan,
                                     struct trace_writer *writer, struct error *error);
/* The value for WIRE_VARIABLE. */
const char *switchboard_address(const struct switchboard *board);

/*
 * Waits until something arrives, `also` becomes readable or `patience` milliseconds pass (-1: no
 * limit), and deals with what came. Returns how many processes are still connected.
 */
size_t switchboard_serve(struct switchboard *board, int also, int patience);
/* Hangs up on those, who carry on untraced; then writes the call sites. */
void switchboard_close(struct switchboard *board);

#endif
