#include "inject/watch.h"

#include <stdatomic.h>
#include <string.h>

#include "base/clock.h"
#include "collect/collector.h"
#include "collect/cupti_records.h"
#include "collect/driver_api.h"
#include "collect/driver_attributes.h"
#include "collect/ticker.h"
#include "inject/kernels.h"
#include "inject/mappings.h"
#include "inject/sites.h"

/* A process that is killed loses the events of its last tick, and the totals of its last report. */
#define TICK (20 * MILLISECOND)
#define TICKS_PER_REPORT 5

static struct wire_orders orders;
static const struct cupti_api *cupti;
static pid_t watched_process;
static struct collector *_Atomic collector;
static struct ticker ticker;
static bool timing_kernels, cupti_is_the_source;

void watch_prepare(const struct wire_orders *given, const struct cupti_api *api)
{
    orders = *given;
    cupti = api;
    watched_process = getpid();
}

static void deliver(void *context, const struct event *events, size_t count)
{
    (void)context;
    for (size_t i = 0; i < count; i++) {
        if (events[i].kind == EVENT_CPU_FAULT)
            sites_send_instruction(events[i].pc);
        if (events[i].kind != EVENT_FAULT_REPLAY)
            mappings_cover(events[i].address, events[i].time);
    }
    for (size_t sent = 0; sent < count; sent += TRACE_EVENTS_PER_RECORD)
        channel_send(&(struct trace_record){
            .type = TRACE_EVENTS,
            .as.events = {events + sent, SMALLER(count - sent, TRACE_EVENTS_PER_RECORD)}});
}

static void send_totals(void)
{
    struct reading nothing = {0}, now = collector_read(collector);
    struct measurement measurement = reading_measure(&nothing, &now);
    struct trace_record record = {
        .type = TRACE_TOTALS,
        .as.totals = {.time = clock_now(),
                      .completeness = measurement.completeness,
                      .exact = measurement.totals_exact},
        .text = {*measurement.loss ? measurement.loss : NULL},
    };
    for (int id = 0; id < TRACE_COUNT_SLOTS; id++)
        record.as.totals.counts[id] = id < COUNT_END ? measurement.counts.of[id] : COUNT_UNKNOWN;
    channel_send(&record);
}

static bool counters_moved(void)
{
    static int64_t before[COUNTER_END] = {COUNT_UNKNOWN};
    int64_t now[COUNTER_END];
    if (!collector_peek(collector, now))
        return true;
    bool moved = memcmp(before, now, sizeof now) != 0;
    memcpy(before, now, sizeof now);
    return moved;
}

static void tick(void *context)
{
    static unsigned ticks;
    (void)context;
    if (ticks++ % TICKS_PER_REPORT == 0) {
        if (timing_kernels && !cupti_is_the_source) /* whose thread flushes all kinds */
            cupti->cuptiActivityFlushAll(0);
        if (collector && counters_moved())
            send_totals();
    }
    channel_flush();
}

static void send_collector(CUdevice device, const struct collector_status *status)
{
    struct memory_attributes memory = driver_memory_attributes(device);
    __typeof__(cuDeviceGetName) *get_name = DRIVER_FUNCTION(cuDeviceGetName);
    char name[256] = "";
    if (get_name)
        get_name(name, sizeof name - 1, device);
    channel_send(&(struct trace_record){.type = TRACE_COLLECTOR,
                                        .as.collector =
                                            {
                                                .time = clock_now(),
                                                .level = (uint8_t)status->level,
                                                .counters = status->counters,
                                                .queue = status->queue,
                                                .cupti = status->cupti,
                                                .managed = memory.managed,
                                                .concurrent = memory.concurrent,
                                                .pageable = memory.pageable,
                                                .host_page_tables = memory.host_page_tables,
                                            },
                                        .text = {name}});
}

static void explain_sources(const struct collector_status *status)
{
    if (*status->driver_refusal.message)
        channel_note(
            "The driver's own interface could not be used (%s).%s", status->driver_refusal.message,
            status->cupti ? " CUPTI was used instead, which always records at level full." : "");
    if (*status->cupti_refusal.message)
        channel_note("CUPTI could not count unified memory (%s).", status->cupti_refusal.message);
}

static void open_collector(CUdevice device)
{
    struct collector_status status;
    mappings_prepare(driver_memory_attributes(device).pageable);
    collector = collector_open(&(struct collector_options){.source = orders.source,
                                                           .level = orders.level,
                                                           .caller_subscribed = true,
                                                           .sink = {deliver, NULL}},
                               &status);
    cupti_is_the_source = status.cupti;
    explain_sources(&status);
    send_collector(device, &status);
}

static void begin(CUdevice device)
{
    struct error error;
    open_collector(device);
    if (orders.level > LEVEL_COUNTS || orders.time_kernels || cupti_is_the_source) {
        timing_kernels = kernels_listen(cupti, &error);
        if (!timing_kernels)
            channel_note("Kernels could not be timed (%s).", error.message);
    }
    ticker = (struct ticker){.tick = tick, .pause = TICK};
    if (!ticker_start(&ticker, &error))
        channel_note("Totals are written only at exit (%s).", error.message);
    channel_flush();
}

void watch_begin(CUdevice device)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static atomic_bool begun;
    if (begun)
        return;
    pthread_mutex_lock(&lock);
    if (!begun)
        begin(device);
    begun = true;
    pthread_mutex_unlock(&lock);
}

bool watch_cpu_activity(int64_t *activity)
{
    int64_t counters[COUNTER_END];
    if (!collector || !collector_peek(collector, counters))
        return false;
    *activity = counters[COUNT_CPU_FAULTS] + counters[COUNT_D2H_BYTES];
    return true;
}

void watch_sample_migrations(bool enabled)
{
    if (collector && orders.level == LEVEL_FAULTS)
        collector_sample_migrations(collector, enabled);
}

/* The collector stays open: other threads may still be in CUDA while the process exits. */
void watch_finish(void)
{
    if (getpid() != watched_process)
        return;
    ticker_stop(&ticker);
    if (timing_kernels)
        cupti->cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
    if (collector)
        send_totals();
    if (cupti_records_dropped() > 0)
        channel_note("CUPTI dropped records, so some kernels may be missing.");
    channel_send(&(struct trace_record){.type = TRACE_PROCESS_END});
    channel_flush();
}
