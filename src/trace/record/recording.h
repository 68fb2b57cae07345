/* One run of a program with the library injected, streamed into a trace. */
#ifndef UMSCOPE_TRACE_RECORD_RECORDING_H
#define UMSCOPE_TRACE_RECORD_RECORDING_H

#include "boost/account.h"
#include "common/host/program.h"
#include "common/record/wire.h"
#include "trace/file/description.h"
#include "trace/summary/summary.h"

struct recording_request {
    struct program_setup program;
    struct trace_description about; /* all but when it was created */
    enum source source;
    bool time_kernels;         /* at level counts too */
    struct wire_window window; /* its not_before counts from the program's start */
    bool include_source;
    const struct plan *plan; /* or NULL, to change nothing */
    bool links_only;         /* see orders_open */
    int64_t time_limit;      /* nanoseconds after which the program is ended; 0 for none */
    bool force;              /* replace an old trace even if this one measures nothing */
};

/* Free its summary, whose arena holds the account too. */
struct recording {
    bool summarised; /* false if too little of the trace was written */
    struct trace_summary summary;
    struct account account; /* with a plan */
    int status, signal;     /* the program's; `signal` is 0 unless one ended it */
    int64_t peak_bytes;     /* of its host memory */
    bool overran;           /* it was ended at the time limit */
    int interruption;       /* a signal that asked umscope to stop meanwhile, or 0 */
    struct error problem;   /* why the trace was not saved in full; otherwise empty */
};

/*
 * Records to `path`, or with NULL to a private file that is gone afterwards. A new file appears as
 * the program starts, so that it outlasts even a killed umscope. An old one is replaced only by a
 * trace that was written in full, and that measured something if the old one did. False if the
 * program was never started.
 */
bool record(const struct recording_request *request, const char *path, struct recording *recording,
            struct error *error);

#endif
