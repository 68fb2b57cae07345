/* The hints that findings suggest and that --what-if injects, and the source that applies each. */
#ifndef UMSCOPE_ANALYSE_POLICY_H
#define UMSCOPE_ANALYSE_POLICY_H

#include <stdbool.h>
#include <stdint.h>

enum policy {
    POLICY_PREFETCH,
    POLICY_READ_MOSTLY,
    POLICY_PREFERRED_GPU,
    POLICY_PREFERRED_CPU,
    POLICY_ACCESSED_BY,
    POLICY_END
};

#define POLICY_CHOICES "prefetch|read-mostly|preferred-gpu|preferred-cpu|accessed-by"

extern const char *const policy_names[POLICY_END];

/* Whether the allocating call, as the summary spells it, is in Python. Takes NULL. */
bool site_is_python(const char *site);

/* Source for CUDA 13, or for CuPy. Free it. */
char *policy_code(enum policy policy, uint64_t bytes, bool python);
char *prefetch_to_cpu_code(uint64_t bytes, bool python);

#endif
