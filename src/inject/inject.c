/* The driver loads this library because CUDA_INJECTION64_PATH names it, and calls it in cuInit. */
#include <stdlib.h>

#include "inject/hooks.h"
#include "inject/watch.h"
#include "inject/what_if.h"

__attribute__((visibility("default"))) int InitializeInjection(void);

/* It always reports success: a trace that cannot start is no reason for cuInit to fail. */
int InitializeInjection(void)
{
    static bool done;
    const struct orders *orders = done ? NULL : channel_open();
    done = true;
    if (!orders)
        return 1;
    struct error error;
    const struct cupti_api *cupti = cupti_load(&error);
    watch_prepare(&orders->given, cupti);
    what_if_prepare(orders);
    if (!cupti || !hooks_install(cupti, &orders->given, &error))
        channel_note("The program's CUDA calls could not be followed: %s.", error.message);
    atexit(watch_finish);
    return 1;
}
