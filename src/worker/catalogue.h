/* Probes, variants and allocators, multiplied out into cases. */
#ifndef UMSCOPE_WORKER_CATALOGUE_H
#define UMSCOPE_WORKER_CATALOGUE_H

#include "store/json.h"
#include "worker/probe.h"

struct probe_case {
    const struct probe *probe;
    const struct variant *variant;
    enum allocator allocator;
};

/* Every case, as `umscope list --json` shows it. */
json_t *catalogue_describe(void);
bool catalogue_find(const char *name, struct probe_case *found);

#endif
