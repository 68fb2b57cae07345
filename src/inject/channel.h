/*
 * The process's line to umscope. Everything under inject/ runs inside someone else's program: it
 * never prints or exits, and when anything fails it stops tracing and lets the program go on.
 */
#ifndef UMSCOPE_INJECT_CHANNEL_H
#define UMSCOPE_INJECT_CHANNEL_H

#include "store/trace.h"
#include "trace/wire.h"

struct orders {
    struct wire_orders given;
    struct wire_rule *rules;
};

/* Connects on the first call in each process. NULL if umscope cannot be reached. */
const struct orders *channel_open(void);

/* These are thread-safe, and do nothing once umscope has gone. */
void channel_send(const struct trace_record *record);
void channel_note(const char *format, ...) PRINTF_LIKE(1);
/* Sends the name unless that was done lately, and returns its id. */
uint64_t channel_name(const char *name);
void channel_flush(void);

/* The kernel's id of the calling thread. */
uint32_t thread_id(void);

#endif
