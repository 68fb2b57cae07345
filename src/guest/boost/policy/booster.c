/* Hands each event to the parts of the policy that it concerns. */
#include <stdlib.h>

#include "guest/boost/policy/parts.h"

#define MOST_VISITS (MOST_USES + SHORT_LIST)
/* Of those in which nothing was found the last time. A look at one takes some 20 microseconds. */
#define COLD_REGIONS_LOOKED_AT 3

bool booster_begin(struct booster *booster, int64_t now)
{
    booster->now = booster->began = now;
    booster->first_of_rule = calloc(booster->control->rule_count + 1, sizeof(struct region *));
    return booster->first_of_rule;
}

void booster_end(struct booster *booster)
{
    booster_remove(booster, 0, UINT64_MAX);
    free(booster->regions);
    free(booster->first_of_rule);
}

void booster_remove(struct booster *booster, uint64_t address, uint64_t bytes)
{
    for (struct region *region; (region = region_within(booster, address, bytes)); free(region)) {
        read_ahead_end_round(booster, region);
        region_unlist(booster, region);
        booster->gpu.on_the_way -= SMALLER(booster->gpu.on_the_way, region->bytes);
    }
}

void booster_add(struct booster *booster, const struct trace_allocation *allocation, int64_t now)
{
    booster->now = now;
    account(booster, ACCOUNT_ALLOCATIONS, 1);
    account(booster, ACCOUNT_ALLOCATED_BYTES, allocation->bytes);
    booster_remove(booster, allocation->address, allocation->bytes);
    struct region *region = region_new(booster, allocation->address, allocation->bytes);
    if (region)
        region_apply_rule(booster, region, allocation);
    if (region && allocation->allocator == ALLOCATOR_MANAGED) /* a pool keeps its pages */
        fresh_note_allocation(booster, region);
    if (region && region_list(booster, region))
        attention_note_allocation(booster, region);
    else
        free(region);
}

static void note_hint(struct booster *booster, struct region *region, uint64_t from, uint64_t end,
                      enum hint hint, struct moves *moves)
{
    if (region->sharing != SHARING_UNTRIED)
        sharing_take_back(booster, region, moves);
    read_ahead_end_round(booster, region);
    for (uint32_t at = block_of(region, from); at <= block_of(region, end - 1); at++)
        region->blocks[at].hints |= (uint8_t)hint;
    account(booster, ACCOUNT_HINTED_ALLOCATIONS, !region->hinted);
    region->hinted = true;
    region->surveyed_at_faults = -1;
}

void booster_note_hint(struct booster *booster, uint64_t address, uint64_t bytes, enum hint hint,
                       struct moves *moves)
{
    struct region *region = region_at(booster, address);
    uint64_t end = bytes > 0 || !region ? address + bytes : region->address + region->bytes;
    for (uint64_t from = address; from < end && (region = region_within(booster, from, end - from));
         from = region->address + region->bytes)
        note_hint(booster, region, LARGER(from, region->address),
                  SMALLER(end, region->address + region->bytes), hint, moves);
}

void booster_pause(struct booster *booster, bool paused)
{
    booster->pauses = paused ? booster->pauses + 1 : booster->pauses - (booster->pauses > 0);
    for (size_t i = 0; paused && i < booster->region_count; i++)
        read_ahead_end_round(booster, booster->regions[i]);
}

static bool unshare(struct booster *booster, struct region *region, void *moves)
{
    sharing_take_back(booster, region, moves);
    return false;
}

void booster_retire(struct booster *booster, struct moves *moves)
{
    booster_pause(booster, true);
    short_list_visit(booster, &booster->shared, unshare, moves);
}

struct visits {
    const struct launch *launch;
    size_t count;
    struct visit items[MOST_VISITS];
};

static struct visit *visit_of(struct visits *visits, const struct region *region)
{
    for (size_t i = 0; i < visits->count; i++)
        if (visits->items[i].region == region)
            return &visits->items[i];
    return NULL;
}

/* A region that is given twice is visited once, from the lower pointer. */
static void add_visit(struct visits *visits, struct visit visit)
{
    struct visit *known = visit_of(visits, visit.region);
    if (!known && visits->count < MOST_VISITS)
        visits->items[visits->count++] = visit;
    else if (known && (visit.pointer < known->pointer || visit.how == REACHED_BY_PLAN))
        *known = visit;
}

static const struct control_link *first_link_of(struct control *control, uint64_t kernel)
{
    const struct control_link *links = control_links(control);
    size_t low = 0, high = control->link_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (links[middle].kernel < kernel)
            low = middle + 1;
        else
            high = middle;
    }
    return &links[low];
}

static void find_linked(const struct booster *booster, uint64_t kernel, struct visits *visits)
{
    struct control *control = booster->control;
    const struct control_link *end = control_links(control) + control->link_count;
    for (const struct control_link *link = first_link_of(control, kernel);
         link < end && link->kernel == kernel; link++)
        for (struct region *region =
                 link->rule < control->rule_count ? booster->first_of_rule[link->rule] : NULL;
             region && visits->count < MOST_VISITS; region = region->next_of_rule)
            add_visit(visits, (struct visit){region, region->address, visits->launch->threads,
                                             .how = REACHED_BY_PLAN});
}

static bool find_hidden(struct booster *booster, struct region *region, void *context)
{
    struct visits *visits = context;
    if (!visit_of(visits, region) && hidden_note_launch(booster, region, visits->launch))
        add_visit(visits, (struct visit){region, region->address, .how = REACHED_BEFORE});
    return region->taker || region->waits_to_watch > 0;
}

static void find_given(const struct booster *booster, struct visits *visits)
{
    const struct uses *uses = &visits->launch->uses;
    for (size_t i = 0; i < uses->pointer_count; i++) {
        struct region *region = region_at(booster, uses->pointers[i].pointer);
        if (region)
            add_visit(visits,
                      (struct visit){region, uses->pointers[i].pointer, uses->pointers[i].threads,
                                     .how = REACHED_BY_ARGUMENT});
    }
    for (size_t i = 0; i < uses->kernel_count; i++)
        find_linked(booster, uses->kernels[i], visits);
}

static bool is_cold(const struct visit *visit)
{
    return visit->how == REACHED_BY_ARGUMENT && visit->region->is_cold &&
           !visit->region->hot.granule;
}

/*
 * A kernel may be given a struct of dozens of arrays that never leave the GPU. Those take turns to
 * be looked at, since the sweep shows when the CPU goes through one.
 */
static void pass_over_cold(const struct booster *booster, struct visits *visits)
{
    uint64_t count = 0, turn = booster->launches;
    for (size_t i = 0; i < visits->count; i++)
        count += is_cold(&visits->items[i]);
    for (size_t i = 0; count > 0 && i < visits->count; i++)
        visits->items[i].is_passed_over =
            is_cold(&visits->items[i]) && turn++ % DIVIDE_UP(count, COLD_REGIONS_LOOKED_AT) != 0;
}

/* Returns whether the launch was worth hooking. */
static bool prepare_launch(struct booster *booster, struct visits *visits, struct moves *moves)
{
    const struct launch *launch = visits->launch;
    bool wants_launches = false;
    booster->launches++;
    short_list_visit(booster, &booster->hidden, find_hidden, visits);
    pass_over_cold(booster, visits);
    for (size_t i = 0; i < visits->count; i++) {
        read_ahead_note_launch(booster, visits->items[i].region);
        prefetch_survey(booster, &visits->items[i]);
    }
    hidden_weigh(visits->items, visits->count);
    /* Advice goes before the prefetches, so that those copy and do not move. */
    trial_note_launch(booster, launch, visits->items, visits->count, moves);
    for (size_t i = 0; i < visits->count; i++) {
        wants_launches |= hot_page_choose(booster, &visits->items[i], moves);
        prefetch_choose(booster, &visits->items[i], launch->device, moves);
    }
    return wants_launches || moves->count > 0 || trial_is_running(booster);
}

/* Returns the same. A fresh region asks for attention itself, so it is no reason to keep it up. */
static bool serve_launch(struct booster *booster, struct visits *visits, struct moves *moves)
{
    int device = visits->launch->device;
    booster->several_devices |= booster->launches > 0 && booster->only_device != device;
    booster->only_device = device;
    bool was_useful = booster->attention != ATTEND_GLANCE && prepare_launch(booster, visits, moves);
    for (size_t i = 0; i < visits->count; i++)
        fresh_choose(booster, &visits->items[i], moves);
    return was_useful;
}

void booster_launch(struct booster *booster, const struct launch *launch, struct moment moment,
                    struct moves *moves)
{
    struct visits visits; /* too large to zero for each launch */
    visits.launch = launch;
    visits.count = 0;
    booster->now = moment.now;
    booster->faults = moment.faults;
    if (booster->pauses > 0)
        return;
    find_given(booster, &visits);
    if (launch->is_captured && visits.count > 0) /* the graph's launch gets it instead */
        moves_add(moves, (struct move){visits.items->region->address, visits.items->region->bytes,
                                       CALL_PREFETCH, true, .outcome = CALL_CAPTURING});
    attention_note_launch(booster, !launch->is_captured && serve_launch(booster, &visits, moves));
}

void booster_note_outcome(struct booster *booster, const struct move *move)
{
    static const enum account_item held_back[CALL_OUTCOME_END] = {
        [CALL_FAILED] = ACCOUNT_FAILED_CALLS,
        [CALL_OVER_BUDGET] = ACCOUNT_OVER_BUDGET,
        [CALL_CAPTURING] = ACCOUNT_CAPTURED};
    enum account_item item = move->outcome != CALL_DONE       ? held_back[move->outcome]
                             : move->kind != CALL_PREFETCH    ? ACCOUNT_ADVICE_CALLS
                             : move->purpose == MOVE_HOT_PAGE ? ACCOUNT_HOT_PAGE_MOVES
                                                              : ACCOUNT_PREFETCHES;
    account(booster, item, 1);
    if (item == ACCOUNT_PREFETCHES) {
        account(booster, ACCOUNT_PREFETCHED_BYTES, move->bytes);
        account(booster, ACCOUNT_UNTOUCHED_BYTES,
                move->purpose == MOVE_UNTOUCHED ? move->bytes : 0);
    }
    if (move->kind == CALL_SET_READ_MOSTLY && move->outcome == CALL_DONE)
        sharing_note_advice(booster, move->address, move->bytes);
    struct region *region = move->outcome == CALL_FAILED ? region_at(booster, move->address) : NULL;
    if (region)
        region->refused = true;
}

static bool finish_waiting(struct booster *booster, struct region *region, void *unused)
{
    (void)unused;
    hidden_note_wait(booster, region);
    prefetch_judge(booster, region);
    read_ahead_note_wait(booster, region);
    return false;
}

void booster_wait(struct booster *booster, int64_t now)
{
    booster->now = now;
    booster->waits++;
    booster->gpu.on_the_way = 0;
    if (booster->pauses == 0)
        short_list_visit(booster, &booster->awaiting, finish_waiting, NULL);
    attention_note_wait(booster);
}
