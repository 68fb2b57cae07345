/* A background thread that calls one function over and over. It takes none of the process's
 * signals. */
#ifndef UMSCOPE_COLLECT_TICKER_H
#define UMSCOPE_COLLECT_TICKER_H

#include <pthread.h>
#include <semaphore.h>

#include "base/error.h"

struct ticker {
    void (*tick)(void *context);
    void *context;
    int64_t pause; /* nanoseconds between calls */
    pthread_t thread;
    sem_t stop;
    bool running;
};

/* Set the first three fields before. */
bool ticker_start(struct ticker *ticker, struct error *error);
/* Waits for the call in progress. Does nothing to a ticker that is not running. */
void ticker_stop(struct ticker *ticker);

#endif
