#include "worker/gpu/host_memory.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/file.h"
#include "common/base/limits.h"

uint64_t host_free_bytes(void)
{
    static struct limits limits; /* read once, since its files stay open */
    if (limits.ranks == 0)
        limits_read(&limits, "", 1, 1);
    return limits_memory_available(&limits);
}

uint64_t host_resident_bytes(void)
{
    static const char label[] = "VmRSS:";
    struct error ignored;
    char *text = file_read("/proc/self/status", MIB, NULL, &ignored);
    const char *line = text ? strstr(text, label) : NULL;
    uint64_t kib = line ? strtoull(line + strlen(label), NULL, 10) : 0;
    free(text);
    return kib * KIB;
}
