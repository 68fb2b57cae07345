/* The verdict on a machine: the document that schemas/doctor.schema.json describes. */
#ifndef UMSCOPE_PLATFORM_PLATFORM_H
#define UMSCOPE_PLATFORM_PLATFORM_H

#include "store/document.h"

extern const struct document_format verdict_format;

/* Zeroed, it asks for the quickest live verdict. */
struct platform_options {
    const char *sysroot; /* judge this copy of a machine's files, and nothing of this machine */
    const char *kernel_config; /* the kernel's configuration, where the machine does not show it */
    bool check_collectors;     /* try CUPTI and the driver's counters on a small managed buffer */
    int64_t timeout;           /* nanoseconds allowed for each step of CUDA; 0 for the default */
};

/*
 * Judges a machine, and saves a snapshot of it in the directory `snapshot` unless that is NULL.
 * NULL if a path in the options cannot be read or the snapshot cannot be written.
 */
json_t *platform_examine(const struct platform_options *options, const char *snapshot,
                         struct error *error);
/* The verdict on this machine, which always has one. Ignores the two paths. */
json_t *platform_describe(const struct platform_options *options);

/* One-line reasons to skip, or NULL when there is none. Free them. */

/* Why CUDA does not run on any GPU. */
char *platform_why_no_gpu(const json_t *verdict);
/* Why kernels cannot use malloc memory; NULL under ATS too. */
char *platform_why_no_hmm(const json_t *verdict);

enum requirement {
    REQUIRE_HMM,
    REQUIRE_ATS,
    REQUIRE_MANAGED,
    REQUIRE_NO_HMM,
};

/* Why some GPU is not known to meet the requirement, or NULL if all do. Free it. */
char *platform_why_unmet(const json_t *verdict, enum requirement requirement);

#endif
