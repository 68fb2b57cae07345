/*
 * A flag or residual that the CPU and a kernel use in turn. After a few rounds the driver calls
 * that thrashing, and pins the page on the CPU (uvm_perf_thrashing_get_hint). That suits a flag
 * that one thread writes, but atomics from every block then cross the link, and no fault shows it.
 * A prefetch before each launch prevents the pin. Only the clock can tell which is better, so both
 * are tried.
 */
#include "guest/boost/policy/parts.h"

/* Rounds. The driver pins after uvm_perf_thrashing_threshold + _pin_threshold, 13 by default. */
#define ROUNDS_WATCHED 3
#define ROUNDS_TO_PIN 16
/* So many rounds in a row that take twice as long end the trial early. */
#define SLOW_ROUNDS 3
/* The trial is then held again, in case the program has changed phase. */
#define ROUNDS_DECIDED 4096

static void enter(struct hot_page *hot, unsigned state)
{
    hot->state = state;
    hot->rounds = 0;
    hot->times = (struct round_times){0};
}

static bool is_much_slower(const struct hot_page *hot)
{
    for (unsigned back = 1; back <= SLOW_ROUNDS; back++)
        if (hot->times.count <= SLOW_ROUNDS ||
            hot->times.last[(hot->times.count - back) % TIMED_ROUNDS] <
                2 * round_times_median(&hot->moved))
            return false;
    return true;
}

static void decide(struct booster *booster, struct region *region, bool was_cut_short)
{
    struct hot_page *hot = &region->hot;
    int64_t left = was_cut_short ? hot->times.last[(hot->times.count - 1) % TIMED_ROUNDS]
                                 : round_times_median(&hot->times);
    hot->gain = left - round_times_median(&hot->moved);
    hot->gain_is_measured = !was_cut_short && round_times_differ_clearly(&hot->times, &hot->moved);
    enter(hot, hot->gain > 0 ? HOT_MOVED : HOT_LEFT);
    struct control_lesson *lesson = hot->gain > left / 10 && region->bytes <= FAULT_REGION
                                        ? region_lesson(booster, region)
                                        : NULL;
    if (lesson)
        lesson->rule.treatment.prefetch = PREFETCH_ALWAYS;
}

static void take_round(struct booster *booster, struct region *region)
{
    struct hot_page *hot = &region->hot;
    round_times_add(&hot->times, booster->now - hot->last_round);
    hot->last_round = booster->now;
    hot->rounds++;
    /* Two trials at once would each take the other's effect for its own, and a decision ages. */
    if (hot->state < HOT_MOVED ? trial_is_running(booster) : hot->rounds == ROUNDS_DECIDED) {
        enter(hot, HOT_WATCHED);
    } else if (hot->state == HOT_WATCHED && hot->rounds == ROUNDS_WATCHED) {
        enter(hot, HOT_TIMING_MOVED);
    } else if (hot->state == HOT_TIMING_MOVED && hot->rounds > TIMED_ROUNDS) {
        hot->moved = hot->times;
        enter(hot, HOT_TIMING_LEFT);
    } else if (hot->state == HOT_TIMING_LEFT &&
               (hot->rounds == ROUNDS_TO_PIN + TIMED_ROUNDS || is_much_slower(hot))) {
        decide(booster, region, hot->rounds < ROUNDS_TO_PIN + TIMED_ROUNDS);
    }
    if (hot->state == HOT_MOVED)
        account(booster, hot->gain_is_measured ? ACCOUNT_MEASURED_NS : ACCOUNT_ROUGH_NS,
                (uint64_t)hot->gain);
}

/* Whether the CPU has used the page since the last wait, and little else of its block. */
static bool begins_round(const struct booster *booster, const struct visit *visit)
{
    struct region *region = visit->region;
    struct hot_page *hot = &region->hot;
    uint32_t at = block_of(region, visit->pointer);
    bool is_elsewhere =
        hot->state != HOT_WATCHED && hot->granule != visit->pointer / FAULT_REGION * FAULT_REGION;
    if (hot->waits == booster->waits + 1 || is_elsewhere || region->blocks[at].hints ||
        region->blocks[at].copy || hot->absent_at_faults == booster->faults)
        return false;
    /* A page that the driver has pinned stays on the host with no fault. */
    if (page_is_on_host(booster, visit->pointer) &&
        !(region->bytes >= ENTERED && block_is_entered(booster, region, at)))
        return true;
    hot->absent_at_faults = booster->faults;
    return false;
}

bool hot_page_choose(struct booster *booster, const struct visit *visit, struct moves *moves)
{
    struct region *region = visit->region;
    struct hot_page *hot = &region->hot;
    uint64_t granule = visit->pointer / FAULT_REGION * FAULT_REGION;
    if (visit->how != REACHED_BY_ARGUMENT || visit->is_passed_over ||
        region->treatment.prefetch != PREFETCH_AUTO || !prefetch_is_allowed(booster, region) ||
        !begins_round(booster, visit))
        return false;
    if (hot->granule != granule)
        *hot = (struct hot_page){.granule = granule, .last_round = booster->now};
    hot->waits = booster->waits + 1;
    take_round(booster, region);
    if (hot->state == HOT_MOVED || hot->state == HOT_TIMING_MOVED) {
        uint64_t from = LARGER(granule, region->address);
        uint64_t to = SMALLER(granule + FAULT_REGION, region->address + region->bytes);
        moves_add(moves,
                  (struct move){from, to - from, CALL_PREFETCH, true, .purpose = MOVE_HOT_PAGE});
    }
    /* A temporary that is seen once says nothing. */
    return hot->state != HOT_LEFT && (hot->state != HOT_WATCHED || hot->rounds > 1);
}
