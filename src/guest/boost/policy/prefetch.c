/*
 * Which blocks to prefetch before a launch. A kernel's arguments say what it can reach, not what it
 * uses, and a prefetch hides the difference. So each block gets one prefetch on trust. When the CPU
 * brings blocks back, one is now and then spared, to see whether a kernel takes it. If none does,
 * all are spared, and only those that kernels go on taking are prefetched again.
 */
#include "guest/boost/policy/parts.h"

/*
 * Untouched memory is populated only if the launch has a thread for each so many bytes of the whole
 * region. That is true of an array that a kernel fills, and not of a pool.
 */
#define FILLED_BY_A_THREAD 64
#define SAMPLE_EVERY 16
#define MOST_CAUTION 64
/*
 * A survey reads on from the pointer, and from each block with news, until so many in a row have
 * none. Elsewhere it trusts the sweep, so a pool's size costs a launch nothing.
 */
#define SURVEY_PATIENCE 8

bool prefetch_is_allowed(const struct booster *booster, const struct region *region)
{
    /* Kernels on two GPUs may share an allocation in ways that their arguments do not show. */
    return !region->refused && booster->now >= booster->gpu.short_until &&
           !(booster->several_devices && region->treatment.prefetch == PREFETCH_AUTO);
}

static bool is_left_alone(const struct block *block)
{
    return block->copy || block->hints & (HINT_TO_GPU | HINT_ADVICE);
}

void prefetch_compare_content(struct booster *booster, struct region *region, uint32_t at)
{
    struct block *block = &region->blocks[at];
    uint32_t print = block_print(booster, region, at);
    bool is_known = (print || block->print) && block->has_print && block->was_on_gpu;
    if (is_known && print != block->print) {
        /* The CPU may have written it since the glimpse. */
        region->came_steady -=
            block->arrival == ARRIVAL_GLIMPSED && block->steady > 0 && region->came_steady > 0;
        region->came_changed++;
        region->has_changed = true;
        block->steady = 0;
        account(booster, ACCOUNT_CHANGING_BYTES,
                block->arrival == ARRIVAL_NEW ? block_bytes(region, at) : 0);
    } else if (is_known && block->arrival == ARRIVAL_NEW) {
        region->came_steady++;
        block->steady = (uint8_t)SMALLER(block->steady + 1, UINT8_MAX);
    }
    block->has_print = true;
    block->print = print;
}

/* Returns whether the block is on the host with nothing decided about it. */
static bool survey_block(struct booster *booster, struct visit *visit, uint32_t at)
{
    struct region *region = visit->region;
    struct block *block = &region->blocks[at];
    if (is_left_alone(block) || block->place == PLACE_SPARED)
        return false;
    if (block_refresh(booster, region, at) && region->cpu == CPU_UNSEEN)
        region->cpu = CPU_CAME;
    if (block->place != PLACE_HOST || block->arrival == ARRIVAL_OLD)
        return false;
    if (block->arrival == ARRIVAL_NEW || block->arrival == ARRIVAL_GLIMPSED) {
        prefetch_compare_content(booster, region, at);
        block->arrival = ARRIVAL_READ;
    }
    visit->bytes_on_host += block_bytes(region, at);
    visit->returned += block->was_on_gpu;
    if (block->streak >= LARGER(region->caution, 1))
        visit->bytes_expected += block_bytes(region, at);
    return true;
}

/* Few threads fault on little, so the first prefetch waits until they could have covered it all. */
static bool survey_is_due(const struct booster *booster, const struct visit *visit)
{
    struct region *region = visit->region;
    uint64_t reach = visit->how == REACHED_BY_ARGUMENT
                         ? SMALLER(visit->threads, UINT32_MAX) * FAULT_REGION
                         : region->bytes;
    region->reach = SMALLER(region->reach + reach, region->bytes);
    if (region->reach_needed > 0)
        return region->reach >= region->reach_needed;
    return !visit->is_passed_over && (region->surveyed_at_faults != booster->faults ||
                                      visit->pointer < region->surveyed_from);
}

void prefetch_survey(struct booster *booster, struct visit *visit)
{
    struct region *region = visit->region;
    if (region->treatment.prefetch != PREFETCH_AUTO || region->bytes < LEAST_BULK ||
        !prefetch_is_allowed(booster, region) || !survey_is_due(booster, visit))
        return;
    uint32_t from = block_of(region, visit->pointer), quiet = 0;
    for (uint32_t at = from;
         at < region->block_count && (quiet < SURVEY_PATIENCE || at < region->arrivals.end); at++) {
        at = quiet < SURVEY_PATIENCE ? at : LARGER(at, region->arrivals.from);
        bool is_read = quiet < SURVEY_PATIENCE || region->blocks[at].arrival != ARRIVAL_OLD;
        bool has_news = is_read && survey_block(booster, visit, at);
        quiet = has_news ? 0 : quiet + 1;
        if (has_news)
            blocks_include(&visit->blocks, at);
    }
    visit->is_surveyed = true;
    region->is_cold = visit->bytes_on_host == 0;
    region->surveyed_at_faults = booster->faults;
    region->surveyed_from = visit->pointer;
}

static void send_block(struct booster *booster, struct region *region, uint32_t at,
                       struct moves *moves)
{
    struct block *block = &region->blocks[at];
    struct move move = move_of_block(region, at, CALL_PREFETCH);
    move.purpose = block->place == PLACE_AWAY && region->treatment.prefetch == PREFETCH_AUTO
                       ? MOVE_UNTOUCHED
                       : MOVE_BULK;
    if (!moves_add(moves, move))
        return;
    block->was_on_gpu = true;
    block->arrival = ARRIVAL_OLD;
    block->place = block->place == PLACE_AWAY ? PLACE_AWAY : PLACE_LEAVING;
    region->waits_at_prefetch = booster->waits;
}

static void give_advice(struct booster *booster, struct region *region, struct moves *moves)
{
    static const enum trace_call_kind kinds[POLICY_END] = {
        [POLICY_READ_MOSTLY] = CALL_SET_READ_MOSTLY,
        [POLICY_PREFERRED_GPU] = CALL_SET_PREFERRED_LOCATION,
        [POLICY_PREFERRED_CPU] = CALL_SET_PREFERRED_LOCATION,
        [POLICY_ACCESSED_BY] = CALL_SET_ACCESSED_BY,
    };
    enum policy advice = region->treatment.advice;
    if (advice == POLICY_PREFETCH || advice >= POLICY_END || region->advised ||
        moves->count == MOST_MOVES)
        return;
    region->advised = true;
    /* A plan that leaves the prefetching to the booster leaves it the right to take this back. */
    if (advice == POLICY_READ_MOSTLY && region->treatment.prefetch == PREFETCH_AUTO &&
        !region->hinted && short_list_add(&booster->shared, region)) {
        sharing_give(booster, region, (struct blocks){0, region->block_count}, true, moves);
        region->sharing = SHARING_KEPT;
        return;
    }
    moves_add(moves, (struct move){region->address, region->bytes, kinds[advice],
                                   .to_gpu = advice != POLICY_PREFERRED_CPU});
    for (uint32_t at = 0; at < region->block_count; at++)
        region->blocks[at].hints |= HINT_ADVICE;
}

/* As a plan says. */
static void choose_all(struct booster *booster, struct region *region, int device,
                       struct moves *moves)
{
    bool elsewhere = region->device != device;
    if ((region->treatment.prefetch == PREFETCH_FIRST && region->populated) ||
        (region->surveyed_at_faults == booster->faults && !elsewhere))
        return;
    for (uint32_t at = 0; at < region->block_count; at++)
        if (!region->populated || elsewhere || block_bytes_on_host(booster, region, at) != 0) {
            region->blocks[at].place = PLACE_HOST;
            send_block(booster, region, at, moves);
        }
    region->populated = true;
    region->surveyed_at_faults = booster->faults;
}

/* In the first two rounds, the fourth, the eighth and then every sixteenth. */
static bool is_sample_due(uint32_t round)
{
    return (round & (round - 1)) == 0 || round % SAMPLE_EVERY == 0;
}

static bool spare(struct booster *booster, struct region *region, uint32_t at)
{
    region->blocks[at].arrival = ARRIVAL_OLD;
    if (!short_list_add(&booster->awaiting, region))
        return false;
    region->blocks[at].place = PLACE_SPARED;
    blocks_include(&region->spared, at);
    return true;
}

static void choose_from_host(struct booster *booster, const struct visit *visit,
                             struct moves *moves)
{
    struct region *region = visit->region;
    /* What lies below the pointer is still news. */
    region->arrivals.end = visit->is_surveyed
                               ? SMALLER(region->arrivals.end, block_of(region, visit->pointer))
                               : region->arrivals.end;
    if (region->arrivals.from >= region->arrivals.end)
        region->arrivals = (struct blocks){0};
    /* With no argument to go by, nothing is taken on trust. */
    bool is_hidden = visit->how == REACHED_BEFORE;
    uint8_t caution = (uint8_t)LARGER(region->caution, is_hidden);
    uint32_t sample = UINT32_MAX;
    /* But for the first, a sample is not worth spoiling a round that a trial is timing. */
    if (visit->returned > 0 && (region->sharing == SHARING_UNTRIED || region->rounds == 0) &&
        is_sample_due(++region->rounds) && !region->sample)
        sample = (uint32_t)((region->rounds * UINT64_C(2654435761) >> 8) % visit->returned);
    for (uint32_t at = visit->blocks.from; at < visit->blocks.end; at++) {
        const struct block *block = &region->blocks[at];
        if (block->place != PLACE_HOST || block->arrival == ARRIVAL_OLD || is_left_alone(block))
            continue;
        bool is_unproven = (block->was_on_gpu || is_hidden) && block->streak < caution;
        if (visit->is_trifle && !is_unproven)
            region->blocks[at].arrival = ARRIVAL_OLD;
        else if (is_unproven)
            spare(booster, region, at);
        else if (block->was_on_gpu && sample-- == 0 && spare(booster, region, at))
            region->sample = at + 1;
        else
            send_block(booster, region, at, moves);
    }
}

/* A kernel's first write to untouched memory faults too, and a prefetch there copies nothing. */
static void choose_untouched(struct booster *booster, const struct visit *visit,
                             struct moves *moves)
{
    struct region *region = visit->region;
    if (region->populated || region->is_piece || region->bytes < UVM_BLOCK ||
        visit->how == REACHED_BEFORE || visit->pointer - region->address >= UVM_BLOCK ||
        visit->threads < region->bytes / FILLED_BY_A_THREAD)
        return;
    region->populated = true;
    for (uint32_t at = 0; at < region->block_count; at++) {
        const struct block *block = &region->blocks[at];
        if (!block->was_on_gpu && block->place == PLACE_AWAY && !is_left_alone(block))
            send_block(booster, region, at, moves);
    }
}

void prefetch_choose(struct booster *booster, const struct visit *visit, int device,
                     struct moves *moves)
{
    struct region *region = visit->region;
    if (!prefetch_is_allowed(booster, region))
        return;
    give_advice(booster, region, moves);
    sharing_note_launch(booster, region, moves);
    if (region->treatment.prefetch == PREFETCH_AUTO) {
        if (visit->is_surveyed)
            region->reach_needed = region->reach < visit->bytes_on_host ? visit->bytes_on_host : 0;
        if (!region->reach_needed)
            choose_from_host(booster, visit, moves);
        choose_untouched(booster, visit, moves);
    } else if (region->treatment.prefetch != PREFETCH_NEVER) {
        choose_all(booster, region, device, moves);
    }
    region->device = device;
    region->cpu = CPU_UNSEEN;
    region->came_steady = region->came_changed = 0;
}

void prefetch_judge(struct booster *booster, struct region *region)
{
    bool sample_stayed = false, any_taken = false;
    for (uint32_t at = region->spared.from; at < region->spared.end; at++) {
        struct block *block = &region->blocks[at];
        if (block->place != PLACE_SPARED)
            continue;
        block->place = PLACE_HOST;
        bool taken = block_was_taken(booster, region, at);
        block->streak = taken ? (uint8_t)SMALLER(block->streak + 1, MOST_CAUTION) : 0;
        any_taken |= taken;
        sample_stayed |= !taken && region->sample == at + 1;
    }
    region->was_taken = region->spared.end > 0 ? any_taken : region->was_taken;
    region->sample = 0;
    region->spared = (struct blocks){0};
    if (!sample_stayed)
        return;
    region->caution = (uint8_t)SMALLER(LARGER(2 * region->caution, 1), MOST_CAUTION);
    for (uint32_t at = 0; at < region->block_count; at++)
        region->blocks[at].streak = 0;
}
