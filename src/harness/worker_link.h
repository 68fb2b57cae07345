/*
 * The conversation with umscope-worker. One worker serves case after case, since starting CUDA
 * takes longer than most of them; after a failure the next request starts a new one.
 *
 * Requests are {"request": "catalogue" | "start" | "measure" | "state", ...}, one per line. Each
 * gets one answer, or {"failure": cause}; {"pass_done": true} may come first, as a sign of life.
 */
#ifndef UMSCOPE_HARNESS_WORKER_LINK_H
#define UMSCOPE_HARNESS_WORKER_LINK_H

#include "base/child.h"
#include "model/level.h"
#include "store/json.h"

#define WORKER_DEFAULT_TIMEOUT (60 * SECOND)

struct worker_link {
    /* Set these. */
    int device;
    enum source source;
    const char *why_no_hmm;
    int64_t timeout; /* for each pass */

    struct child child;
    bool started; /* has a CUDA context */
};

/* Each gives NULL on failure, and on an interrupt. */

/* {"cases", "host_free_bytes"}. Does not start CUDA. */
json_t *worker_catalogue(struct worker_link *link, struct error *error);
/* {"settings", "gpu_free_bytes", "gpu_bytes", "rss_bytes", "descriptors"} */
json_t *worker_state(struct worker_link *link, struct error *error);

struct pass_counts {
    int64_t warmups, repetitions;
    bool soaking, page_map;
};

/* {"case", "settings"} */
json_t *worker_measure(struct worker_link *link, json_t *identity, struct pass_counts passes,
                       struct error *error);

void worker_stop(struct worker_link *link);

#endif
