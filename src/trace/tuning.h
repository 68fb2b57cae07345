/* Timing a program as it is and under each policy, in interleaved rounds. */
#ifndef UMSCOPE_TRACE_TUNING_H
#define UMSCOPE_TRACE_TUNING_H

#include "analyse/trace/tune_ranking.h"
#include "trace/rehearsal.h"

/*
 * Runs each trial once, starting with a different one in each round so that none is always first.
 * trials[0] is the program as it is. A policy that makes the program fail is dropped; false if it
 * fails as it is, or with `*interruption` set if a signal asked umscope to stop.
 */
bool tuning_round(const struct recording_request *request, struct trial *trials, size_t count,
                  size_t round, int *interruption, struct error *error);

#endif
