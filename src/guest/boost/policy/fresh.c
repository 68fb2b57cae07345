/*
 * Temporaries of less than a block. CUDA packs small allocations into blocks, and gives a block up
 * as soon as it is empty. So a temporary that does not fit beside the others gets a new block each
 * time, and its first kernel faults each time. One in the space of a freed allocation finds that
 * one's pages, and needs nothing. The first kind is called fresh here.
 */
#include "guest/boost/policy/parts.h"

void fresh_note_allocation(struct booster *booster, struct region *region)
{
    uint64_t block = region->address / UVM_BLOCK, end = region->address + region->bytes;
    if (region->bytes >= UVM_BLOCK || region->block_count > 1)
        return;
    if (!region_within(booster, block * UVM_BLOCK, UVM_BLOCK))
        booster->newest = (struct newest_block){block, region->address};
    if (block != booster->newest.block || end <= booster->newest.used_to)
        return;
    region->is_fresh = region->treatment.prefetch == PREFETCH_AUTO &&
                       end - LARGER(region->address, booster->newest.used_to) >= LEAST_BULK;
    booster->newest.used_to = end;
}

/* It needs no sign that the kernel fills it: one fault would take a whole block of the GPU too. */
void fresh_choose(struct booster *booster, const struct visit *visit, struct moves *moves)
{
    struct region *region = visit->region;
    if (!region->is_fresh || visit->how != REACHED_BY_ARGUMENT)
        return;
    region->is_fresh = false;
    booster->glance.regions -= booster->glance.regions > 0;
    if (region->hinted || region->blocks->was_on_gpu || !prefetch_is_allowed(booster, region) ||
        block_bytes_on_host(booster, region, 0) != 0)
        return;
    struct move move = move_of_block(region, 0, CALL_PREFETCH);
    move.purpose = MOVE_UNTOUCHED;
    region->blocks->was_on_gpu = moves_add(moves, move);
}
