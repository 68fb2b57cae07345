/* Folding a case's passes into its entry in the result. */
#ifndef UMSCOPE_WORKER_SUMMARY_H
#define UMSCOPE_WORKER_SUMMARY_H

#include "store/json.h"
#include "worker/pass.h"

struct passes {
    LIST_OF(struct pass *) timed; /* at least one */
    struct pass *counted;         /* or NULL */
};

/* Adds "status", "reason", "phases", "expectations" and "metrics". */
void summarise_passes(json_t *measured_case, const struct passes *passes);
/* The counted pass as a page map. */
json_t *map_pages(const struct pass *pass, size_t page_size);

#endif
