/* What trace and tune share: checking the command, and learning a plan from a traced run. */
#ifndef UMSCOPE_CLI_LEARNING_H
#define UMSCOPE_CLI_LEARNING_H

#include "cli/command.h"
#include "trace/recording.h"

#define SOURCE_OPTION                                                                            \
    {                                                                                            \
        "source", 0, "auto|cupti|driver", "Count with the driver's own interface, or with CUPTI" \
    }
#define ALLOCATION_OPTION                                                            \
    {                                                                                \
        "allocation", 0, "N", "Apply the policy to allocation #N of the trace alone" \
    }
#define FROM_OPTION                                                                   \
    {                                                                                 \
        "from", 0, "FILE",                                                            \
            "Learn which kernel uses which allocation from this trace, not a new run" \
    }

/* Each returns an exit status, having said what is wrong. */

int request_from(const struct arguments *arguments, struct recording_request *request);
/* Reads --allocation and --from. With EXIT_FINE, `*summary` is the caller's. */
int learn_plan(const struct arguments *arguments, const struct recording_request *request,
               struct plan *plan, json_t **summary);

#endif
