#include "render/doctor.h"

#include <stdlib.h>

#include "base/parse.h"
#include "cli/commands.h"
#include "platform/platform.h"

enum format {
    FORMAT_TEXT,
    FORMAT_MARKDOWN,
    FORMAT_JSON,
};

static void print_verdict(const struct arguments *arguments, const json_t *verdict)
{
    int format = option_value(arguments, "json") ? FORMAT_JSON
                                                 : option_choice(arguments, "format", FORMAT_TEXT);
    if (format == FORMAT_JSON) {
        document_print(verdict, stdout);
        return;
    }
    struct page page = page_on(stdout, format == FORMAT_MARKDOWN ? PAGE_MARKDOWN : PAGE_TEXT);
    render_doctor(&page, verdict);
}

static int apply_requirement(const struct arguments *arguments, const json_t *verdict)
{
    int requirement = option_choice(arguments, "require", -1);
    char *why = requirement < 0 ? NULL : platform_why_unmet(verdict, (enum requirement)requirement);
    if (!why)
        return EXIT_FINE;
    fflush(stdout);
    say("--require %s is not met: %s", option_value(arguments, "require"), why);
    free(why);
    return EXIT_CHECK_FAILED;
}

static int run_doctor(const struct arguments *arguments)
{
    struct error error;
    struct platform_options options = {
        .sysroot = option_value(arguments, "sysroot"),
        .kernel_config = option_value(arguments, "kernel-config"),
        .check_collectors = !option_value(arguments, "quick"),
    };
    const char *timeout = option_value(arguments, "timeout"),
               *snapshot = option_value(arguments, "save");
    if (timeout && !parse_duration(timeout, &options.timeout, &error))
        return refuse("--timeout: %s", error.message);
    json_t *verdict = platform_examine(&options, snapshot, &error);
    if (!verdict)
        return refuse("%s", error.message);
    if (snapshot)
        say("saved a snapshot in %s", snapshot);
    print_verdict(arguments, verdict);
    int status = apply_requirement(arguments, verdict);
    json_decref(verdict);
    return status;
}

const struct command doctor_command = {
    .name = "doctor",
    .summary = "Say whether HMM is active, every reason why not, and the fixes",
    .description =
        "Names each GPU's memory mode, and says whether HMM is active, expected, off or unknown. "
        "Each blocker comes with its evidence, a fix and the fix's cost. Only a kernel that has "
        "read and written malloc memory counts as active.\n\n"
        "It needs no root, driver or CUDA, and changes nothing. Without --require it exits with 0 "
        "whenever it has a verdict.",
    .examples = "umscope doctor\n"
                "umscope doctor --format markdown --save snapshot\n"
                "umscope doctor --sysroot snapshot --require hmm",
    .options =
        (const struct option_spec[]){
            /* The choices are in the order of enum requirement and enum format. */
            {"require", 0, "hmm|ats|managed|no-hmm",
             "Exit with 1 unless every GPU has proven HMM, proven ATS, at least full managed "
             "memory, or "
             "no access to malloc memory"},
            {"save", 0, "DIR",
             "Also write a snapshot, free of host names and UUIDs, to a new or empty directory"},
            {"sysroot", 0, "DIR",
             "Judge a snapshot, or a copy of /proc, /sys, /boot, /etc and /lib/modules, instead of "
             "this machine"},
            {"kernel-config", 0, "FILE",
             "The kernel's configuration, plain or gzipped, where the machine does not show it"},
            {"quick", 0, NULL, "Do not try CUPTI and the driver's counters"},
            {"timeout", 0, "TIME", "How long each step of CUDA may take (default 30s)"},
            {"format", 0, "text|markdown|json",
             "Markdown is for pasting into a report (default text)"},
            {"json", 0, NULL, "The same as --format json"},
            {0},
        },
    .run = run_doctor,
};
