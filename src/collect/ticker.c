#include "collect/ticker.h"

#include <errno.h>
#include <signal.h>
#include <time.h>

static bool told_to_stop(struct ticker *ticker)
{
    struct timespec until;
    clock_gettime(CLOCK_MONOTONIC, &until);
    int64_t nanoseconds = until.tv_nsec + ticker->pause;
    until.tv_sec += nanoseconds / SECOND;
    until.tv_nsec = nanoseconds % SECOND;
    return sem_clockwait(&ticker->stop, CLOCK_MONOTONIC, &until) == 0;
}

static void *keep_ticking(void *argument)
{
    struct ticker *ticker = argument;
    while (!told_to_stop(ticker))
        ticker->tick(ticker->context);
    return NULL;
}

bool ticker_start(struct ticker *ticker, struct error *error)
{
    sigset_t all, before;
    sigfillset(&all);
    sem_init(&ticker->stop, 0, 0);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int problem = pthread_create(&ticker->thread, NULL, keep_ticking, ticker);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    ticker->running = problem == 0;
    if (ticker->running)
        pthread_setname_np(ticker->thread, "umscope-drain");
    errno = problem;
    return ticker->running || error_errno(error, "cannot start a thread");
}

void ticker_stop(struct ticker *ticker)
{
    if (!ticker->running)
        return;
    sem_post(&ticker->stop);
    pthread_join(ticker->thread, NULL);
    sem_destroy(&ticker->stop);
    ticker->running = false;
}
