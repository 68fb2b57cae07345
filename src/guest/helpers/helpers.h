/*
 * Threads that take the CPU's faults for it. The driver serves faults on different blocks in
 * parallel, since uvm_va_space_cpu_fault holds the VA space's lock only for reading.
 */
#ifndef UMSCOPE_GUEST_HELPERS_HELPERS_H
#define UMSCOPE_GUEST_HELPERS_HELPERS_H

#include <stdatomic.h>

#include "common/base/limits.h"
#include "guest/collect/locks.h"
#include "guest/helpers/job.h"

/* Where their jobs come from: the booster, or the library's calls. */
struct job_source {
    pthread_mutex_t *lock; /* held around the functions below */
    enum guest_lock lock_name;
    const atomic_bool *active; /* the helpers end once it is false */
    bool (*take)(struct job *job);
    bool (*stands)(const struct job *job);
    void (*finish)(const struct job *job, uint64_t bytes_done); /* may be NULL */
};

/*
 * Once, without the lock. `wanted` is 0 for the usual number. They inherit this thread's CPUs, and
 * leave one of them to the program. Fills in `limits`, and returns how many started.
 */
unsigned helpers_start(const struct job_source *jobs, unsigned wanted, struct limits *limits);
/* What all of them have used so far. Ask once helpers_start has returned. */
int64_t helpers_cpu_time(void);
/* This thread of the program is likely to be the next that they serve. Takes no lock. */
void helpers_note_caller(void);

/* These need the source's lock. */

/* Tells those whose job no longer stands to leave it, and wakes the others if there are jobs. */
void helpers_review(bool has_jobs);
/* Tells them the same, and then lets go of the lock until they have left. */
void helpers_await(void);

#endif
