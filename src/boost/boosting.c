#include "boost/boosting.h"

#include <poll.h>

#include "boost/orders.h"
#include "common/base/clock.h"

bool boost_program(const struct program_setup *setup, const struct plan *plan,
                   struct account *account, struct arena *arena, struct error *error)
{
    struct orders orders;
    struct program program;
    char *injection = (char *)arena_keep_text(arena, injection_setting(error));
    if (!injection || !orders_open(&orders, plan, false, error))
        return false;
    char *settings[5] = {injection, (char *)arena_keep_text(arena, orders_setting(&orders))};
    char **end = settings + 2;
    if ((*end = (char *)arena_keep_text(arena, nvtx_setting(injection))))
        end++;
    *end = (char *)arena_keep_text(arena, huge_pages_setting(plan));
    int64_t began = clock_now();
    bool started = program_start(&program, setup, settings, error);
    while (started && !program.ended) {
        poll(&(struct pollfd){.fd = program.signals, .events = POLLIN}, 1, -1);
        program_attend(&program);
    }
    orders_close(&orders, account, arena);
    if (!started)
        return false;
    program_release(&program);
    account->duration_ns = clock_now() - began;
    account->exit_status = program.signal ? COUNT_UNKNOWN : program.status;
    account->exit_signal = program.signal ? program.signal : COUNT_UNKNOWN;
    return true;
}
