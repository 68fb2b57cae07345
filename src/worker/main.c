/*
 * umscope-worker runs probes for `umscope run`, in a process that may crash or hang. It reads one
 * JSON request per line and answers each with one line; harness/worker_link.h has the protocol.
 */
#include <dirent.h>
#include <stdlib.h>

#include "base/child.h"
#include "base/exit_status.h"
#include "base/text.h"
#include "gpu/host_memory.h"
#include "store/answer.h"
#include "store/document.h"
#include "worker/measure.h"

static struct machine machine;

static void report_pass(void)
{
    answer(json_pack("{s:b}", "pass_done", true));
}

static int64_t open_descriptors(void)
{
    DIR *descriptors = opendir("/proc/self/fd");
    if (!descriptors)
        return COUNT_UNKNOWN;
    int64_t count = -1; /* not the one that lists them */
    for (const struct dirent *entry; (entry = readdir(descriptors));)
        count += entry->d_name[0] != '.';
    closedir(descriptors);
    return count;
}

static json_t *describe_state(void)
{
    uint64_t free_bytes = gpu_free_bytes();
    return json_pack("{s:o, s:I, s:I, s:I, s:o}", "settings", machine_settings(&machine),
                     "gpu_free_bytes", (json_int_t)free_bytes, "gpu_bytes",
                     (json_int_t)(machine.facts.memory_bytes - free_bytes), "rss_bytes",
                     (json_int_t)host_resident_bytes(), "descriptors",
                     json_count(open_descriptors()));
}

static json_t *start(const json_t *request)
{
    machine.device = (int)get_count(request, "device");
    machine.source = (enum source)get_count(request, "source");
    error_format(&machine.why_no_hmm, "%s", get_text(request, "why_no_hmm", ""));
    machine_start(&machine);
    return json_object();
}

static json_t *measure(const json_t *request)
{
    struct measure_request asked = {
        .bytes = (size_t)get_count(request, "case.bytes"),
        .warmups = get_count(request, "warmups"),
        .repetitions = get_count(request, "repetitions"),
        .soaking = json_is_true(get(request, "soaking")),
        .page_map = json_is_true(get(request, "page_map")),
        .after_each_pass = report_pass,
    };
    if (!catalogue_find(get_text(request, "case.name", ""), &asked.which))
        gpu_fail("the worker has no such case");
    for (size_t i = 0; i < MOST_PARAMETERS; i++)
        asked.parameters[i] =
            get_count(json_array_get(get(request, "case.parameters"), i), "value");
    json_t *measured_case = measure_case(&machine, &asked);
    return json_pack("{s:o, s:o}", "case", measured_case, "settings", machine_settings(&machine));
}

static json_t *serve(const json_t *request)
{
    const char *kind = get_text(request, "request", "");
    if (text_equal(kind, "catalogue"))
        return json_pack("{s:o, s:I}", "cases", catalogue_describe(), "host_free_bytes",
                         (json_int_t)host_free_bytes());
    if (text_equal(kind, "start"))
        return start(request);
    if (text_equal(kind, "measure"))
        return measure(request);
    if (text_equal(kind, "state"))
        return describe_state();
    gpu_fail("the worker does not know the request '%s'", kind);
}

int main(void)
{
    FILE *requests = fdopen(CHILD_CHANNEL, "r");
    if (!requests) {
        fputs("umscope-worker is started by 'umscope run'\n", stderr);
        return EXIT_BAD_INPUT;
    }
    gpu_on_failure(answer_failure);
    char *line = NULL;
    size_t capacity = 0;
    for (ssize_t length; (length = getline(&line, &capacity, requests)) > 0;) {
        struct error error;
        json_t *request = document_parse(line, (size_t)length, &error);
        if (!request)
            gpu_fail("the worker cannot read its request: %s", error.message);
        answer(serve(request));
        json_decref(request);
    }
    free(line);
    fclose(requests);
    return EXIT_FINE;
}
