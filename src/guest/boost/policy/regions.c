#include <stdlib.h>
#include <string.h>

#include "guest/boost/policy/parts.h"

/* Later allocations are left alone. It bounds the cost of keeping them in order. */
#define REGION_LIMIT 16384
/* The CPU fills a block in six faults, as the driver's prefetcher widens. */
#define FAULTS_FOR_A_BLOCK 6
/* A prefetch moves all of a block, so a kernel must leave no more than this share of it. */
#define LEFT_OF_A_TAKEN_BLOCK 8

/* How many regions end at or below the address. */
static size_t count_below(const struct booster *booster, uint64_t address)
{
    size_t low = 0, high = booster->region_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (booster->regions[middle]->address + booster->regions[middle]->bytes <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

struct region *region_within(const struct booster *booster, uint64_t address, uint64_t bytes)
{
    size_t at = count_below(booster, address);
    return at < booster->region_count && booster->regions[at]->address < address + bytes
               ? booster->regions[at]
               : NULL;
}

struct region *region_at(const struct booster *booster, uint64_t address)
{
    return region_within(booster, address, 1);
}

uint64_t booster_next_region(const struct booster *booster, uint64_t address)
{
    size_t at = count_below(booster, address);
    at += at < booster->region_count && booster->regions[at]->address < address;
    return at < booster->region_count ? booster->regions[at]->address : 0;
}

static struct control_rule *rule_of(const struct booster *booster, uint64_t site_key,
                                    uint32_t ordinal)
{
    struct control_rule key = {.site_key = site_key, .ordinal = ordinal};
    return bsearch(&key, control_rules(booster->control), booster->control->rule_count, sizeof key,
                   control_rule_order);
}

struct control_rule *region_rule_for(const struct booster *booster,
                                     const struct trace_allocation *allocation)
{
    struct control_rule *rule = NULL;
    if (allocation->site_key &&
        !(rule = rule_of(booster, allocation->site_key, allocation->site_ordinal)))
        rule = rule_of(booster, allocation->site_key, 0);
    if (!rule && allocation->ordinal && (rule = rule_of(booster, 0, allocation->ordinal)) &&
        rule->bytes != allocation->bytes)
        rule = NULL;
    return rule;
}

static struct region **list_of(const struct booster *booster, const struct control_rule *rule)
{
    return &booster->first_of_rule[rule - control_rules(booster->control)];
}

bool region_list(struct booster *booster, struct region *region)
{
    if (!booster->regions)
        booster->regions = calloc(REGION_LIMIT, sizeof(struct region *));
    if (!booster->regions || booster->region_count == REGION_LIMIT)
        return false;
    size_t at = count_below(booster, region->address);
    memmove(booster->regions + at + 1, booster->regions + at,
            (booster->region_count++ - at) * sizeof(struct region *));
    booster->regions[at] = region;
    booster->managed_bytes += region->bytes;
    if (region->rule) {
        region->next_of_rule = *list_of(booster, region->rule);
        *list_of(booster, region->rule) = region;
    }
    return true;
}

void region_unlist(struct booster *booster, struct region *region)
{
    size_t at = count_below(booster, region->address);
    memmove(booster->regions + at, booster->regions + at + 1,
            (--booster->region_count - at) * sizeof(struct region *));
    booster->managed_bytes -= region->bytes;
    if (!region->rule)
        return;
    struct region **link = list_of(booster, region->rule);
    while (*link != region)
        link = &(*link)->next_of_rule;
    *link = region->next_of_rule;
}

struct region *region_new(struct booster *booster, uint64_t address, uint64_t bytes)
{
    uint64_t blocks = DIVIDE_UP(address + bytes, UVM_BLOCK) - address / UVM_BLOCK;
    struct region *region = bytes > 0 && blocks <= INT32_MAX
                                ? calloc(1, sizeof *region + blocks * sizeof *region->blocks)
                                : NULL;
    if (!region)
        return NULL;
    region->address = address;
    region->bytes = bytes;
    region->block_count = (uint32_t)blocks;
    region->generation = ++booster->ahead.generations;
    region->surveyed_at_faults = region->hot.absent_at_faults = -1;
    return region;
}

void region_apply_rule(struct booster *booster, struct region *region,
                       const struct trace_allocation *allocation)
{
    region->rule = region_rule_for(booster, allocation);
    region->treatment = region->rule ? region->rule->treatment : booster->control->otherwise;
    region->site_key = allocation->site_key;
    region->site_ordinal = allocation->site_ordinal;
    if (region->rule)
        region->rule->matches++;
}

struct control_lesson *region_lesson(struct booster *booster, struct region *region)
{
    struct control *control = booster->control;
    if (region->lesson || !control->keeps_lessons || !region->site_key ||
        control->lesson_count >= MOST_LESSONS)
        return region->lesson;
    uint32_t at = control->lesson_count++; /* other processes add theirs too */
    if (at >= MOST_LESSONS)
        return NULL;
    region->lesson = &control->lessons[at];
    region->lesson->rule = (struct control_rule){
        region->site_key, region->bytes, region->site_ordinal, .treatment = region->treatment};
    return region->lesson;
}

uint32_t block_of(const struct region *region, uint64_t address)
{
    return (uint32_t)(address / UVM_BLOCK - region->address / UVM_BLOCK);
}

uint64_t block_start(const struct region *region, uint32_t block)
{
    uint64_t start = (region->address / UVM_BLOCK + block) * UVM_BLOCK;
    return SMALLER(LARGER(start, region->address), region->address + region->bytes);
}

uint64_t block_bytes(const struct region *region, uint32_t block)
{
    return block_start(region, block + 1) - block_start(region, block);
}

bool page_is_on_host(const struct booster *booster, uint64_t address)
{
    return booster->senses.bytes_on_host(booster->senses.context, address, 1) > 0;
}

static uint64_t entry_bytes(const struct region *region, uint32_t block)
{
    return SMALLER(block_bytes(region, block), ENTERED);
}

bool block_is_entered(const struct booster *booster, const struct region *region, uint32_t block)
{
    uint64_t bytes = entry_bytes(region, block);
    return booster->senses.bytes_on_host(booster->senses.context, block_start(region, block),
                                         bytes) == (int64_t)bytes;
}

int64_t block_bytes_on_host(const struct booster *booster, const struct region *region,
                            uint32_t block)
{
    return booster->senses.bytes_on_host(booster->senses.context, block_start(region, block),
                                         block_bytes(region, block));
}

uint32_t block_print(const struct booster *booster, const struct region *region, uint32_t block)
{
    return booster->senses.print(booster->senses.context, block_start(region, block),
                                 entry_bytes(region, block));
}

void block_arrive(struct booster *booster, struct region *region, uint32_t block)
{
    region->blocks[block].place = PLACE_HOST;
    region->blocks[block].arrival = ARRIVAL_NEW;
    blocks_include(&region->arrivals, block);
    region->is_cold = false;
    booster->has_seen_cpu = true;
    booster->unexplained_faults = LARGER(booster->unexplained_faults - FAULTS_FOR_A_BLOCK, 0);
    hidden_note_arrival(booster, region);
}

bool block_refresh(struct booster *booster, struct region *region, uint32_t at)
{
    struct block *block = &region->blocks[at];
    if (!block_is_entered(booster, region, at)) {
        block->was_on_gpu |= block->place != PLACE_AWAY;
        block->brought_ahead = false;
        if (block->place != PLACE_SPARED)
            block->place = PLACE_AWAY;
        return false;
    }
    bool has_left = block->place == PLACE_AWAY ||
                    (block->place == PLACE_LEAVING && region->waits_at_prefetch != booster->waits);
    if (has_left)
        block_arrive(booster, region, at);
    return has_left;
}

bool block_was_taken(const struct booster *booster, struct region *region, uint32_t at)
{
    int64_t left =
        block_is_entered(booster, region, at) ? -1 : block_bytes_on_host(booster, region, at);
    if (left < 0 || (uint64_t)left > block_bytes(region, at) / LEFT_OF_A_TAKEN_BLOCK)
        return false;
    region->blocks[at].place = PLACE_AWAY;
    region->blocks[at].was_on_gpu = true;
    return true;
}

bool short_list_add(struct short_list *list, const struct region *region)
{
    for (size_t i = 0; i < list->count; i++)
        if (list->addresses[i] == region->address)
            return true;
    if (list->count == SHORT_LIST)
        return false;
    list->addresses[list->count++] = region->address;
    return true;
}

void short_list_visit(struct booster *booster, struct short_list *list,
                      bool (*stays)(struct booster *, struct region *, void *context),
                      void *context)
{
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++) {
        struct region *region = region_at(booster, list->addresses[i]);
        if (region && region->address == list->addresses[i] && stays(booster, region, context))
            list->addresses[kept++] = region->address;
    }
    list->count = kept;
}

struct move move_of_block(const struct region *region, uint32_t block, enum trace_call_kind kind)
{
    return (struct move){block_start(region, block), block_bytes(region, block), kind,
                         .to_gpu = true, .continues = block > 0};
}

bool moves_add(struct moves *moves, struct move move)
{
    struct move *last = moves->count ? &moves->items[moves->count - 1] : NULL;
    if (last && last->kind == move.kind && last->to_gpu == move.to_gpu &&
        last->purpose == move.purpose && last->outcome == move.outcome &&
        last->address + last->bytes == move.address && move.continues)
        last->bytes += move.bytes;
    else if (moves->count < MOST_MOVES)
        moves->items[moves->count++] = move;
    else
        return false;
    return true;
}
