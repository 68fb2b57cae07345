/* The collector in a traced process: it opens with the first context, and reports until exit. */
#ifndef UMSCOPE_INJECT_WATCH_H
#define UMSCOPE_INJECT_WATCH_H

#include "collect/cupti_api.h"
#include "inject/channel.h"

void watch_prepare(const struct wire_orders *given, const struct cupti_api *api);
/* Call it whenever a context exists; all but the first call return at once. */
void watch_begin(CUdevice device);
/* A number that changes whenever pages may have gone to the CPU. False if that cannot be told. */
bool watch_cpu_activity(int64_t *activity);
/* Records migrations for a while at level faults; at other levels it does nothing. */
void watch_sample_migrations(bool enabled);
/* Sends what is left, and the end of the process. */
void watch_finish(void);

#endif
