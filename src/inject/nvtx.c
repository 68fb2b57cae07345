/* NVTX ranges. Each copy of NVTX in the program finds this library by NVTX_INJECTION64_PATH. */
#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "inject/channel.h"
#include "model/level.h"

#define DEEPEST_NESTING 64
#define OPEN_RANGES 4096
#define LONGEST_NAME 1024

struct open_range {
    uint64_t key; /* a pushed range's domain, or a started range's id */
    uint64_t name;
    int64_t begin;
};

static _Thread_local struct open_range pushed[DEEPEST_NESTING];
static _Thread_local int depth;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct open_range started[OPEN_RANGES];
static uint64_t last_id;

static uint64_t name_of(const char *text)
{
    return channel_name(text ? text : "");
}

static uint64_t name_of_wide(const wchar_t *text)
{
    char narrow[LONGEST_NAME];
    size_t used = 0;
    for (; text && *text && used + sizeof "\\U12345678" < sizeof narrow; text++)
        used += (size_t)snprintf(narrow + used, sizeof narrow - used,
                                 (unsigned)*text < 0x80 ? "%c" : "\\U%08x", (unsigned)*text);
    narrow[used] = '\0';
    return channel_name(narrow);
}

/* The handle of a registered string, or of a domain, is the id of its name. */
static uint64_t name_in(const nvtxEventAttributes_t *attributes)
{
    switch (attributes ? attributes->messageType : NVTX_MESSAGE_UNKNOWN) {
    case NVTX_MESSAGE_TYPE_ASCII:
        return name_of(attributes->message.ascii);
    case NVTX_MESSAGE_TYPE_UNICODE:
        return name_of_wide(attributes->message.unicode);
    case NVTX_MESSAGE_TYPE_REGISTERED:
        return (uintptr_t)attributes->message.registered;
    default:
        return name_of(NULL);
    }
}

static void send_range(struct open_range range, uint32_t thread)
{
    channel_send(&(struct trace_record){
        .type = TRACE_RANGE, .as.range = {range.begin, clock_now(), range.name, thread, 0}});
}

static int push(nvtxDomainHandle_t domain, uint64_t name)
{
    if (depth < DEEPEST_NESTING)
        pushed[depth] = (struct open_range){(uintptr_t)domain, name, clock_now()};
    return depth++;
}

/* Each domain nests on its own. */
static int domain_pop(nvtxDomainHandle_t domain)
{
    if (depth > DEEPEST_NESTING)
        return --depth;
    for (int at = depth - 1; at >= 0; at--) {
        if (pushed[at].key != (uintptr_t)domain)
            continue;
        send_range(pushed[at], thread_id());
        memmove(&pushed[at], &pushed[at + 1], (size_t)(depth - 1 - at) * sizeof *pushed);
        return --depth;
    }
    return -1;
}

/* The range is dropped if every slot holds one that is still open. */
static nvtxRangeId_t start(uint64_t name)
{
    pthread_mutex_lock(&lock);
    uint64_t id = ++last_id;
    for (int tries = 1; started[id % OPEN_RANGES].key != 0 && tries < OPEN_RANGES; tries++)
        id = ++last_id;
    if (started[id % OPEN_RANGES].key == 0)
        started[id % OPEN_RANGES] = (struct open_range){id, name, clock_now()};
    pthread_mutex_unlock(&lock);
    return id;
}

static void end(nvtxRangeId_t id)
{
    pthread_mutex_lock(&lock);
    struct open_range range = started[id % OPEN_RANGES];
    if (range.key == id)
        started[id % OPEN_RANGES].key = 0;
    pthread_mutex_unlock(&lock);
    if (id != 0 && range.key == id)
        send_range(range, 0);
}

/* NVTX's many spellings of those four. */
#define FORWARD(type, name, parameters, call) \
    static type name parameters               \
    {                                         \
        return call;                          \
    }
#define UNUSED __attribute__((unused))

FORWARD(int, push_ascii, (const char *text), push(NULL, name_of(text)))
FORWARD(int, push_wide, (const wchar_t *text), push(NULL, name_of_wide(text)))
FORWARD(int, push_event, (const nvtxEventAttributes_t *event), push(NULL, name_in(event)))
FORWARD(int, pop, (void), domain_pop(NULL))
FORWARD(nvtxRangeId_t, start_ascii, (const char *text), start(name_of(text)))
FORWARD(nvtxRangeId_t, start_wide, (const wchar_t *text), start(name_of_wide(text)))
FORWARD(nvtxRangeId_t, start_event, (const nvtxEventAttributes_t *event), start(name_in(event)))
FORWARD(int, domain_push, (nvtxDomainHandle_t domain, const nvtxEventAttributes_t *event),
        push(domain, name_in(event)))
FORWARD(nvtxRangeId_t, domain_start,
        (nvtxDomainHandle_t domain UNUSED, const nvtxEventAttributes_t *event),
        start(name_in(event)))
FORWARD(void *, domain_ascii, (const char *text), (void *)name_of(text))
FORWARD(void *, domain_wide, (const wchar_t *text), (void *)name_of_wide(text))
FORWARD(void *, register_ascii, (nvtxDomainHandle_t domain UNUSED, const char *text),
        (void *)name_of(text))
FORWARD(void *, register_wide, (nvtxDomainHandle_t domain UNUSED, const wchar_t *text),
        (void *)name_of_wide(text))

static void domain_end(nvtxDomainHandle_t domain UNUSED, nvtxRangeId_t id)
{
    end(id);
}

#define CORE(id, function)                                                        \
    {                                                                             \
        NVTX_CB_MODULE_CORE, NVTX_CBID_CORE_##id, (NvtxFunctionPointer)(function) \
    }
#define CORE2(id, function)                                                               \
    {                                                                                     \
        NVTX_CB_MODULE_CORE2, NVTX_CBID_CORE2_Domain##id, (NvtxFunctionPointer)(function) \
    }

static const struct {
    NvtxCallbackModule module;
    unsigned id;
    NvtxFunctionPointer function;
} handlers[] = {
    CORE(RangePushA, push_ascii),           CORE(RangePushW, push_wide),
    CORE(RangePushEx, push_event),          CORE(RangePop, pop),
    CORE(RangeStartA, start_ascii),         CORE(RangeStartW, start_wide),
    CORE(RangeStartEx, start_event),        CORE(RangeEnd, end),
    CORE2(RangePushEx, domain_push),        CORE2(RangePop, domain_pop),
    CORE2(RangeStartEx, domain_start),      CORE2(RangeEnd, domain_end),
    CORE2(CreateA, domain_ascii),           CORE2(CreateW, domain_wide),
    CORE2(RegisterStringA, register_ascii), CORE2(RegisterStringW, register_wide),
};

static void free_lock_in_child(void)
{
    pthread_mutex_init(&lock, NULL);
}

/* The process may never start CUDA, which would see to the last flush. */
static void prepare(void)
{
    pthread_atfork(NULL, NULL, free_lock_in_child);
    atexit(channel_flush);
}

__attribute__((visibility("default"))) int
InitializeInjectionNvtx2(NvtxGetExportTableFunc_t tables);

int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t tables)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    const struct orders *orders = channel_open();
    const NvtxExportTableCallbacks *callbacks = tables(NVTX_ETID_CALLBACKS);
    if (!orders || orders->given.level == LEVEL_COUNTS || !callbacks)
        return 0;
    pthread_once(&once, prepare);
    for (size_t i = 0; i < LENGTH_OF(handlers); i++) {
        NvtxFunctionTable table;
        unsigned size;
        if (callbacks->GetModuleFunctionTable(handlers[i].module, &table, &size) &&
            handlers[i].id < size && table[handlers[i].id])
            *table[handlers[i].id] = handlers[i].function;
    }
    return 1;
}
