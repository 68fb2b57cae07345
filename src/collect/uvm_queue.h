/* The driver's event queue as a source: drained in the background, decoded, tallied, delivered. */
#ifndef UMSCOPE_COLLECT_UVM_QUEUE_H
#define UMSCOPE_COLLECT_UVM_QUEUE_H

#include "base/error.h"
#include "model/level.h"
#include "model/reading.h"

struct uvm_queue;

struct uvm_queue *uvm_queue_open(enum level level, struct event_sink sink, struct error *error);
/* Flushes and drains, then sets the reading's `queue` and `queue_dropped`. */
void uvm_queue_read(struct uvm_queue *queue, struct reading *reading);
bool uvm_queue_set_migrations(struct uvm_queue *queue, bool enabled);
/* Accepts NULL. */
void uvm_queue_close(struct uvm_queue *queue);

#endif
