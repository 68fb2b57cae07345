#include "trace/switchboard.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/un.h>

#include "trace/call_sites.h"
#include "trace/demangle.h"

#define MOST_PROCESSES UINT16_MAX
#define FIXED_WATCHES 2 /* the caller's descriptor and the listener */

struct line_in {
    int socket;
    uint16_t process;
    char *buffer; /* TRACE_RECORD_LIMIT bytes */
    size_t filled;
};

struct switchboard {
    int listener;
    struct sockaddr_un address;
    struct wire_orders orders;
    const struct plan *plan;
    struct trace_writer *writer;
    uint16_t processes;
    LIST_OF(struct line_in) lines;
    struct call_sites sites;
};

struct switchboard *switchboard_open(struct wire_orders orders, const struct plan *plan,
                                     struct trace_writer *writer, struct error *error)
{
    struct switchboard board = {
        .listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0),
        .address = {.sun_family = AF_UNIX},
        .orders = orders,
        .plan = plan,
        .writer = writer,
    };
    struct sockaddr *address = (struct sockaddr *)&board.address;
    socklen_t size = sizeof board.address;
    /* Bound to no name, the socket is given an unused abstract one. */
    if (board.listener >= 0 && bind(board.listener, address, sizeof(sa_family_t)) == 0 &&
        listen(board.listener, SOMAXCONN) == 0 && getsockname(board.listener, address, &size) == 0)
        return memcpy(must_calloc(1, sizeof board), &board, sizeof board);
    error_format_errno(error, "cannot open a socket for the program to report to");
    if (board.listener >= 0)
        close(board.listener);
    return NULL;
}

const char *switchboard_address(const struct switchboard *board)
{
    return board->address.sun_path + 1;
}

static void add_note(struct switchboard *board, const char *text)
{
    trace_write(board->writer, &(struct trace_record){.type = TRACE_NOTE, .text = {text}});
}

static bool send_all(int socket, const void *bytes, size_t size)
{
    return size == 0 || send(socket, bytes, size, MSG_NOSIGNAL) == (ssize_t)size;
}

static bool send_orders(const struct switchboard *board, int socket, uint16_t process)
{
    struct wire_orders orders = board->orders;
    const struct wire_rule *first = NULL;
    for (size_t i = 0; board->plan && i < board->plan->rules.count; i++)
        if (board->plan->rules.items[i].process == process && orders.rule_count++ == 0)
            first = &board->plan->rules.items[i];
    struct timeval patience = {.tv_sec = 5};
    setsockopt(socket, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    return send_all(socket, &orders, sizeof orders) &&
           send_all(socket, first, orders.rule_count * sizeof *first);
}

static void stop_answering(struct switchboard *board)
{
    add_note(board, "Too many processes used CUDA; the later ones were not traced.");
    close(board->listener);
    board->listener = -1;
}

static void answer(struct switchboard *board)
{
    int socket = accept4(board->listener, NULL, NULL, SOCK_CLOEXEC);
    if (socket < 0) {
        if (errno == EMFILE || errno == ENFILE)
            stop_answering(board);
        return;
    }
    uint16_t process = (uint16_t)(board->processes + 1);
    if (!wire_peer_is_trusted(socket) || !send_orders(board, socket, process)) {
        close(socket);
        return;
    }
    *LIST_APPEND(board->lines) =
        (struct line_in){socket, process, must_calloc(TRACE_RECORD_LIMIT, 1), 0};
    if (++board->processes == MOST_PROCESSES)
        stop_answering(board);
}

static void take_record(struct switchboard *board, struct trace_record *record)
{
    if (record->type == TRACE_FRAME) {
        call_sites_add(&board->sites, record);
        return;
    }
    char *readable = record->type == TRACE_NAME ? demangle(record->text[0]) : NULL;
    record->text[0] = readable ? readable : record->text[0];
    for (size_t i = 0; i < TRACE_TEXTS; i++)
        record->text[i] = *record->text[i] ? record->text[i] : NULL;
    trace_write(board->writer, record);
    free(readable);
}

/* False once the process has gone, or has sent something that is no record. */
static bool receive(struct switchboard *board, struct line_in *line)
{
    ssize_t got = recv(line->socket, line->buffer + line->filled, TRACE_RECORD_LIMIT - line->filled,
                       MSG_DONTWAIT);
    if (got <= 0)
        return got < 0 && (errno == EAGAIN || errno == EINTR);
    line->filled += (size_t)got;
    size_t used = 0;
    while (line->filled - used >= sizeof(struct trace_record_header)) {
        const struct trace_record_header *header = (const void *)(line->buffer + used);
        size_t size = trace_record_size(header);
        struct trace_record record;
        if (size == 0)
            return false;
        if (size > line->filled - used)
            break;
        used += size;
        if (trace_decode(header, &record) && record.type > TRACE_END) {
            record.process = line->process;
            take_record(board, &record);
        }
    }
    line->filled -= used;
    memmove(line->buffer, line->buffer + used, line->filled);
    return true;
}

static void hang_up(struct line_in *line)
{
    close(line->socket);
    free(line->buffer);
}

size_t switchboard_serve(struct switchboard *board, int also, int patience)
{
    size_t count = board->lines.count, kept = 0;
    struct pollfd *watches = must_calloc(count + FIXED_WATCHES, sizeof *watches);
    watches[0] = (struct pollfd){.fd = also, .events = POLLIN};
    watches[1] = (struct pollfd){.fd = board->listener, .events = POLLIN};
    for (size_t i = 0; i < count; i++)
        watches[FIXED_WATCHES + i] =
            (struct pollfd){.fd = board->lines.items[i].socket, .events = POLLIN};
    poll(watches, count + FIXED_WATCHES, patience);
    for (size_t i = 0; i < count; i++) {
        struct line_in *line = &board->lines.items[i];
        if (!watches[FIXED_WATCHES + i].revents || receive(board, line))
            board->lines.items[kept++] = *line;
        else
            hang_up(line);
    }
    board->lines.count = kept;
    if (watches[1].revents)
        answer(board);
    free(watches);
    return board->lines.count;
}

void switchboard_close(struct switchboard *board)
{
    if (board->lines.count > 0)
        add_note(board, "Some processes outlived the program, and went on untraced.");
    for (size_t i = 0; i < board->lines.count; i++)
        hang_up(&board->lines.items[i]);
    if (board->listener >= 0)
        close(board->listener);
    call_sites_finish(&board->sites, board->writer);
    free(board->lines.items);
    free(board);
}
