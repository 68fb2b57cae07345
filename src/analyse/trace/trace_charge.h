/* Adding faults and bytes to the sums of allocations, kernels, ranges and call sites. */
#ifndef UMSCOPE_ANALYSE_TRACE_CHARGE_H
#define UMSCOPE_ANALYSE_TRACE_CHARGE_H

#include "analyse/trace/trace_analysis.h"

/* The kernel that was running at `time`, if any. */
struct culprit culprit_on_gpu(struct trace_analysis *analysis, const struct traced_process *process,
                              int64_t time);

void charge_fault(struct trace_analysis *analysis, const struct traced_process *process,
                  uint32_t allocation, const struct culprit *culprit, enum side side, int64_t cost);
/* Shares the bytes among the allocations that they cover, and passes each share on. */
void charge_migration(struct trace_analysis *analysis, struct traced_process *process,
                      const struct culprit *culprit, struct event migration);
/* Gives the event to the page map and to the observer. */
void pass_event_on(struct trace_analysis *analysis, const struct traced_process *process,
                   uint32_t allocation, const struct event *event);

void episode_add(struct episode *episode, int64_t time, uint64_t address, int64_t cost);

#endif
