#include "guest/boost/runtime/sweeper.h"

#include <sys/sysinfo.h>

#include "common/base/clock.h"
#include "common/base/debug.h"
#include "guest/boost/runtime/engine.h"
#include "guest/boost/runtime/jobs.h"
#include "guest/boost/runtime/pages.h"
#include "guest/collect/own_threads.h"

#define ROOM_READ_EVERY (50 * MILLISECOND)
/* Several of Linux's ticks. */
#define LOAD_READ_EVERY (16 * MILLISECOND)

static struct limits limits;

static void start_helpers(void)
{
    unsigned started = helpers_start(&booster_jobs, engine.control->helpers, &limits);
    debug("boost", "%u helper threads, for %u CPUs and %u ranks", started, limits.cpus,
          limits.ranks);
    struct booster *booster = engine_enter();
    booster->helpers = started;
    booster->cpus = limits.cpus;
    booster->gpu_sharers = limits.ranks;
    engine_leave();
}

static uint64_t host_room(void)
{
    struct sysinfo memory = {0};
    sysinfo(&memory);
    return limits_memory_room(&limits,
                              ((uint64_t)memory.freeram + memory.bufferram) * memory.mem_unit);
}

static void read_load(int64_t now)
{
    static int64_t read_at, used_before;
    if (now - read_at < LOAD_READ_EVERY)
        return;
    /* Ours are read first, since that brings them up to date in the sum. */
    int64_t ours = helpers_cpu_time() + clock_read(CLOCK_THREAD_CPUTIME_ID);
    int64_t used = clock_read(CLOCK_PROCESS_CPUTIME_ID) - ours;
    if (read_at > 0) {
        booster_note_load(engine_enter(), now,
                          (double)(used - used_before) / (double)(now - read_at));
        engine_leave();
    }
    read_at = now;
    used_before = used;
}

/* Returns the time until the next is due. */
static int64_t look(struct moment moment, uint64_t room)
{
    struct moves moves;
    moves.count = 0;
    /* Only advice is ever taken back from here, and its context must outlast the call. */
    bool may_call = engine.shares;
    if (may_call) {
        own_thread_begin_work();
        engine_begin_outside();
    }
    pages_distrust();
    struct booster *booster = engine_enter();
    booster->host_room = room;
    int64_t pause =
        booster->shared.count > 0 && !may_call ? 0 : booster_look(booster, moment, &moves);
    engine_leave();
    if (may_call) {
        if (engine.active)
            engine_take_back(&moves);
        engine_end_outside();
        own_thread_end_work();
    }
    return pause;
}

static void sweep(void *unused)
{
    (void)unused;
    struct moment read = {.faults = -1};
    for (uint64_t room = 0; engine.active;) {
        struct moment moment = engine_moment();
        if (moment.faults != read.faults && moment.now - read.now > ROOM_READ_EVERY) {
            room = host_room();
            read = moment;
        }
        read_load(moment.now);
        int64_t pause = look(moment, room);
        own_thread_begin_work();
        if (pages_are_lost())
            boost_retire("it closed the descriptor through which boost sees its pages");
        engine_attend();
        own_thread_end_work();
        clock_sleep(pause);
    }
}

void sweeper_start(void)
{
    pthread_t thread;
    start_helpers();
    if (own_thread_start(&thread, sweep, NULL, "umscope-sweeper") == 0)
        pthread_detach(thread);
    own_threads_await_start();
}
