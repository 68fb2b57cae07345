#ifndef UMSCOPE_PLATFORM_VERDICT_H
#define UMSCOPE_PLATFORM_VERDICT_H

#include "platform/evidence.h"

/* A pure function: it reads nothing but the evidence. */
json_t *verdict_on(const struct evidence *evidence);

#endif
