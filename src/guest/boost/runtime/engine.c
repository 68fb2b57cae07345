#include "guest/boost/runtime/engine.h"

#include <sys/resource.h>

#include "common/base/clock.h"
#include "common/base/debug.h"
#include "guest/boost/runtime/driver.h"
#include "guest/helpers/helpers.h"

struct engine engine = {.lock = PTHREAD_MUTEX_INITIALIZER};

static pthread_mutex_t outside = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool is_outside;
/* While one thread switches the hooks they match no wish, so another waits and misses no launch. */
#define SWITCHING (-1)
static atomic_int wanted, hooked; /* enum attention */

struct moment engine_moment(void)
{
    struct rusage usage = {0};
    getrusage(RUSAGE_SELF, &usage);
    return (struct moment){clock_now(), usage.ru_minflt + usage.ru_majflt};
}

struct booster *engine_enter(void)
{
    guest_lock(&engine.lock, LOCK_BOOST_POLICY);
    if (engine.has_waited && atomic_exchange(&engine.has_waited, false))
        booster_wait(&engine.booster, clock_now());
    return &engine.booster;
}

static void log_trial(const struct trial_of_sharing *trial)
{
    static unsigned logged;
    if (trial->state != logged)
        debug("boost", "the trial of read-mostly is in state %u; it gains %jd ns a round",
              trial->state, (intmax_t)trial->gain);
    logged = trial->state;
}

static void log_crowding(const struct booster *booster)
{
    static bool logged;
    bool is_crowded = booster->now < booster->crowded_until;
    if (is_crowded != logged)
        debug("boost", "the program %s CPUs to spare", is_crowded ? "has no" : "has");
    logged = is_crowded;
}

void engine_leave(void)
{
    const struct booster *booster = &engine.booster;
    helpers_review(booster->ahead.job_count > 0);
    log_trial(&booster->trial);
    log_crowding(booster);
    wanted = (int)booster->attention;
    engine.shares = booster->shared.count > 0;
    engine.waits_matter = booster->awaiting.count > 0 || booster->attention == ATTEND_WAITS;
    guest_unlock(&engine.lock, LOCK_BOOST_POLICY);
}

static void note_outcomes(const struct moves *moves)
{
    struct booster *booster = engine_enter();
    for (size_t i = 0; i < moves->count; i++)
        booster_note_outcome(booster, &moves->items[i]);
    engine_leave();
}

void engine_make_moves(struct moves *moves, CUdevice device, CUstream stream)
{
    if (moves->count == 0)
        return;
    if (moves_need_room(moves)) {
        struct gpu_memory memory = driver_memory();
        booster_admit(engine_enter(), memory, moves);
        engine_leave();
    }
    for (size_t i = 0; i < moves->count; i++) {
        if (moves->items[i].kind == CALL_SET_READ_MOSTLY)
            engine.context = driver_context();
        engine.host->observe(driver_make(&moves->items[i], device, stream), stream);
    }
    note_outcomes(moves);
}

void engine_take_back(struct moves *moves)
{
    if (moves->count == 0 || !driver_enter_context(engine.context))
        return;
    for (size_t i = 0; i < moves->count; i++)
        driver_make(&moves->items[i], launch_device(), NULL);
    driver_leave_context();
    note_outcomes(moves);
}

void engine_begin_outside(void)
{
    guest_lock(&outside, LOCK_BOOST_OUTSIDE);
    is_outside = true;
}

void engine_end_outside(void)
{
    is_outside = false;
    guest_unlock(&outside, LOCK_BOOST_OUTSIDE);
}

void engine_await_outside(void)
{
    for (int64_t began = clock_now(); is_outside && clock_now() - began < 100 * MILLISECOND;)
        clock_sleep(50 * MICROSECOND);
}

void engine_attend(void)
{
    static const char *const followed[] = {[ATTEND_NOTHING] = "nothing",
                                           [ATTEND_WAITS] = "waits",
                                           [ATTEND_GLANCE] = "a few launches",
                                           [ATTEND_LAUNCHES] = "launches"};
    if (wanted == hooked)
        return;
    engine_begin_outside();
    while (engine.active && wanted != hooked) {
        hooked = SWITCHING;
        int chosen = wanted;
        engine.host->attend((enum attention)chosen);
        hooked = chosen;
        debug("boost", "following %s", followed[chosen]);
    }
    engine_end_outside();
}
