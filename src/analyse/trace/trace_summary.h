/* What a trace says, as the document that schemas/trace-summary.schema.json describes. */
#ifndef UMSCOPE_ANALYSE_TRACE_SUMMARY_H
#define UMSCOPE_ANALYSE_TRACE_SUMMARY_H

#include "model/event.h"
#include "store/document.h"

extern const struct document_format trace_summary_format;

/*
 * Sees each event, and below level full each estimated migration too. `allocation` is the id it has
 * in the summary, or 0. A migration is split where it crosses from one allocation to another.
 */
struct trace_observer {
    void (*observe)(void *context, unsigned process, uint32_t allocation,
                    const struct event *event);
    void *context;
};

struct trace_summary_options {
    bool page_map;
    /* Estimate bytes as level faults does even where migrations were recorded, to test that. */
    bool ignore_migrations;
    struct trace_observer observer; /* optional */
};

/* Takes time in proportion to the file, and bounded memory. NULL on failure. */
json_t *trace_summarise(const char *path, const struct trace_summary_options *options,
                        struct error *error);

#endif
