#include "cli/command.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

#define FIRST_LONG_OPTION 256

void say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = must_vformat(format, arguments);
    va_end(arguments);
    char *printable = text_printable(text);
    fprintf(stderr, "umscope: %s\n", printable);
    free(printable);
    free(text);
}

static const struct given_option *find_given(const struct arguments *arguments, const char *name)
{
    for (size_t i = arguments->options.count; i-- > 0;)
        if (text_equal(arguments->options.items[i].spec->name, name))
            return &arguments->options.items[i];
    return NULL;
}

const char *option_value(const struct arguments *arguments, const char *name)
{
    const struct given_option *given = find_given(arguments, name);
    return given ? given->value : NULL;
}

static int position_among(const char *choices, const char *value)
{
    for (int position = 0;; position++) {
        size_t length = strcspn(choices, "|");
        if (strlen(value) == length && strncmp(choices, value, length) == 0)
            return position;
        if (!choices[length])
            return -1;
        choices += length + 1;
    }
}

int option_choice(const struct arguments *arguments, const char *name, int otherwise)
{
    const struct given_option *given = find_given(arguments, name);
    return given ? position_among(given->spec->value, given->value) : otherwise;
}

/* Prints `text` from `column` on, wrapping to that column. */
static void print_wrapped(const char *text, int column)
{
    for (int used = column; *text;) {
        int length = (int)strcspn(text, " \n");
        if (used > column && used + 1 + length > 80)
            used = printf("\n%*s", column, "") - 1;
        used += printf("%s%.*s", used > column ? " " : "", length, text);
        for (text += length; *text == ' ' || *text == '\n'; text++)
            if (*text == '\n')
                used = printf("\n%*s", column, "") - 1;
    }
    putchar('\n');
}

static void print_option(const struct option_spec *spec)
{
    enum {
        HELP_COLUMN = 26
    };
    int used = spec->letter ? printf("  -%c, ", spec->letter) : printf("      ");
    used += printf("--%s%s%s", spec->name, spec->value ? " " : "", spec->value ? spec->value : "");
    if (used + 2 > HELP_COLUMN)
        used = printf("\n") - 1;
    printf("%*s", HELP_COLUMN - used, "");
    print_wrapped(spec->help, HELP_COLUMN);
}

static void print_help(const struct command *command)
{
    printf("Usage: umscope %s [OPTION...]%s%s\n\n", command->name, command->operands ? " " : "",
           command->operands ? command->operands : "");
    print_wrapped(command->description, 0);
    puts("\nOptions:");
    for (const struct option_spec *spec = command->options; spec->name; spec++)
        print_option(spec);
    print_option(&(struct option_spec){"help", 'h', NULL, "Show this help"});
    puts("\nExamples:");
    for (const char *line = command->examples; *line; line += *line == '\n') {
        int length = (int)strcspn(line, "\n");
        printf("  %.*s\n", length, line);
        line += length;
    }
}

struct getopt_tables {
    struct option *words;
    char *letters;
};

static struct getopt_tables tables_for(const struct command *command)
{
    size_t count = 0;
    while (command->options[count].name)
        count++;
    struct getopt_tables tables = {must_calloc(count + 2, sizeof *tables.words),
                                   must_calloc(count + 2, 2)};
    char *end = stpcpy(tables.letters, command->runs_a_program ? "+:h" : ":h");
    for (size_t i = 0; i < count; i++) {
        const struct option_spec *spec = &command->options[i];
        tables.words[i] = (struct option){spec->name, spec->value ? required_argument : no_argument,
                                          NULL, FIRST_LONG_OPTION + (int)i};
        if (spec->letter)
            *end++ = spec->letter;
        if (spec->letter && spec->value)
            *end++ = ':';
    }
    tables.words[count] = (struct option){"help", no_argument, NULL, 'h'};
    return tables;
}

static const struct option_spec *spec_for(const struct command *command, int code)
{
    if (code >= FIRST_LONG_OPTION)
        return &command->options[code - FIRST_LONG_OPTION];
    const struct option_spec *spec = command->options;
    while (spec->letter != code)
        spec++;
    return spec;
}

static bool take_option(const struct command *command, int code, const char *word,
                        struct arguments *arguments, struct error *error)
{
    if (code == ':')
        return error_set(error, "%s needs a value", word);
    if (code == '?' && optopt >= FIRST_LONG_OPTION)
        return error_set(error, "--%s takes no value", spec_for(command, optopt)->name);
    if (code == '?') {
        char letter[] = {'-', (char)optopt, '\0'};
        return error_set(error, "%s has no option '%s'; see 'umscope %s --help'", command->name,
                         optopt ? letter : word, command->name);
    }
    const struct option_spec *spec = spec_for(command, code);
    if (spec->value && !*optarg)
        return error_set(error, "--%s needs a value, and was given an empty one", spec->name);
    if (spec->value && strchr(spec->value, '|') && position_among(spec->value, optarg) < 0)
        return error_set(error, "--%s takes %s, not '%s'", spec->name, spec->value, optarg);
    *LIST_APPEND(arguments->options) = (struct given_option){spec, spec->value ? optarg : ""};
    return true;
}

static int parse_and_run(const struct command *command, int argc, char **argv,
                         const struct getopt_tables *tables, struct arguments *arguments)
{
    struct error error;
    for (int code; (code = getopt_long(argc, argv, tables->letters, tables->words, NULL)) != -1;) {
        if (code == 'h') {
            print_help(command);
            return EXIT_FINE;
        }
        if (!take_option(command, code, argv[optind - 1], arguments, &error))
            return refuse("%s", error.message);
    }
    arguments->operands = argv + optind;
    arguments->operand_count = (size_t)(argc - optind);
    if (!command->operands && optind < argc)
        return refuse("%s takes no operand, but was given '%s'", command->name, argv[optind]);
    return command->run(arguments);
}

int command_run(const struct command *command, int argc, char **argv)
{
    struct getopt_tables tables = tables_for(command);
    /* getopt reorders argv, and results record the line as it was typed. */
    struct arguments arguments = {.command_line = must_calloc((size_t)argc + 1, sizeof *argv)};
    memcpy(arguments.command_line, argv, (size_t)argc * sizeof *argv);
    int status = parse_and_run(command, argc, argv, &tables, &arguments);
    free(arguments.command_line);
    free(arguments.options.items);
    free(tables.letters);
    free(tables.words);
    return status;
}
