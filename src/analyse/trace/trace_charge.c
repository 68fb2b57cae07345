#include "analyse/trace/trace_charge.h"

#include "analyse/page_map/page_map.h"
#include "analyse/trace/trace_owners.h"

/* Kernels are timed by the GPU's clock and faults by the CPU's. */
#define CLOCK_SLACK (50 * MICROSECOND)
#define DEEPEST_NESTING 32
/* The driver reports a migration within one block; a longer one is not split any further. */
#define MOST_SHARES (UVM_BLOCK / 256)

struct culprit culprit_on_gpu(struct trace_analysis *analysis, const struct traced_process *process,
                              int64_t time)
{
    const struct indexed_span *run =
        span_index_find(&analysis->kernels, process->index, time, time);
    if (!run)
        run = span_index_find(&analysis->kernels, process->index, time - CLOCK_SLACK,
                              time + CLOCK_SLACK);
    if (!run)
        return (struct culprit){.time = time};
    return (struct culprit){.time = run->launched, .thread = run->thread, .kernel = run};
}

static void charge_culprit(struct trace_analysis *analysis, const struct traced_process *process,
                           const struct culprit *culprit, const struct traffic *traffic)
{
    if (culprit->kernel)
        traffic_add(&analysis->names.items[culprit->kernel->name].as_kernel.traffic, traffic);
    if (culprit->site)
        traffic_add(&analysis->sites.items[culprit->site].traffic, traffic);
    if (analysis->ranges.spans.count == 0)
        return;
    uint32_t charged[DEEPEST_NESTING];
    const struct indexed_span *range =
        span_index_find(&analysis->ranges, process->index, culprit->time, culprit->time);
    for (size_t depth = 0; range && depth < DEEPEST_NESTING; depth++) {
        bool skip = culprit->thread && range->thread && culprit->thread != range->thread;
        charged[depth] = skip ? UINT32_MAX : range->name;
        for (size_t inner = 0; inner < depth; inner++)
            skip |= charged[inner] == range->name;
        if (!skip)
            traffic_add(&analysis->names.items[range->name].as_range.traffic, traffic);
        range = span_index_outer(&analysis->ranges, range, culprit->time);
    }
}

static void count_use(struct trace_analysis *analysis, const struct indexed_span *run,
                      uint32_t allocation, int64_t cost)
{
    uint32_t position = id_table_get(&analysis->use_ids, run->name, allocation);
    if (position == 0) {
        if (!analysis_has_room(analysis, analysis->uses.count, USE_LIMIT,
                               "pairs of kernel and allocation"))
            return;
        *LIST_APPEND(analysis->uses) =
            (struct kernel_use){.name = run->name, .allocation = allocation};
        position = (uint32_t)analysis->uses.count;
        id_table_add(&analysis->use_ids, run->name, allocation, position);
    }
    struct kernel_use *use = &analysis->uses.items[position - 1];
    if (!use->last_run || run > use->last_run) {
        use->launches++;
        use->last_run = run;
    }
    add_bounded(&use->fault_time, cost);
}

void charge_fault(struct trace_analysis *analysis, const struct traced_process *process,
                  uint32_t allocation, const struct culprit *culprit, enum side side, int64_t cost)
{
    struct traffic traffic = {.fault_time = cost};
    traffic.faults[side] = 1;
    traffic_add(&analysis->allocations.items[allocation].traffic, &traffic);
    charge_culprit(analysis, process, culprit, &traffic);
    if (culprit->kernel && allocation)
        count_use(analysis, culprit->kernel, allocation, cost);
}

void episode_add(struct episode *episode, int64_t time, uint64_t address, int64_t cost)
{
    if (episode->count++ == 0) {
        episode->begin = time;
        episode->lowest = address;
    }
    episode->begin = SMALLER(episode->begin, time);
    episode->end = LARGER(episode->end, time + cost);
    episode->lowest = SMALLER(episode->lowest, address);
    episode->highest = LARGER(episode->highest, address);
    add_bounded(&episode->time, cost);
}

void pass_event_on(struct trace_analysis *analysis, const struct traced_process *process,
                   uint32_t allocation, const struct event *event)
{
    const struct trace_observer *observer = &analysis->options->observer;
    if (analysis->page_map)
        page_map_add_event(analysis->page_map, analysis->allocations.items[allocation].region,
                           event);
    if (observer->observe)
        observer->observe(observer->context, process->number, allocation, event);
}

static void charge_share(struct trace_analysis *analysis, const struct traced_process *process,
                         uint32_t id, const struct culprit *culprit, const struct event *share)
{
    struct traced_allocation *allocation = &analysis->allocations.items[id];
    enum side to = share->to == PROCESSOR_CPU ? SIDE_CPU : SIDE_GPU;
    pass_event_on(analysis, process, id, share);
    if (share->cause == CAUSE_EVICTION) {
        episode_add(&allocation->pattern.evictions, share->time, share->address, share->duration);
        add_bounded(&allocation->pattern.evicted_bytes, (int64_t)share->bytes);
    }
    if ((share->from == PROCESSOR_CPU) == (share->to == PROCESSOR_CPU))
        return;
    struct traffic traffic = {0};
    traffic.bytes_to[to] = (int64_t)share->bytes;
    traffic_add(&allocation->traffic, &traffic);
    charge_culprit(analysis, process, culprit, &traffic);
    if (share->cause == CAUSE_FAULT || share->cause == CAUSE_SPECULATIVE)
        add_bounded(&allocation->pattern.demand_bytes[to], (int64_t)share->bytes);
}

void charge_migration(struct trace_analysis *analysis, struct traced_process *process,
                      const struct culprit *culprit, struct event migration)
{
    uint64_t end = migration.address + migration.bytes;
    bool within_reason = migration.bytes <= UVM_BLOCK;
    for (size_t shares = 1; migration.address < end; shares++) {
        struct owner owner = owner_of(analysis, process, migration.address, migration.time);
        uint64_t until = within_reason && shares < MOST_SHARES ? SMALLER(owner.until, end) : end;
        migration.bytes = until - migration.address;
        charge_share(analysis, process, owner.allocation, culprit, &migration);
        migration.address = until;
    }
}
