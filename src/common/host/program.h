/* A user's program: started without a shell, with signals passed on to it. */
#ifndef UMSCOPE_COMMON_HOST_PROGRAM_H
#define UMSCOPE_COMMON_HOST_PROGRAM_H

#include <signal.h>
#include <stdint.h>
#include <sys/types.h>

#include "common/base/error.h"

#define INHERITED (-1)

struct program_setup {
    char *const *words; /* the command; ends with NULL */
    int input, output;  /* descriptors, or INHERITED */
};

struct program {
    pid_t pid;
    int signals; /* becomes readable when program_attend has something to do */
    bool ended;
    int status, signal; /* `signal` is 0 unless one ended it */
    int64_t peak_bytes; /* resident, of it or the largest child that it waited for */
    int interruption;   /* the last signal that asked umscope to stop, or 0 */
    sigset_t old_mask;
    struct sigaction old_child_action;
};

/* `settings` are NAME=VALUE, added to the environment; the list ends with NULL. */
bool program_start(struct program *program, const struct program_setup *setup,
                   char *const *settings, struct error *error);
/* Passes on the signals that were sent to umscope alone, and notices the program's end. */
void program_attend(struct program *program);
/* Gives umscope its own signals back. */
void program_release(struct program *program);

#endif
