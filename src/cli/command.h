/* A command is one table: it drives parsing and --help, and through --help the manual and
 * completion. */
#ifndef UMSCOPE_CLI_COMMAND_H
#define UMSCOPE_CLI_COMMAND_H

#include <stdio.h>

#include "base/alloc.h"
#include "base/error.h"
#include "base/exit_status.h"

struct option_spec {
    const char *name; /* without the dashes */
    char letter;      /* or 0 */
    /* NULL for a flag; "FILE", "DIR" or another word; or the choices, as "a|b|c", which are
     * enforced. */
    const char *value;
    const char *help;
};

struct given_option {
    const struct option_spec *spec;
    const char *value;
};

struct arguments {
    LIST_OF(struct given_option) options;
    char **operands; /* ends with NULL */
    size_t operand_count;
    char **command_line; /* all of it, from the command's name on; ends with NULL */
};

struct command {
    const char *name;
    const char *operands; /* for the usage line; NULL if it takes none */
    const char *summary;
    const char *description;           /* paragraphs, set apart by "\n\n" */
    const char *examples;              /* one per line */
    const struct option_spec *options; /* ends with a zeroed one */
    bool runs_a_program;               /* options end at the first operand */
    int (*run)(const struct arguments *arguments);
};

/* The last value given ("" for a flag), or NULL. */
const char *option_value(const struct arguments *arguments, const char *name);
/* The position of the value among the option's choices, or `otherwise` if it was not given. */
int option_choice(const struct arguments *arguments, const char *name, int otherwise);

/* Parses argv (argv[0] is the command's name) and runs the command. Returns the exit status. */
int command_run(const struct command *command, int argc, char **argv);

/* Prints "umscope: " and one printable line on stderr. */
void say(const char *format, ...) PRINTF_LIKE(1);
/* The same, yielding EXIT_BAD_INPUT. */
#define refuse(...) (say(__VA_ARGS__), EXIT_BAD_INPUT)

#endif
