/* The GPU the worker runs on, and whether a case can run there. */
#ifndef UMSCOPE_WORKER_MACHINE_H
#define UMSCOPE_WORKER_MACHINE_H

#include "collect/collector.h"
#include "gpu/host_nodes.h"
#include "worker/catalogue.h"

struct machine {
    int device, device_count;
    struct gpu_facts facts;
    struct node_binding binding;
    enum source source;
    struct error driver_refusal, cupti_refusal;
    struct error why_no_hmm; /* in the doctor's words, or empty */
};

/* Binds to the GPU's node and makes a context. Set device and source before. */
void machine_start(struct machine *machine);
/* A result's "settings". */
json_t *machine_settings(const struct machine *machine);
bool machine_can_run(const struct machine *machine, const struct probe_case *which,
                     struct error *why_not);

#endif
