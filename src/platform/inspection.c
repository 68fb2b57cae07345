#include "platform/inspection.h"

#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/child.h"
#include "base/clock.h"
#include "base/format.h"
#include "base/helper.h"
#include "platform/redact.h"
#include "store/document.h"

#define LEAVING_TIME (5 * SECOND)

struct inspector {
    char *program;
    int64_t timeout;
    struct child child;
};

static json_t *failure(const char *message, bool hung)
{
    return json_pack("{s:o, s:b}", "failure", json_text(message), "hung", hung);
}

static json_t *parse_answer(const char *line)
{
    struct error error;
    char *redacted = must_strdup(line);
    redact_uuids(redacted);
    json_t *answer = document_parse(redacted, strlen(redacted), &error);
    free(redacted);
    if (answer)
        return answer;
    error_format_prefix(&error, "umscope-inspect gave an unreadable answer");
    return failure(error.message, false);
}

static json_t *await_answer(struct inspector *inspector)
{
    const char *line;
    struct error ending;
    switch (child_receive(&inspector->child, clock_now() + inspector->timeout, &line)) {
    case CHILD_LINE:
        return parse_answer(line);
    case CHILD_TIMED_OUT:
        child_stop(&inspector->child, 0, &ending);
        error_format(&ending, "no answer within %s", format_time((double)inspector->timeout).text);
        return failure(ending.message, true);
    case CHILD_INTERRUPTED:
        child_stop(&inspector->child, 0, &ending);
        return failure("interrupted", false);
    default:
        child_stop(&inspector->child, LEAVING_TIME, &ending);
        error_format_prefix(&ending, "umscope-inspect");
        return failure(ending.message, false);
    }
}

/* After a failure the next step gets a new process. */
static json_t *ask(struct inspector *inspector, const char *step, size_t device)
{
    struct error error;
    if (!inspector->child.pid &&
        !child_start(&inspector->child, (char *[]){inspector->program, NULL}, &error))
        return failure("umscope-inspect cannot be started", false);
    char *request = must_format("%s %zu", step, device);
    child_send(&inspector->child, request); /* a child that has gone shows in the answer */
    free(request);
    json_t *answer = await_answer(inspector);
    if (get(answer, "failure"))
        child_stop(&inspector->child, LEAVING_TIME, &error);
    return answer;
}

/* A GPU that is full or reserved fails the rehearsal, which says nothing about malloc memory. */
static json_t *prove(struct inspector *inspector, size_t device)
{
    json_t *answer = ask(inspector, "rehearse", device);
    const char *outcome = "not run";
    if (!get(answer, "failure")) {
        json_decref(answer);
        answer = ask(inspector, "prove", device);
        outcome = json_is_true(get(answer, "passed")) ? "passed" : "failed";
    }
    json_t *proof = json_pack("{s:s, s:o}", "outcome", outcome, "detail",
                              json_text(get_text(answer, "failure", NULL)));
    json_decref(answer);
    return proof;
}

static void ask_everything(struct inspector *inspector, json_t *inspection, bool check_collectors)
{
    put(inspection, "cuda", ask(inspector, "cuda", 0));
    if (json_is_true(get(inspection, "cuda.hung")))
        return; /* NVML would wait for the same lock */
    put(inspection, "nvml", ask(inspector, "nvml", 0));
    json_t *devices = get(inspection, "cuda.devices");
    if (check_collectors && json_is_true(get(json_array_get(devices, 0), "managed"))) {
        put(inspection, "cupti", ask(inspector, "cupti", 0));
        put(inspection, "counters", ask(inspector, "counters", 0));
    }
    for (size_t i = 0; i < json_array_size(devices); i++) {
        json_t *device = json_array_get(devices, i);
        if (json_is_true(get(device, "pageable")))
            put(device, "proof", prove(inspector, i));
    }
}

static json_t *visible_devices(void)
{
    const char *value = getenv("CUDA_VISIBLE_DEVICES");
    if (!value)
        return json_null();
    /* CUDA takes any prefix of a UUID, which redact_uuids would not know. */
    bool numbers = value[strspn(value, "0123456789,- ")] == '\0';
    return json_text(numbers ? value : "(identifiers)");
}

json_t *inspect_this_machine(bool check_collectors, int64_t timeout)
{
    json_t *inspection = json_object();
    struct utsname system;
    put(inspection, "page_size", json_count(sysconf(_SC_PAGESIZE)));
    put(inspection, "architecture", json_text(uname(&system) == 0 ? system.machine : NULL));
    put(inspection, "visible_devices", visible_devices());
    struct error error;
    struct inspector inspector = {helper_path("umscope-inspect", &error), timeout, {0}};
    if (!inspector.program) {
        put(inspection, "unavailable", json_text(error.message));
        return inspection;
    }
    ask_everything(&inspector, inspection, check_collectors);
    child_stop(&inspector.child, LEAVING_TIME, &error);
    free(inspector.program);
    return inspection;
}
