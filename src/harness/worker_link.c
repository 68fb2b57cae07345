#include "harness/worker_link.h"

#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/format.h"
#include "base/helper.h"
#include "harness/interrupt.h"
#include "store/document.h"

#define EXIT_GRACE (5 * SECOND)
/* An interrupt that lands just before a wait is noticed after this long. */
#define LONGEST_WAIT (200 * MILLISECOND)

static bool spawn(struct worker_link *link, struct error *error)
{
    char *path = helper_path("umscope-worker", error);
    bool spawned = path && child_start(&link->child, (char *[]){path, NULL}, error);
    free(path);
    return spawned;
}

static void end_worker(struct worker_link *link, int64_t grace, struct error *ending)
{
    child_stop(&link->child, grace, ending);
    link->started = false;
}

static enum child_outcome await_line(struct worker_link *link, const char **line)
{
    int64_t deadline = clock_now() + link->timeout;
    for (int64_t now; !interrupt_signal();) {
        if ((now = clock_now()) >= deadline)
            return CHILD_TIMED_OUT;
        enum child_outcome outcome =
            child_receive(&link->child, SMALLER(deadline, now + LONGEST_WAIT), line);
        if (outcome == CHILD_LINE || outcome == CHILD_ENDED)
            return outcome;
    }
    return CHILD_INTERRUPTED;
}

static json_t *receive(struct worker_link *link, struct error *error)
{
    const char *line = "";
    enum child_outcome outcome = await_line(link, &line);
    json_t *message = outcome == CHILD_LINE ? document_parse(line, strlen(line), error) : NULL;
    if (message && !get(message, "failure"))
        return message;
    struct error ending;
    end_worker(link, outcome == CHILD_LINE || outcome == CHILD_ENDED ? EXIT_GRACE : 0, &ending);
    if (message)
        error_format(error, "%s", get_text(message, "failure", ""));
    else if (outcome == CHILD_TIMED_OUT)
        error_format(error, "timed out: a pass took more than %s, and the worker %s",
                     format_time((double)link->timeout).text, ending.message);
    else if (outcome != CHILD_LINE)
        error_format(error, "the worker %s", ending.message);
    json_decref(message);
    return NULL;
}

/* Takes over `request`. */
static json_t *ask(struct worker_link *link, json_t *request, struct error *error)
{
    char *line = document_line(request);
    json_decref(request);
    bool running = link->child.pid != 0 || spawn(link, error);
    if (running) /* if it has gone, receive says how */
        child_send(&link->child, line);
    free(line);
    json_t *answer = running ? receive(link, error) : NULL;
    while (get(answer, "pass_done")) {
        json_decref(answer);
        answer = receive(link, error);
    }
    return answer;
}

static json_t *ask_started(struct worker_link *link, json_t *request, struct error *error)
{
    if (!link->started) {
        json_t *answer =
            ask(link,
                json_pack("{s:s, s:i, s:i, s:o}", "request", "start", "device", link->device,
                          "source", (int)link->source, "why_no_hmm", json_text(link->why_no_hmm)),
                error);
        link->started = answer;
        json_decref(answer);
    }
    if (link->started)
        return ask(link, request, error);
    json_decref(request);
    return NULL;
}

json_t *worker_catalogue(struct worker_link *link, struct error *error)
{
    return ask(link, json_pack("{s:s}", "request", "catalogue"), error);
}

json_t *worker_state(struct worker_link *link, struct error *error)
{
    return ask_started(link, json_pack("{s:s}", "request", "state"), error);
}

json_t *worker_measure(struct worker_link *link, json_t *identity, struct pass_counts passes,
                       struct error *error)
{
    return ask_started(link,
                       json_pack("{s:s, s:O, s:I, s:I, s:b, s:b}", "request", "measure", "case",
                                 identity, "warmups", (json_int_t)passes.warmups, "repetitions",
                                 (json_int_t)passes.repetitions, "soaking", passes.soaking,
                                 "page_map", passes.page_map),
                       error);
}

void worker_stop(struct worker_link *link)
{
    struct error ending;
    end_worker(link, EXIT_GRACE, &ending);
}
