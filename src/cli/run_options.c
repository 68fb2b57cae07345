#include "cli/run_options.h"

#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "base/output.h"
#include "base/parse.h"
#include "base/text.h"
#include "harness/worker_link.h"

#define MOST_REPETITIONS 1000
#define LONGEST_DURATION (INT64_C(365) * 24 * 3600 * SECOND)

const struct option_spec run_option_specs[] = {
    {"suite", 0, "SUITE",
     "quick (the default with no GLOB), full, demand, prefetch, advise, pingpong, explicit, hmm or "
     "unverified"},
    {"size", 0, "SIZES",
     "A size (256M, 1.5G; units are powers of 1024), a list (4K,2M) or a range (4K..1G, "
     "4K..1G:x4)"},
    {"set", 0, "NAME=VALUES",
     "A probe's own parameter, as a value, list or range; may be repeated"},
    {"reps", 0, "N", "Timed passes of each case (default 5; 3 for slow probes)"},
    {"warmups", 0, "N", "Passes to discard first (default 1)"},
    {"source", 0, "auto|cupti|driver|none",
     "Where counts come from; auto uses both and checks one against the other"},
    {"device", 0, "N", "The GPU, in CUDA's order (default 0)"},
    {"timeout", 0, "DURATION", "Fail a case when one pass takes longer (default 60s)"},
    {"soak", 0, "DURATION",
     "Then repeat the cases for this long (90s, 30m, 2h), watching for wrong data, drift and "
     "leaks"},
    {"page-map", 0, NULL, "Record where the pages were, for the HTML report"},
    {"output", 'o', "FILE", "Where to save the result (default umscope-DATE-TIME.json)"},
    {"json", 0, NULL, "Print the result instead of the table"},
    {0},
};

static bool read_count(const struct arguments *arguments, const char *name, int64_t least,
                       int64_t *count, struct error *error)
{
    const char *text = option_value(arguments, name);
    return !text || parse_count(text, least, MOST_REPETITIONS, count, error) ||
           error_prefix(error, "--%s", name);
}

static bool read_duration(const struct arguments *arguments, const char *name, int64_t *duration,
                          struct error *error)
{
    const char *text = option_value(arguments, name);
    if (text && !parse_duration(text, duration, error))
        return error_prefix(error, "--%s", name);
    return *duration <= LONGEST_DURATION ||
           error_set(error, "--%s: longer than the limit of a year", name);
}

static bool read_sizes(const struct arguments *arguments, struct run_options *options,
                       struct error *error)
{
    const char *text = option_value(arguments, "size");
    if (!text)
        return true;
    options->plan.sizes = &options->sizes;
    if (!series_parse(text, true, &options->sizes, error))
        return error_prefix(error, "--size");
    options->sizes_were_rounded = series_round_up(&options->sizes, sysconf(_SC_PAGESIZE));
    return true;
}

static const char **gather_settings(const struct arguments *arguments)
{
    const char **settings = must_calloc(arguments->options.count + 1, sizeof *settings),
               **end = settings;
    for (size_t i = 0; i < arguments->options.count; i++)
        if (text_equal(arguments->options.items[i].spec->name, "set"))
            *end++ = arguments->options.items[i].value;
    return settings;
}

/* A name of its own, so that no earlier result is replaced unasked. */
static char *fresh_name(void)
{
    char stamp[32];
    struct tm fields;
    time_t now = time(NULL);
    strftime(stamp, sizeof stamp, "%Y%m%d-%H%M%S", localtime_r(&now, &fields));
    char *name = must_format("umscope-%s.json", stamp);
    for (int copy = 2; access(name, F_OK) == 0; copy++) {
        free(name);
        name = must_format("umscope-%s-%d.json", stamp, copy);
    }
    return name;
}

bool run_options_read(struct run_options *options, const struct arguments *arguments,
                      struct error *error)
{
    const char *suite = option_value(arguments, "suite"),
               *output = option_value(arguments, "output");
    *options = (struct run_options){
        .suite = suite || arguments->operand_count > 0 ? suite : "quick",
        .plan.settings = gather_settings(arguments),
        .warmups = 1,
        .timeout = WORKER_DEFAULT_TIMEOUT,
        .source = (enum source)option_choice(arguments, "source", SOURCE_AUTO),
        .output = output ? must_strdup(output) : fresh_name(),
    };
    options->plan.quick = text_equal(options->suite, "quick");
    return read_sizes(arguments, options, error) &&
           read_count(arguments, "reps", 1, &options->plan.repetitions, error) &&
           read_count(arguments, "warmups", 0, &options->warmups, error) &&
           read_count(arguments, "device", 0, &options->device, error) &&
           read_duration(arguments, "timeout", &options->timeout, error) &&
           read_duration(arguments, "soak", &options->soak, error) &&
           output_check(options->output, error);
}

void run_options_release(struct run_options *options)
{
    free(options->plan.settings);
    free(options->output);
}
