#include "analyse/trace/policy.h"

#include <inttypes.h>
#include <string.h>

#include "base/alloc.h"

const char *const policy_names[POLICY_END] = {"prefetch", "read-mostly", "preferred-gpu",
                                              "preferred-cpu", "accessed-by"};

bool site_is_python(const char *site)
{
    return site && strstr(site, ".py:");
}

static const char *location(bool gpu, bool python)
{
    if (python)
        return gpu ? "device" : "-1";
    return gpu ? "{cudaMemLocationTypeDevice, device}" : "{cudaMemLocationTypeHost, 0}";
}

static char *prefetch_code(uint64_t bytes, bool gpu, bool python)
{
    if (python)
        return must_format("cupy.cuda.runtime.memPrefetchAsync(pointer, %" PRIu64
                           ", %s, stream.ptr)",
                           bytes, location(gpu, python));
    return must_format("cudaMemPrefetchAsync(pointer, %" PRIu64 ", %s, 0, stream);", bytes,
                       location(gpu, python));
}

char *prefetch_to_cpu_code(uint64_t bytes, bool python)
{
    return prefetch_code(bytes, false, python);
}

char *policy_code(enum policy policy, uint64_t bytes, bool python)
{
    static const struct {
        const char *name;
        int number;
    } advice[POLICY_END] = {
        [POLICY_READ_MOSTLY] = {"cudaMemAdviseSetReadMostly", 1},
        [POLICY_PREFERRED_GPU] = {"cudaMemAdviseSetPreferredLocation", 3},
        [POLICY_PREFERRED_CPU] = {"cudaMemAdviseSetPreferredLocation", 3},
        [POLICY_ACCESSED_BY] = {"cudaMemAdviseSetAccessedBy", 5},
    };
    if (policy == POLICY_PREFETCH)
        return prefetch_code(bytes, true, python);
    const char *place = location(policy != POLICY_PREFERRED_CPU, python);
    if (python)
        return must_format("cupy.cuda.runtime.memAdvise(pointer, %" PRIu64 ", %d, %s)  # %s", bytes,
                           advice[policy].number, place, advice[policy].name);
    return must_format("cudaMemAdvise(pointer, %" PRIu64 ", %s, %s);", bytes, advice[policy].name,
                       place);
}
