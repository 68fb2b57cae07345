/* One line on stderr that is rewritten in place. It shows only on a terminal. */
#ifndef UMSCOPE_HARNESS_PROGRESS_H
#define UMSCOPE_HARNESS_PROGRESS_H

#include "base/macros.h"

void progress_show(const char *format, ...) PRINTF_LIKE(1);
void progress_clear(void);

#endif
