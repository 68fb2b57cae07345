#include "common/host/huge_pages.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/file.h"

bool host_huge_pages_are(const char *policy)
{
    struct error ignored;
    char *text = file_read("/sys/kernel/mm/transparent_hugepage/enabled", KIB, NULL, &ignored);
    const char *chosen = text ? strchr(text, '[') : NULL;
    bool equal = strncmp(chosen ? chosen + 1 : "never", policy, strlen(policy)) == 0;
    free(text);
    return equal;
}
