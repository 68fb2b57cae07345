/* The driver calls that a trace follows. The runtime, static or shared, goes through them too. */
#ifndef UMSCOPE_INJECT_HOOKS_H
#define UMSCOPE_INJECT_HOOKS_H

#include "collect/cupti_api.h"
#include "inject/channel.h"

bool hooks_install(const struct cupti_api *api, const struct wire_orders *given,
                   struct error *error);

#endif
