#include <errno.h>
#include <locale.h>
#include <string.h>

#include "base/text.h"
#include "cli/commands.h"
#include "config.h"

static const struct command *const commands[] = {
    &doctor_command, &list_command,   &run_command,     &trace_command,
    &tune_command,   &report_command, &compare_command,
};

static void print_usage(FILE *stream)
{
    fputs("Usage: umscope COMMAND [OPTION...]\n\n"
          "Explore how CUDA Unified Memory and HMM behave on this machine and in your programs.\n\n"
          "Commands:\n",
          stream);
    for (size_t i = 0; i < LENGTH_OF(commands); i++)
        fprintf(stream, "  %-9s %s\n", commands[i]->name, commands[i]->summary);
    fputs("\n'umscope COMMAND --help' describes one; 'umscope --version' gives the version.\n"
          "Exit status: 0 fine, 1 a check failed, 2 bad usage or input, 77 nothing could run.\n",
          stream);
}

static int dispatch(int argc, char **argv)
{
    if (argc < 2) {
        print_usage(stderr);
        return EXIT_BAD_INPUT;
    }
    const char *word = argv[1];
    if (text_equal(word, "help") && argc > 2)
        return dispatch(3, (char *[]){argv[0], argv[2], "--help", NULL});
    if (text_equal(word, "--help") || text_equal(word, "-h") || text_equal(word, "help")) {
        print_usage(stdout);
        return EXIT_FINE;
    }
    if (text_equal(word, "--version")) {
        puts("umscope " UMSCOPE_VERSION);
        return EXIT_FINE;
    }
    for (size_t i = 0; i < LENGTH_OF(commands); i++)
        if (text_equal(commands[i]->name, word))
            return command_run(commands[i], argc - 1, argv + 1);
    return refuse("no command '%s'; see 'umscope --help'", word);
}

int main(int argc, char **argv)
{
    /* Only the widths of characters follow the locale; numbers never do. */
    setlocale(LC_CTYPE, "");
    int status = dispatch(argc, argv);
    if (fflush(stdout) != 0 || ferror(stdout))
        return refuse("cannot write to standard output: %s", strerror(errno));
    return status;
}
