/* The second pass over a trace: each event goes to its allocation, kernel, ranges and site. */
#include "analyse/trace/trace_blocks.h"
#include "analyse/trace/trace_charge.h"
#include "analyse/trace/trace_owners.h"

/* A fault costs the time since the one before, unless that is too long ago to be its doing. */
#define LONGEST_FAULT (500 * MICROSECOND)
#define LONE_FAULT (50 * MICROSECOND)

static int64_t cost_of(struct traced_process *process, const struct event *fault)
{
    if (fault->kind == EVENT_GPU_FAULT_GROUP)
        return fault->duration;
    int64_t gap = fault->time - process->last_fault;
    process->last_fault = LARGER(process->last_fault, fault->time);
    return gap > LONGEST_FAULT ? LONE_FAULT : LARGER(gap, 0);
}

static bool is_write(const struct event *fault)
{
    return fault->access == ACCESS_WRITE || fault->access == ACCESS_ATOMIC;
}

static bool is_pull(const struct traced_block *block, enum side side, unsigned bit)
{
    return mask_has(&block->model.resident[OTHER_SIDE(side)], bit) &&
           !mask_has(&block->model.resident[side], bit);
}

static void study_gpu_fault(struct access_pattern *pattern, struct traced_block *block,
                            const struct event *fault)
{
    unsigned bit = bit_of(fault->address);
    if (!mask_has(&block->gpu_faulted, bit)) {
        pattern->gpu_blocks += mask_is_empty(block->gpu_faulted);
        pattern->gpu_granules += !mask_touches_granule(&block->gpu_faulted, bit);
        pattern->gpu_pages += mask_set(&block->gpu_faulted, bit);
    }
    pattern->gpu_writes += is_write(fault);
    if (is_pull(block, SIDE_GPU, bit)) {
        pattern->gpu_pulls++;
        pattern->contested += mask_has(&block->pulled[SIDE_CPU], bit);
        mask_set(&block->pulled[SIDE_GPU], bit);
    }
}

static void study_cpu_fault(struct access_pattern *pattern, struct traced_block *block,
                            const struct event *fault, int64_t cost, bool crowded)
{
    unsigned bit = bit_of(fault->address);
    if (is_pull(block, SIDE_CPU, bit)) {
        episode_add(&pattern->cpu_pulls, fault->time, fault->address, cost);
        pattern->cpu_pull_writes += is_write(fault);
        pattern->contested += mask_has(&block->pulled[SIDE_GPU], bit);
        pattern->crowded_pulls += crowded;
        pattern->pulled_pages += mask_set(&block->pulled[SIDE_CPU], bit);
    } else if (is_write(fault) && mask_has(&block->model.read_mostly, bit) &&
               !mask_has(&block->model.resident[SIDE_GPU], bit)) {
        episode_add(&pattern->early_writes, fault->time, fault->address, cost);
    }
}

static void replay_fault(struct trace_analysis *analysis, struct traced_process *process,
                         uint32_t id, const struct event *fault)
{
    struct access_pattern *pattern = &analysis->allocations.items[id].pattern;
    if (!blocks_fault_joins(analysis, process, fault))
        blocks_serve_faults(analysis, process);
    struct traced_block *block = block_at(analysis, process, fault->address, fault->time);
    int64_t cost = cost_of(process, fault);
    struct culprit culprit = {.time = fault->time};
    if (fault->kind == EVENT_CPU_FAULT) {
        uint64_t page = fault->address - fault->address % process->page_size;
        culprit.site = analysis_site(analysis, process, fault->pc);
        charge_fault(analysis, process, id, &culprit, SIDE_CPU, cost);
        if (block)
            study_cpu_fault(pattern, block, fault, cost,
                            owners_within(analysis, process, page, page + process->page_size) > 1);
    } else {
        culprit = culprit_on_gpu(analysis, process, fault->time);
        analysis->ambiguous_faults +=
            culprit.kernel && span_index_outer(&analysis->kernels, culprit.kernel, fault->time);
        charge_fault(analysis, process, id, &culprit, SIDE_GPU, cost);
        episode_add(&pattern->gpu_faults, fault->time, fault->address, cost);
        if (block)
            study_gpu_fault(pattern, block, fault);
    }
    if (block && analysis->allocations.items[id].kind != ALLOCATOR_FILE)
        blocks_add_fault(process, block, fault, &culprit);
}

static struct block_mask pages_of(const struct traced_block *block, const struct event *event)
{
    return mask_of_bytes(block->address, event->address, event->address + event->bytes);
}

static void replay_migration(struct trace_analysis *analysis, struct traced_process *process,
                             const struct event *migration)
{
    bool on_demand = migration->cause == CAUSE_FAULT || migration->cause == CAUSE_SPECULATIVE;
    struct culprit culprit = {.time = migration->time};
    if (on_demand && migration->to != PROCESSOR_CPU)
        culprit = culprit_on_gpu(analysis, process, migration->time);
    else if (on_demand)
        culprit.site = process->unserved.culprit.site;
    charge_migration(analysis, process, &culprit, *migration);
    /* CUPTI gives one address for a whole batch of faults, too little for the model to go on. */
    if (process->collector.queue || migration->to == PROCESSOR_CPU || !on_demand)
        return;
    blocks_serve_faults(analysis, process);
    struct traced_block *block = block_at(analysis, process, migration->address, migration->time);
    if (block)
        model_prefetch(&block->model, pages_of(block, migration), SIDE_GPU);
}

/* These tell how the driver chose to serve the faults that are still waiting in the model. */
static void replay_mitigation(struct trace_analysis *analysis, struct traced_process *process,
                              struct access_pattern *pattern, const struct event *event)
{
    pattern->thrashing += event->kind == EVENT_THRASHING;
    pattern->mitigations += event->kind == EVENT_THROTTLE ||
                            (event->kind == EVENT_REMOTE_MAP && event->cause == CAUSE_THRASHING);
    if (event->kind ==
        EVENT_THRASHING) /* noticed as the pages moved, so it bears on later faults */
        blocks_serve_faults(analysis, process);
    struct traced_block *block = block_at(analysis, process, event->address, event->time);
    if (!block || event->kind == EVENT_THROTTLE)
        return;
    struct block_mask pages = pages_of(block, event);
    if (event->kind == EVENT_THRASHING) {
        model_note_thrashing(&block->model, pages, event->time);
        return;
    }
    enum side home = event->to == PROCESSOR_CPU ? SIDE_CPU : SIDE_GPU;
    struct fault_set *faults = &process->unserved.faults;
    if ((event->from == PROCESSOR_CPU) == (home == SIDE_CPU))
        return;
    if (process->unserved.block == process->last_block && faults->side != home)
        faults->faulted = mask_without(faults->faulted, pages);
    model_note_remote_map(&block->model, pages, home);
}

static void replay_event(struct trace_analysis *analysis, struct traced_process *process,
                         struct event event)
{
    event.time = bounded(event.time);
    event.address = bounded_size(event.address);
    if (event.kind != EVENT_CPU_FAULT)
        event.bytes = bounded_size(event.bytes);
    analysis->latest = LARGER(analysis->latest, event.time);
    blocks_take_steps(analysis, process, event.time);
    if (event.kind == EVENT_MIGRATION) {
        if (analysis_estimates(analysis, process))
            blocks_take_sample(analysis, process, &event);
        else
            replay_migration(analysis, process, &event);
        return;
    }
    uint32_t id = event.kind == EVENT_FAULT_REPLAY
                      ? 0
                      : owner_of(analysis, process, event.address, event.time).allocation;
    struct access_pattern *pattern = &analysis->allocations.items[id].pattern;
    if (event.kind >= EVENT_CPU_FAULT && event.kind <= EVENT_GPU_FAULT_GROUP) {
        replay_fault(analysis, process, id, &event);
    } else if (event.kind >= EVENT_THRASHING && event.kind <= EVENT_REMOTE_MAP) {
        replay_mitigation(analysis, process, pattern, &event);
    } else if (event.kind == EVENT_FATAL_FAULT) {
        analysis->fatal_faults++;
    } else if (event.kind == EVENT_EVICTION) {
        episode_add(&pattern->evictions, event.time, event.address, LONE_FAULT);
        add_bounded(&pattern->evicted_bytes, (int64_t)event.bytes);
    }
    pass_event_on(analysis, process, id, &event);
}

void trace_replay(struct trace_analysis *analysis, struct trace_reader *reader)
{
    struct trace_record record;
    while (trace_read(reader, TRACE_TYPE_BIT(TRACE_EVENTS), &record)) {
        struct traced_process *process = analysis_process(analysis, record.process);
        analysis->events += (int64_t)record.as.events.count;
        for (size_t i = 0; process && i < record.as.events.count; i++)
            replay_event(analysis, process, record.as.events.items[i]);
    }
    for (size_t i = 0; i < analysis->processes.count; i++) {
        blocks_take_steps(analysis, &analysis->processes.items[i], INT64_MAX);
        blocks_serve_faults(analysis, &analysis->processes.items[i]);
    }
}
