/* One run of a program with the library injected, streamed into a trace. */
#ifndef UMSCOPE_TRACE_RECORDING_H
#define UMSCOPE_TRACE_RECORDING_H

#include "analyse/trace/policy.h"
#include "model/level.h"
#include "trace/plan.h"
#include "trace/program.h"

struct recording_request {
    struct program_setup program;
    enum level level;
    enum source source;
    bool time_kernels;       /* at level counts too */
    const struct plan *plan; /* or NULL, to inject nothing */
    enum policy policy;
    json_t *platform; /* or NULL */
};

struct recording {
    json_t *summary;      /* the caller's; NULL if too little of the trace was written */
    int status, signal;   /* the program's; `signal` is 0 unless one ended it */
    int interruption;     /* a signal that asked umscope to stop meanwhile, or 0 */
    struct error problem; /* why the trace was not written in full; otherwise empty */
};

/* Whether a program could be traced in this environment and with this installation. */
bool recording_is_possible(struct error *error);

/*
 * Records to `path`, or with NULL to a private file that is gone afterwards. A new file appears as
 * the program starts, so that it outlasts even a killed umscope; an old one is replaced only by a
 * trace that was written in full. False if the program was never started.
 */
bool record(const struct recording_request *request, const char *path, struct recording *recording,
            struct error *error);

#endif
