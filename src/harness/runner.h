/* Running a plan, case by case, into a result. */
#ifndef UMSCOPE_HARNESS_RUNNER_H
#define UMSCOPE_HARNESS_RUNNER_H

#include "harness/plan.h"
#include "harness/worker_link.h"

/* CUPTI keeps memory for every GPU fault until its process ends, so a long run changes workers. */
#define MOST_WORKER_MEMORY (512 * MIB)

/* The step's entry in a result; a crash or a hang gives a failed one. NULL on an interrupt. */
json_t *run_step(struct worker_link *link, const struct step *step, struct pass_counts passes,
                 json_t *result);

/* Appends to the result's "cases" until the plan ends or an interrupt comes. */
void run_plan(struct worker_link *link, const struct plan *plan, int64_t warmups, bool page_map,
              json_t *result);

#endif
