/* Running a case: warm-up passes, timed passes, then one counted pass with every event on. */
#ifndef UMSCOPE_WORKER_MEASURE_H
#define UMSCOPE_WORKER_MEASURE_H

#include "worker/machine.h"

struct measure_request {
    struct probe_case which;
    size_t bytes;
    int64_t parameters[MOST_PARAMETERS];
    int64_t warmups, repetitions;
    bool soaking; /* no counted pass; the timed ones are checked against the counters */
    bool page_map;
    void (*after_each_pass)(void);
};

/* The measured part of a result's case: its status, phases and the rest. */
json_t *measure_case(struct machine *machine, const struct measure_request *request);

#endif
