/*
 * Costing nothing where nothing can be gained. A hook costs a launch a few microseconds, so
 * launches that come fast and need nothing are left alone until the CPU uses managed memory again.
 * And a thread of ours that takes a CPU from one of a parallel loop's holds up the whole loop.
 */
#include "guest/boost/policy/parts.h"

/* Where launches are closer than this, the hook would cost about 1%. */
#define FREQUENT (400 * MICROSECOND)
#define IDLE_LAUNCHES 64
/* A temporary is mostly given to the very next kernel. */
#define LAUNCHES_IN_A_GLANCE 4
/*
 * Use of a hot page shows in no sweep, so launches are looked at again after a rest that doubles.
 * Following the idle ones takes up to a millisecond, which is 1% of the shortest rest.
 */
#define SHORTEST_REST (100 * MILLISECOND)
#define LONGEST_REST (2 * SECOND)

/* The CPU takes about a millisecond for each block, so this is soon enough. */
#define SHORTEST_PAUSE (50 * MICROSECOND)
/* While the process faults, though not on managed memory; and while it does not fault at all. */
#define LONGEST_BUSY_PAUSE MILLISECOND
#define LONGEST_PAUSE (4 * MILLISECOND)
/* With no CPU to spare, each look is taken from the program. */
#define PAUSE_WITH_NO_CPU (25 * MILLISECOND)
/* After a quiet stretch, the pause is this fraction of its length. */
#define PATIENCE 64
/* Each look costs the program a little, and in many programs the CPU never comes. */
#define PATIENCE_BEFORE_ANY_CPU 16
#define LONGEST_PAUSE_BEFORE_ANY_CPU (16 * MILLISECOND)
/* Linux adds up a running thread's time only at each tick, so a load is good to about this. */
#define LOAD_ERROR 0.75
/* A program that has used all of its CPUs will soon do so again. */
#define CROWDED_FOR SECOND

bool has_spare_cpus(const struct booster *booster)
{
    return booster->helpers > 0 && booster->now >= booster->crowded_until;
}

void booster_note_load(struct booster *booster, int64_t now, double busy_cpus)
{
    if (busy_cpus + booster->helpers > booster->cpus + LOAD_ERROR)
        booster->crowded_until = now + CROWDED_FOR;
}

static void follow_launches(struct booster *booster)
{
    booster->idle_launches = 0;
    booster->attention = ATTEND_LAUNCHES;
}

static void leave_launches(struct booster *booster)
{
    /* Only a wait shows that a prefetch has run, or what became of a spared block. */
    booster->attention =
        booster->gpu.on_the_way > 0 || booster->awaiting.count > 0 ? ATTEND_WAITS : ATTEND_NOTHING;
}

static void glance_at_launches(struct booster *booster)
{
    booster->glance.regions = booster->attention == ATTEND_GLANCE ? booster->glance.regions + 1 : 1;
    booster->glance.launches = LAUNCHES_IN_A_GLANCE;
    booster->attention = ATTEND_GLANCE;
}

void attention_note_allocation(struct booster *booster, const struct region *region)
{
    if (!region)
        return;
    bool is_planned = region->treatment.advice != POLICY_END ||
                      region->treatment.prefetch == PREFETCH_ALWAYS ||
                      region->treatment.prefetch == PREFETCH_FIRST;
    if (is_planned || region->bytes >= UVM_BLOCK || booster->launches == 0)
        follow_launches(booster);
    else if (region->is_fresh && booster->attention != ATTEND_LAUNCHES)
        glance_at_launches(booster);
    if (region->bytes >= UVM_BLOCK)
        booster->cpu_moved_at = booster->now;
}

void attention_note_launch(struct booster *booster, bool was_useful)
{
    if (booster->attention == ATTEND_GLANCE) {
        if (booster->glance.regions == 0 || --booster->glance.launches == 0)
            leave_launches(booster);
        return;
    }
    if (was_useful) {
        follow_launches(booster);
        booster->rest = 0;
        return;
    }
    if (booster->idle_launches++ == 0)
        booster->idle_since = booster->now;
    if (booster->idle_launches <= IDLE_LAUNCHES)
        return;
    booster->idle_launches = 0;
    if (booster->now - booster->idle_since > IDLE_LAUNCHES * FREQUENT)
        return;
    booster->rest = SMALLER(LARGER(2 * booster->rest, SHORTEST_REST), LONGEST_REST);
    booster->resting_since = booster->now;
    booster->launches_at_rest = booster->launches;
    booster->trial.round_has_gap = true;
    leave_launches(booster);
}

void attention_note_wait(struct booster *booster)
{
    if (booster->attention == ATTEND_WAITS)
        booster->attention = ATTEND_NOTHING;
}

static int64_t pause_after(const struct booster *booster, int64_t since, int64_t longest)
{
    if (!has_spare_cpus(booster))
        return PAUSE_WITH_NO_CPU;
    if (!booster->has_seen_cpu)
        return SMALLER(LARGER((booster->now - booster->cpu_moved_at) / PATIENCE_BEFORE_ANY_CPU,
                              SHORTEST_PAUSE),
                       LONGEST_PAUSE_BEFORE_ANY_CPU);
    return SMALLER(LARGER((booster->now - since) / PATIENCE, SHORTEST_PAUSE), longest);
}

/* Returns the time until the next look is due. */
static int64_t sweep(struct booster *booster)
{
    if (booster->ahead.regions_to_sweep == 0 && !booster->ahead.marker_laid)
        return pause_after(booster, booster->swept_at, LONGEST_PAUSE);
    booster->swept_at = booster->now;
    bool moved = read_ahead_look(booster);
    if (moved)
        booster->cpu_moved_at = booster->now;
    if (booster->attention != ATTEND_LAUNCHES &&
        (moved || booster->now - booster->resting_since > booster->rest))
        follow_launches(booster);
    return LARGER(pause_after(booster, booster->cpu_moved_at, LONGEST_BUSY_PAUSE),
                  moved ? 0 : 2 * SHORTEST_PAUSE);
}

int64_t booster_look(struct booster *booster, struct moment moment, struct moves *moves)
{
    int64_t faults = moment.faults - booster->swept_at_faults;
    booster->now = moment.now;
    booster->faults = booster->swept_at_faults = moment.faults;
    if (faults != 0)
        booster->ahead.regions_to_sweep = SIZE_MAX;
    if (booster->pauses > 0)
        return LONGEST_PAUSE;
    int64_t for_sharing = sharing_guard(booster, faults, moves), for_sweep = sweep(booster);
    return SMALLER(for_sweep,
                   has_spare_cpus(booster) ? for_sharing : LARGER(for_sharing, LONGEST_PAUSE));
}
