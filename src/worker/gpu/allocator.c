#include "worker/gpu/allocator.h"

#include "common/host/huge_pages.h"

const char *allocator_name(enum allocator allocator)
{
    static const char *const names[ALLOCATOR_END] = {
        "managed", "malloc", "mmap",   "mmap-thp",   "mmap-file", "mmap-shared",
        "stack",   "global", "pinned", "registered", "pageable",  "device",
    };
    return names[allocator];
}

bool allocator_is_system(enum allocator allocator)
{
    return allocator >= MALLOC && allocator <= GLOBAL;
}

bool allocator_is_unified(enum allocator allocator)
{
    return allocator == MANAGED || allocator_is_system(allocator);
}

/* Only anonymous memory migrates (uvm_hmm_must_use_sysmem); tests/lab holds each kind against
 * Linux. */
enum mobility allocator_mobility(enum allocator allocator, const struct gpu_facts *facts)
{
    if (!allocator_is_unified(allocator) || allocator == MMAP_FILE || allocator == MMAP_SHARED)
        return STAYS;
    enum memory_mode mode = memory_mode_of(facts->memory);
    if (mode == MODE_LIMITED || mode == MODE_ATS || facts->direct_managed_access ||
        facts->integrated)
        return MAY_MIGRATE;
    /* Linux splits a huge page to migrate it, but the driver calls that unsupported. */
    bool huge = allocator == MMAP_THP ||
                (allocator != MANAGED && allocator != MMAP && host_huge_pages_are("always"));
    return huge ? MAY_MIGRATE : MIGRATES;
}
