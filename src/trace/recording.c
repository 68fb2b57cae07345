#include "trace/recording.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "analyse/trace/trace_summary.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/helper.h"
#include "base/output.h"
#include "trace/switchboard.h"

#define LIBRARY_NAME "libumscope-inject.so"
#define CUDA_HOOK "CUDA_INJECTION64_PATH"
#define NVTX_HOOK "NVTX_INJECTION64_PATH"
#define WAIT_FOR_STRAGGLERS (2 * SECOND)
#define DESCRIBED_COMMAND (32 * KIB)

struct destination {
    const char *path;     /* NULL for a scratch file */
    struct output output; /* until it is in place */
    int descriptor;
};

static bool is_set(const char *variable)
{
    const char *value = getenv(variable);
    return value && *value;
}

bool recording_is_possible(struct error *error)
{
    if (is_set(CUDA_HOOK))
        return error_set(error,
                         CUDA_HOOK " is already set, to %s; CUDA loads only one such tool, so "
                                   "unset it to trace",
                         getenv(CUDA_HOOK));
    char *library = helper_path(LIBRARY_NAME, error);
    bool found = library;
    free(library);
    return found;
}

static bool open_destination(struct destination *to, const char *path, struct error *error)
{
    struct stat status;
    *to = (struct destination){.path = path, .descriptor = -1};
    if (!path)
        return (to->descriptor = file_scratch("/tmp", error)) >= 0;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode))
        return error_set(error, "cannot write %s: a trace is read back, so it needs a regular file",
                         path);
    if (!output_open(&to->output, path, error))
        return false;
    to->descriptor = fcntl(fileno(to->output.stream), F_DUPFD_CLOEXEC, 0);
    return to->descriptor >= 0 || error_errno(error, "cannot write %s", path);
}

static void close_destination(struct destination *to)
{
    output_abandon(&to->output);
    if (to->descriptor >= 0)
        close(to->descriptor);
}

static const char *name_of(const struct destination *to)
{
    return to->path ? to->path : "a temporary trace";
}

static char *describe(const struct recording_request *request)
{
    json_t *about = json_object(), *command = json_array();
    size_t room = DESCRIBED_COMMAND;
    for (char *const *word = request->program.words; *word && room > 0; word++) {
        append(command, json_textf("%.*s", (int)room, *word));
        room -= SMALLER(room, strlen(*word) + 1);
    }
    put(about, "created", json_text(clock_date().text));
    put(about, "command", command);
    put(about, "level", json_text(level_names[request->level]));
    if (request->plan)
        put(about, "what_if",
            json_pack("{s:s, s:o}", "policy", policy_names[request->policy], "allocation",
                      json_count(request->plan->allocation ? request->plan->allocation : -1)));
    if (request->platform)
        put(about, "platform", json_incref(request->platform));
    char *line = document_line(about);
    json_decref(about);
    return line;
}

/* Past a limit on file size, a write must fail rather than end umscope. */
static void tolerate_size_limit(int number)
{
    (void)number;
}

static bool begin_trace(struct trace_writer *writer, const struct recording_request *request,
                        const struct destination *to, struct error *error)
{
    struct sigaction inherited; /* a handler, unlike SIG_IGN, does not reach the program */
    if (sigaction(SIGXFSZ, NULL, &inherited) == 0 && inherited.sa_handler == SIG_DFL)
        sigaction(SIGXFSZ, &(struct sigaction){.sa_handler = tolerate_size_limit}, NULL);
    char *about = describe(request);
    trace_write(writer, &(struct trace_record){
                            .type = TRACE_START, .as.start = {clock_now()}, .text = {about}});
    free(about);
    if (is_set(NVTX_HOOK))
        trace_write(writer,
                    &(struct trace_record){
                        .type = TRACE_NOTE,
                        .text = {NVTX_HOOK " was already set, so NVTX ranges are missing."}});
    return trace_writer_flush(writer) || error_errno(error, "cannot write %s", name_of(to));
}

static bool start(struct program *program, const struct recording_request *request,
                  const struct switchboard *board, struct error *error)
{
    char *library = helper_path(LIBRARY_NAME, error);
    if (!library)
        return false;
    char *settings[] = {must_format(WIRE_VARIABLE "=%s", switchboard_address(board)),
                        must_format(CUDA_HOOK "=%s", library),
                        is_set(NVTX_HOOK) ? NULL : must_format(NVTX_HOOK "=%s", library), NULL};
    bool started = program_start(program, &request->program, settings, error);
    for (size_t i = 0; i < LENGTH_OF(settings); i++)
        free(settings[i]);
    free(library);
    return started;
}

/* Returns when the program ended. */
static int64_t follow(struct program *program, struct switchboard *board,
                      struct trace_writer *writer)
{
    while (!program->ended) {
        switchboard_serve(board, program->signals, -1);
        trace_writer_flush(writer);
        program_attend(program);
    }
    int64_t ended = clock_now();
    for (int patience = 0;
         switchboard_serve(board, -1, patience) > 0 && clock_now() - ended < WAIT_FOR_STRAGGLERS;)
        patience = 100;
    return ended;
}

static bool run(struct trace_writer *writer, const struct recording_request *request,
                struct destination *to, struct recording *recording, struct error *error)
{
    struct wire_orders orders = {WIRE_VERSION,          request->level,  request->source,
                                 request->time_kernels, request->policy, 0};
    struct switchboard *board = switchboard_open(orders, request->plan, writer, error);
    struct program program;
    if (!board)
        return false;
    if (!start(&program, request, board, error)) {
        switchboard_close(board);
        return false;
    }
    if (to->path && access(to->path, F_OK) != 0)
        output_commit(&to->output, &recording->problem);
    int64_t ended = follow(&program, board, writer);
    switchboard_close(board);
    trace_write(writer, &(struct trace_record){.type = TRACE_END,
                                               .as.end = {ended, program.status, program.signal}});
    trace_writer_flush(writer);
    program_release(&program);
    recording->status = program.status;
    recording->signal = program.signal;
    recording->interruption = program.interruption;
    return true;
}

static void conclude(struct destination *to, bool written, struct recording *recording)
{
    if (!written)
        error_format_errno(&recording->problem, "cannot write all of %s%s", name_of(to),
                           to->output.stream ? ", so the old file is kept" : "");
    else if (to->output.stream)
        output_commit(&to->output, &recording->problem);
    char *path = must_format("/proc/self/fd/%d", to->descriptor);
    struct error error;
    recording->summary = trace_summarise(path, &(struct trace_summary_options){0}, &error);
    if (!recording->summary && !*recording->problem.message)
        recording->problem = error;
    free(path);
}

bool record(const struct recording_request *request, const char *path, struct recording *recording,
            struct error *error)
{
    *recording = (struct recording){0};
    struct destination to;
    bool ran = open_destination(&to, path, error);
    if (ran) {
        struct trace_writer *writer = trace_writer_new(to.descriptor);
        ran =
            begin_trace(writer, request, &to, error) && run(writer, request, &to, recording, error);
        bool written = trace_writer_close(writer);
        if (ran)
            conclude(&to, written, recording);
    }
    close_destination(&to);
    return ran;
}
