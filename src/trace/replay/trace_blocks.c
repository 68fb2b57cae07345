#include "trace/replay/trace_blocks.h"

#include "trace/replay/eviction.h"
#include "trace/replay/parts.h"
#include "trace/replay/trace_charge.h"
#include "trace/replay/trace_owners.h"

/* A guess: a GPU fault that was raised before its page arrived has been seen by then. */
#define LATEST_DUPLICATE (5 * MILLISECOND)
/* CUDA packs allocations up to this size into shared blocks, and maps larger ones to the page. */
#define LARGEST_PACKED UVM_BLOCK

static uint32_t known_block(const struct trace_analysis *analysis,
                            const struct traced_process *process, uint64_t address)
{
    return id_table_get(&analysis->replay.block_ids, process->index, address / UVM_BLOCK);
}

/* The CPU's first touch of system memory never reaches the driver, so take it as done. */
static uint32_t add_block(struct trace_analysis *analysis, struct traced_process *process,
                          uint64_t address, int64_t time)
{
    uint32_t position = (uint32_t)analysis->replay.blocks.count;
    if (!analysis_has_room(analysis, position - 1, BLOCK_LIMIT, "2 MiB blocks of memory"))
        return 0;
    struct traced_block *block = LIST_APPEND(analysis->replay.blocks);
    block->address = address - address % UVM_BLOCK;
    id_table_add(&analysis->replay.block_ids, process->index, address / UVM_BLOCK, position);
    const struct traced_allocation *owner =
        &analysis->allocations
             .items[allocation_of_address(analysis, process, address, time).allocation];
    if (owner->kind >= ALLOCATOR_HEAP && owner->kind <= ALLOCATOR_ANONYMOUS)
        block->model.resident[SIDE_CPU] =
            mask_of_bytes(block->address, owner->address, owner->address + owner->bytes);
    return position;
}

struct traced_block *block_at(struct trace_analysis *analysis, struct traced_process *process,
                              uint64_t address, int64_t time)
{
    uint32_t position = process->last_block;
    if (position == 0 || address - analysis->replay.blocks.items[position].address >= UVM_BLOCK)
        position = known_block(analysis, process, address);
    if (position == 0)
        position = add_block(analysis, process, address, time);
    process->last_block = position;
    return position ? &analysis->replay.blocks.items[position] : NULL;
}

void block_assume_elsewhere(struct trace_analysis *analysis, struct traced_process *process,
                            struct traced_block *block, uint32_t owner, enum side side)
{
    if (block->known_since >= process->window_opened)
        return;
    const struct traced_allocation *row = &analysis->allocations.items[owner];
    block->known_since = process->window_opened;
    if (analysis->allocations.items[row->part.parent ? row->part.parent : owner].begin >=
        process->window_opened)
        return;
    block->model.resident[side] = (struct block_mask){{0}};
    block->model.resident[OTHER_SIDE(side)] = mask_range(0, BLOCK_BITS - block->model.missing_tail);
    eviction_note_block(analysis, process, block, 0);
}

void block_correct(struct trace_analysis *analysis, struct traced_process *process,
                   struct traced_block *block, uint32_t owner, const struct event *fault)
{
    enum side side = fault->kind == EVENT_CPU_FAULT ? SIDE_CPU : SIDE_GPU;
    unsigned bit = bit_of(fault->address);
    struct block_mask *here = &block->model.resident[side];
    if (side == SIDE_CPU && block->evicted) {
        block->evicted = false;
        eviction_note_block(analysis, process, block, 0);
    }
    if (!mask_has(here, bit))
        return;
    bool long_gone = side == SIDE_GPU && fault->time - block->served_at > LATEST_DUPLICATE;
    if (long_gone && process->gpu.evicts_unseen) {
        eviction_apply(analysis, process, block, *here, fault->time);
    } else if (long_gone && allocation_is_system(&analysis->allocations.items[owner])) {
        /* It was freed, and new memory was mapped in its place. */
        model_evict(&block->model, *here);
        eviction_note_block(analysis, process, block, 0);
    } else if (block->model.moved_at) {
        charge_estimate(analysis, process, &(struct culprit){.time = fault->time}, block,
                        model_correct(&block->model, bit, side, fault->time),
                        estimated_migration(OTHER_SIDE(side), 0, CAUSE_SPECULATIVE, fault->time));
    }
}

void block_note_thrashing(struct trace_analysis *analysis, struct traced_block *block,
                          struct block_mask pages, int64_t time)
{
    if (!block->model.moved_at && analysis->replay.timed_blocks++ < TIMED_BLOCK_LIMIT)
        model_keep_times(&block->model, arena_alloc(&analysis->texts, BLOCK_BITS, sizeof(uint32_t)),
                         time);
    model_note_thrashing(&block->model, pages, time);
}

bool blocks_fault_joins(const struct trace_analysis *analysis, const struct traced_process *process,
                        const struct event *fault)
{
    return process->unserved.block && process->unserved.faults.side == SIDE_GPU &&
           fault->kind == EVENT_GPU_FAULT && fault->batch == process->unserved.batch &&
           fault->address - analysis->replay.blocks.items[process->unserved.block].address <
               UVM_BLOCK;
}

void blocks_add_fault(struct traced_process *process, const struct traced_block *block,
                      const struct event *fault, const struct culprit *culprit)
{
    struct fault_set *faults = &process->unserved.faults;
    enum side side = fault->kind == EVENT_CPU_FAULT ? SIDE_CPU : SIDE_GPU;
    bool writes = fault->access == ACCESS_WRITE || fault->access == ACCESS_ATOMIC;
    unsigned bits = process->page_size / (unsigned)BIT_BYTES;
    unsigned first = bit_of(fault->address) & ~(bits - 1);
    if (mask_has(&block->model.resident[side], first) &&
        !(writes && mask_has(&block->model.resident[OTHER_SIDE(side)], first)))
        return;
    if (!process->unserved.block) {
        *faults = (struct fault_set){.side = side, .time = fault->time};
        process->unserved.block = process->last_block;
        process->unserved.batch = fault->batch;
        process->unserved.gpu = fault->to;
        process->unserved.culprit = *culprit;
    }
    for (unsigned bit = first; bit < first + bits; bit++) {
        mask_set(&faults->faulted, bit);
        if (writes)
            mask_set(&faults->written, bit);
    }
}

void blocks_serve_faults(struct trace_analysis *analysis, struct traced_process *process)
{
    if (!process->unserved.block)
        return;
    const struct fault_set *faults = &process->unserved.faults;
    struct traced_block *block = &analysis->replay.blocks.items[process->unserved.block];
    process->unserved.block = 0;
    struct block_mask touched =
        mask_or(block->model.resident[SIDE_CPU], block->model.resident[SIDE_GPU]);
    struct block_mask copied = model_serve_faults(&block->model, faults);
    struct block_mask populated = mask_without(block->model.resident[faults->side], touched);
    eviction_note_block(analysis, process, block, faults->side == SIDE_GPU ? faults->time : 0);
    if (mask_is_empty(mask_or(copied, populated)))
        return;
    if (faults->side == SIDE_CPU)
        process->last_brought = mask_bytes(mask_or(copied, populated));
    uint64_t address = block->address + mask_find(&faults->faulted, 0, true) * BIT_BYTES;
    uint32_t id = owner_of(analysis, process, address, faults->time).allocation;
    struct access_pattern *pattern = &analysis->allocations.items[id].pattern;
    pattern_add_service(pattern, block, faults->side, copied, populated);
    if (block->evicted)
        add_bounded(&pattern->returned_bytes, mask_bytes(copied));
    const struct culprit *culprit = &process->unserved.culprit;
    struct event migration =
        estimated_migration(faults->side, process->unserved.gpu, CAUSE_FAULT, faults->time);
    charge_estimate(analysis, process, culprit, block, mask_and(copied, faults->faulted),
                    migration);
    migration.cause = CAUSE_SPECULATIVE;
    charge_estimate(analysis, process, culprit, block, mask_without(copied, faults->faulted),
                    migration);
}

/* Where a walk over the bytes ends: early, once the limits are reached. */
static uint64_t end_of_walk(struct trace_analysis *analysis, uint64_t address, uint64_t bytes)
{
    bool may_go_far = analysis_has_room(analysis, analysis->replay.block_visits, VISIT_LIMIT,
                                        "2 MiB blocks in calls and frees");
    bytes = SMALLER(bytes, may_go_far ? (BLOCK_LIMIT + 1) * UVM_BLOCK : UVM_BLOCK);
    analysis->replay.block_visits += bytes / UVM_BLOCK;
    return address + bytes;
}

/* Small allocations share a block, whose pages stay where they are until the last one goes. */
static void forget_blocks(struct trace_analysis *analysis, struct traced_process *process,
                          const struct traced_allocation *allocation)
{
    uint64_t from = allocation->address, to = end_of_walk(analysis, from, allocation->bytes);
    for (uint64_t address = from - from % UVM_BLOCK; address < to; address += UVM_BLOCK) {
        uint32_t position = known_block(analysis, process, address);
        struct traced_block *block = &analysis->replay.blocks.items[position];
        if (position == 0)
            continue;
        if (owners_within(analysis, process, address, address + UVM_BLOCK) == 0) {
            block->model = (struct block_model){0};
            block->evicted = false;
            eviction_note_block(analysis, process, block, 0);
            *block = (struct traced_block){.address = address};
        }
        struct block_mask pages = mask_of_bytes(address, from, to);
        struct block_mask *masks[] = {&block->pulled[SIDE_CPU],
                                      &block->pulled[SIDE_GPU],
                                      &block->moved_to[SIDE_CPU],
                                      &block->moved_to[SIDE_GPU],
                                      &block->hot,
                                      &block->gpu_faulted};
        for (size_t i = 0; i < LENGTH_OF(masks); i++)
            *masks[i] = mask_without(*masks[i], pages);
    }
}

/* Returns whether the call changed where anything lives. */
static bool apply_call(struct trace_analysis *analysis, struct traced_process *process,
                       const struct memory_change *change, struct traced_block *block,
                       struct block_mask pages)
{
    const struct trace_call *call = &change->call;
    enum side to = call->to_gpu ? SIDE_GPU : SIDE_CPU;
    if (call->kind == CALL_SET_READ_MOSTLY)
        block->model.read_mostly = mask_or(block->model.read_mostly, pages);
    if (call->kind == CALL_UNSET_READ_MOSTLY)
        block->model.read_mostly = mask_without(block->model.read_mostly, pages);
    if (call->kind == CALL_ATTACH)
        block->model.attached = mask_or(block->model.attached, pages);
    if (call->kind == CALL_ATTACH_GLOBAL)
        block->model.attached = mask_without(block->model.attached, pages);
    /* Discarded pages are not copied again (uvm_va_block_discard), as if they were untouched. */
    if (call->kind == CALL_DISCARD || call->kind == CALL_DISCARD_AND_PREFETCH)
        for (int side = 0; side < SIDES; side++)
            block->model.resident[side] = mask_without(block->model.resident[side], pages);
    if (!call_prefetches(call)) {
        eviction_note_block(analysis, process, block, 0);
        return false;
    }
    bool needed = !mask_is_empty(mask_without(pages, block->model.resident[to]));
    struct block_mask copied = model_prefetch(&block->model, pages, to);
    block->evicted &= to == SIDE_GPU;
    eviction_note_block(analysis, process, block, to == SIDE_GPU ? change->time : 0);
    charge_estimate(analysis, process, &(struct culprit){call->begin, .thread = call->thread},
                    block, copied, estimated_migration(to, 0, CAUSE_USER, change->time));
    if (block->evicted && !mask_is_empty(copied)) {
        uint32_t id =
            owner_of(analysis, process, LARGER(block->address, call->address), change->time)
                .allocation;
        struct access_pattern *pattern = &analysis->allocations.items[id].pattern;
        double share = (double)mask_bytes(copied) / (double)LARGER(call->bytes, UVM_BLOCK);
        add_bounded(&pattern->returned_bytes, mask_bytes(copied));
        add_bounded(&pattern->evictions.time, (int64_t)(share * (double)(call->end - call->begin)));
    }
    return needed;
}

/* A copy first waits for the kernels before it. */
static void take_slow_copy(struct trace_analysis *analysis, const struct traced_process *process,
                           struct access_pattern *pattern, const struct trace_call *call)
{
    int64_t time =
        span_index_time_after(&analysis->kernels, process->index, call->begin, call->end);
    if (pattern->slow_copies.count == 0)
        pattern->copy_site = analysis_site(analysis, process, call->site);
    episode_add(&pattern->slow_copies, call->end - time, call->address, time);
    pattern->slow_copies.highest =
        LARGER(pattern->slow_copies.highest, call->address + call->bytes - 1);
    add_bounded(&pattern->slowly_copied_bytes, (int64_t)call->bytes);
}

static void take_call(struct trace_analysis *analysis, struct traced_process *process,
                      const struct memory_change *change)
{
    const struct trace_call *call = &change->call;
    uint32_t id = owner_of(analysis, process, call->address, call->begin).allocation;
    struct access_pattern *pattern = &analysis->allocations.items[id].pattern;
    uint64_t bytes = call->bytes ? call->bytes : analysis->allocations.items[id].bytes;
    if (call->kind == CALL_LAUNCH_AFTER_ATTACH)
        process->sampled_until = LARGER(process->sampled_until, call->end);
    if (call->kind == CALL_SLOW_COPY && call->bytes > 0)
        take_slow_copy(analysis, process, pattern, call);
    if (call->kind == CALL_LAUNCH_AFTER_ATTACH || call->kind == CALL_SLOW_COPY || bytes == 0)
        return;
    /* On system memory these do nothing (uvm_hmm_set_read_duplication, uvm_api_discard). */
    if (allocation_is_system(&analysis->allocations.items[id]) &&
        (call->kind == CALL_SET_READ_MOSTLY || call->kind == CALL_DISCARD))
        return;
    uint64_t from = call->address - call->address % process->page_size;
    uint64_t to = ROUND_UP(end_of_walk(analysis, call->address, bytes), process->page_size);
    bool needed = false;
    for (uint64_t address = from; address < to; address += UVM_BLOCK - address % UVM_BLOCK) {
        struct traced_block *block = block_at(analysis, process, address, change->time);
        if (!block)
            return;
        if (call_prefetches(call))
            block_assume_elsewhere(analysis, process, block, id,
                                   call->to_gpu ? SIDE_GPU : SIDE_CPU);
        needed |=
            apply_call(analysis, process, change, block, mask_of_bytes(block->address, from, to));
    }
    pattern->is_advised |= !call->injected && !call_prefetches(call);
    if (call->kind != CALL_PREFETCH || call->injected)
        return;
    pattern->prefetches++;
    if (needed)
        return;
    episode_add(&pattern->idle_prefetches, call->begin, from, call->end - call->begin);
    pattern->idle_prefetches.highest = LARGER(pattern->idle_prefetches.highest, to - 1);
}

void blocks_take_sample(struct trace_analysis *analysis, struct traced_process *process,
                        const struct event *migration)
{
    if (migration->cause != CAUSE_USER || migration->time > process->sampled_until)
        return;
    blocks_serve_faults(analysis, process);
    struct traced_block *block = block_at(analysis, process, migration->address, migration->time);
    if (!block)
        return;
    enum side to = migration->to == PROCESSOR_CPU ? SIDE_CPU : SIDE_GPU;
    struct block_mask pages =
        mask_of_bytes(block->address, migration->address, migration->address + migration->bytes);
    charge_estimate(analysis, process, &(struct culprit){.time = migration->time}, block,
                    model_prefetch(&block->model, pages, to),
                    estimated_migration(to, migration->to, CAUSE_USER, migration->time));
    eviction_note_block(analysis, process, block, to == SIDE_GPU ? migration->time : 0);
}

static void trim_last_block(struct trace_analysis *analysis, struct traced_process *process,
                            const struct traced_allocation *allocation)
{
    uint64_t end = ROUND_UP(allocation->address + allocation->bytes, process->page_size);
    if (allocation->kind != ALLOCATOR_MANAGED || allocation->bytes <= LARGEST_PACKED ||
        end % UVM_BLOCK == 0)
        return;
    struct traced_block *block = block_at(analysis, process, end, allocation->begin);
    if (block)
        block->model.missing_tail = BLOCK_BITS - bit_of(end);
}

static void take_parts(struct trace_analysis *analysis, struct traced_process *process,
                       int64_t time)
{
    if (process->next_part == process->part_changes.count ||
        process->part_changes.items[process->next_part].time > time)
        return;
    blocks_serve_faults(analysis, process);
    parts_take_changes(analysis, process, time);
}

void blocks_take_changes(struct trace_analysis *analysis, struct traced_process *process,
                         int64_t time)
{
    for (; process->next_change < analysis->changes.count; process->next_change++) {
        const struct memory_change *change = &analysis->changes.items[process->next_change];
        if (change->process != process->index || change->time > time)
            break;
        if (change->kind == CHANGE_READING && !process->gpu.evicts_unseen)
            continue;
        take_parts(analysis, process, change->time);
        const struct traced_allocation *allocation =
            &analysis->allocations.items[change->allocation];
        blocks_serve_faults(analysis, process);
        if (change->kind == CHANGE_CALL) {
            take_call(analysis, process, change);
        } else if (change->kind == CHANGE_READING) {
            eviction_catch_up(analysis, process, change->reading.to_cpu, change->time);
        } else if (change->kind == CHANGE_WINDOW) {
            process->window_opened = change->time;
        } else if (change->kind == CHANGE_ALLOCATE) {
            owners_add(analysis, process, change->allocation);
            trim_last_block(analysis, process, allocation);
        } else {
            owners_remove(analysis, process, change->allocation);
            forget_blocks(analysis, process, allocation);
        }
    }
    take_parts(analysis, process, time);
}
