/*
 * Our threads in a user's program. They take none of its signals. The child of a fork has none of
 * them, so a lock that one held, such as CUPTI's or an allocator's, would stay held there for ever.
 * A fork therefore waits while one is starting or at work, for a second at most.
 */
#ifndef UMSCOPE_GUEST_COLLECT_OWN_THREADS_H
#define UMSCOPE_GUEST_COLLECT_OWN_THREADS_H

#include <pthread.h>

/*
 * Returns 0 or an error number. Load the libraries that the thread calls before: fork handlers run
 * newest first, and theirs may take a lock that the thread needs to finish its work.
 */
int own_thread_start(pthread_t *thread, void (*run)(void *), void *argument, const char *name);
/*
 * A new thread maps memory for its stack and its heap. Beside a thread that faults without pause,
 * each mapping waits 4 ms for Linux's lock on the address space. So a thread of the program that is
 * about to fault lets those that it has started get going first.
 */
void own_threads_await_start(void);
/* Around whatever such a thread does that may take another library's lock. */
void own_thread_begin_work(void);
void own_thread_end_work(void);

#endif
