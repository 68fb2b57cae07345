/* What a what-if run injects: learnt from which kernel faulted on which allocation in a trace. */
#ifndef UMSCOPE_TRACE_PLAN_H
#define UMSCOPE_TRACE_PLAN_H

#include "base/alloc.h"
#include "base/error.h"
#include "store/json.h"
#include "trace/wire.h"

#define EVERY_ALLOCATION 0

struct plan {
    int64_t allocation;              /* its id in the trace, or EVERY_ALLOCATION */
    LIST_OF(struct wire_rule) rules; /* by process, then kernel; none if no kernel faulted */
};

/* Fails if the summary lacks the detail, or the allocation. Free rules.items either way. */
bool plan_learn(struct plan *plan, const json_t *summary, int64_t allocation, struct error *error);

/* Where in the source the plan applies: "targets" in schemas/tune.schema.json. */
json_t *plan_targets(const struct plan *plan, const json_t *summary);

#endif
