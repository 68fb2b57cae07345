/* umscope's end of the board (common/record/board.h), for one run of a program. */
#ifndef UMSCOPE_BOOST_ORDERS_H
#define UMSCOPE_BOOST_ORDERS_H

#include "boost/account.h"

#define INJECTED_LIBRARY "libumscope-inject.so"
#define NVTX_HOOK "NVTX_INJECTION64_PATH"

struct orders {
    const struct plan *plan;
    struct board *board;
    size_t size;
    int descriptor;
};

/* NAME=VALUE that has CUDA load umscope's library. Free it. NULL if it cannot be done here. */
char *injection_setting(struct error *error);
/* The same library for NVTX, or NULL if that has a tool already. Free it. */
char *nvtx_setting(const char *injection);
/* NULL unless the plan asks for them. Free it. */
char *huge_pages_setting(const struct plan *plan);

/* The plan must outlive them. `links_only` ignores kernels' arguments, and the safety gates. */
bool orders_open(struct orders *orders, const struct plan *plan, bool links_only,
                 struct error *error);
/* NAME=VALUE for the program's environment. Free it. */
char *orders_setting(const struct orders *orders);
/* Fills in all of the account but the command and how it ran. */
void orders_close(struct orders *orders, struct account *account, struct arena *arena);

#endif
