#include "inject/channel.h"

#include <errno.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>

#include "base/clock.h"

#define FLUSH_AT (128 * KIB)
#define NAMES_REMEMBERED 8192

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
    enum {
        UNTRIED,
        CONNECTED,
        CLOSED
    } state;
    int socket;
    ino_t identity;
    struct orders orders;
    size_t used;
    uint64_t names[NAMES_REMEMBERED];
} line;
static char buffer[FLUSH_AT + TRACE_ENCODED_LIMIT];
static _Thread_local uint32_t cached_thread_id;

/* A program may close descriptors that it did not open, and then reuse their numbers. */
static bool socket_is_ours(void)
{
    struct stat status;
    return fstat(line.socket, &status) == 0 && S_ISSOCK(status.st_mode) &&
           status.st_ino == line.identity;
}

static void flush_locked(void)
{
    int callers_errno = errno;
    if (line.state == CONNECTED && line.used > 0 && !socket_is_ours())
        line.state = CLOSED;
    for (size_t sent = 0; line.state == CONNECTED && sent < line.used;) {
        ssize_t step = send(line.socket, buffer + sent, line.used - sent, MSG_NOSIGNAL);
        if (step < 0 && errno != EINTR) {
            close(line.socket);
            line.state = CLOSED;
        }
        sent += (size_t)LARGER(step, 0);
    }
    line.used = 0;
    errno = callers_errno;
}

static void send_locked(const struct trace_record *record)
{
    if (line.state != CONNECTED)
        return;
    trace_encode(record, buffer + line.used);
    line.used += trace_encoded_size(record);
    if (line.used >= FLUSH_AT)
        flush_locked();
}

/* Sending is a cancellation point, and a cancelled thread must not keep the lock. */
static int enter(void)
{
    int cancellation;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellation);
    pthread_mutex_lock(&lock);
    return cancellation;
}

static void leave(int cancellation)
{
    pthread_mutex_unlock(&lock);
    pthread_setcancelstate(cancellation, NULL);
}

static bool receive_all(void *bytes, size_t size)
{
    for (size_t got = 0; got < size;) {
        ssize_t step = recv(line.socket, (char *)bytes + got, size - got, 0);
        if (step == 0 || (step < 0 && errno != EINTR))
            return false;
        got += (size_t)LARGER(step, 0);
    }
    return true;
}

static bool receive_orders(void)
{
    struct wire_orders *given = &line.orders.given;
    if (!receive_all(given, sizeof *given) || given->version != WIRE_VERSION ||
        given->rule_count > WIRE_RULE_LIMIT)
        return false;
    line.orders.rules = calloc(given->rule_count + 1, sizeof(struct wire_rule));
    return line.orders.rules &&
           receive_all(line.orders.rules, given->rule_count * sizeof(struct wire_rule));
}

static bool connect_to_umscope(void)
{
    const char *name = secure_getenv(WIRE_VARIABLE);
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    if (!name || strlen(name) + 2 > sizeof address.sun_path)
        return false;
    memcpy(address.sun_path + 1, name, strlen(name) + 1);
    socklen_t size = (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + strlen(name));
    struct stat status;
    if ((line.socket = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0)) < 0)
        return false;
    if (connect(line.socket, (struct sockaddr *)&address, size) != 0 ||
        !wire_peer_is_trusted(line.socket) || !receive_orders() ||
        fstat(line.socket, &status) != 0) {
        close(line.socket);
        return false;
    }
    line.identity = status.st_ino;
    return true;
}

/* A forked child is another process to umscope, and has only the thread that forked. */
static void start_afresh(void)
{
    if (line.state == CONNECTED && socket_is_ours())
        close(line.socket);
    memset(&line, 0, sizeof line);
    pthread_mutex_init(&lock, NULL);
    cached_thread_id = 0;
}

static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, start_afresh);
}

const struct orders *channel_open(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    int cancellation = enter();
    if (line.state == UNTRIED) {
        line.state = connect_to_umscope() ? CONNECTED : CLOSED;
        send_locked(&(struct trace_record){
            .type = TRACE_PROCESS,
            .as.process = {clock_now(), (uint32_t)getpid(), (uint32_t)sysconf(_SC_PAGESIZE)},
            .text = {program_invocation_short_name}});
        flush_locked();
    }
    bool connected = line.state == CONNECTED;
    leave(cancellation);
    return connected ? &line.orders : NULL;
}

void channel_send(const struct trace_record *record)
{
    int cancellation = enter();
    send_locked(record);
    leave(cancellation);
}

void channel_note(const char *format, ...)
{
    char text[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    channel_send(&(struct trace_record){.type = TRACE_NOTE, .text = {text}});
    channel_flush();
}

uint64_t channel_name(const char *name)
{
    uint64_t id = trace_name_id(name);
    int cancellation = enter();
    uint64_t *remembered = &line.names[id % NAMES_REMEMBERED];
    if (*remembered != id && line.state == CONNECTED) {
        *remembered = id;
        send_locked(&(struct trace_record){.type = TRACE_NAME, .as.name = {id}, .text = {name}});
    }
    leave(cancellation);
    return id;
}

void channel_flush(void)
{
    int cancellation = enter();
    flush_locked();
    leave(cancellation);
}

uint32_t thread_id(void)
{
    if (cached_thread_id == 0)
        cached_thread_id = (uint32_t)syscall(SYS_gettid);
    return cached_thread_id;
}
