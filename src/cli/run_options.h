/* The options of `umscope run`, read and checked before any work. */
#ifndef UMSCOPE_CLI_RUN_OPTIONS_H
#define UMSCOPE_CLI_RUN_OPTIONS_H

#include "cli/command.h"
#include "harness/plan.h"
#include "model/level.h"

extern const struct option_spec run_option_specs[];

struct run_options {
    const char *suite;
    struct series sizes;
    bool sizes_were_rounded;
    struct plan_options plan;
    int64_t warmups, device, timeout, soak;
    enum source source;
    char *output;
};

/* Release them either way. */
bool run_options_read(struct run_options *options, const struct arguments *arguments,
                      struct error *error);
void run_options_release(struct run_options *options);

#endif
