#include "guest/collect/own_threads.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <time.h>

#include "common/base/clock.h"
#include "common/base/macros.h"

struct start {
    void (*run)(void *);
    void *argument;
};

/* It prefers readers, so one thread goes on draining while a fork waits for another. */
static pthread_rwlock_t gate = PTHREAD_RWLOCK_INITIALIZER;
static atomic_int starting;
static _Thread_local bool shut_by_this_thread;

static void await_start(int64_t until)
{
    while (starting > 0 && clock_now() < until)
        clock_sleep(20 * MICROSECOND);
}

void own_threads_await_start(void)
{
    await_start(clock_now() + MILLISECOND);
}

/* A thread at work may be waiting for a lock that this one holds, hence the limit. */
static void before_fork(void)
{
    int programs_errno = errno, cancellation;
    int64_t began = clock_now();
    struct timespec until;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellation);
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_sec++;
    if (pthread_rwlock_timedwrlock(&gate, &until) == 0)
        shut_by_this_thread = true;
    await_start(began + SECOND);
    pthread_setcancelstate(cancellation, NULL);
    errno = programs_errno;
}

static void in_parent(void)
{
    if (shut_by_this_thread)
        pthread_rwlock_unlock(&gate);
    shut_by_this_thread = false;
}

/* The lock knows its holder by thread id, and the child's is new. */
static void in_child(void)
{
    shut_by_this_thread = false;
    starting = 0;
    pthread_rwlock_init(&gate, NULL);
}

static void watch_forks(void)
{
    pthread_atfork(before_fork, in_parent, in_child);
}

static void *arrive(void *given)
{
    struct start start = *(struct start *)given;
    free(given);
    starting--;
    start.run(start.argument);
    return NULL;
}

int own_thread_start(pthread_t *thread, void (*run)(void *), void *argument, const char *name)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    struct start *start = malloc(sizeof *start);
    if (!start)
        return ENOMEM;
    *start = (struct start){run, argument};
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_once(&once, watch_forks);
    starting++;
    int problem = pthread_create(thread, NULL, arrive, start);
    if (problem) {
        starting--;
        free(start);
    } else {
        pthread_setname_np(*thread, name);
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return problem;
}

void own_thread_begin_work(void)
{
    pthread_rwlock_rdlock(&gate);
}

void own_thread_end_work(void)
{
    pthread_rwlock_unlock(&gate);
}
