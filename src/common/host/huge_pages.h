/* Linux's setting for transparent huge pages on this machine. */
#ifndef UMSCOPE_COMMON_HOST_HUGE_PAGES_H
#define UMSCOPE_COMMON_HOST_HUGE_PAGES_H

#include <stdbool.h>

/* Whether it is `policy`: "always", "madvise" or "never". */
bool host_huge_pages_are(const char *policy);

#endif
