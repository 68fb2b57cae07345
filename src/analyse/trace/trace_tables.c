/* The summary's tables: allocators, allocations, kernels, ranges and CPU fault sites. */
#include <inttypes.h>
#include <stdlib.h>

#include "analyse/result/ranking.h"
#include "analyse/short_name.h"
#include "analyse/trace/trace_analysis.h"

#define LISTED_ALLOCATIONS 10000

static bool has_detail(const struct trace_analysis *analysis)
{
    return analysis->level > LEVEL_COUNTS && analysis->level < LEVEL_END;
}

/* Rounded down, so that the rows never come to more than the totals. */
static struct traffic scaled(const struct trace_analysis *analysis, struct traffic traffic)
{
    for (int side = 0; side < SIDES; side++)
        if (analysis->scale[side] < 1)
            traffic.bytes_to[side] =
                (int64_t)((double)traffic.bytes_to[side] * analysis->scale[side]);
    return traffic;
}

static json_t *with_counts(json_t *row, struct traffic traffic)
{
    put(row, "h2d_bytes", json_count(traffic.bytes_to[SIDE_GPU]));
    put(row, "d2h_bytes", json_count(traffic.bytes_to[SIDE_CPU]));
    put(row, "cpu_faults", json_count(traffic.faults[SIDE_CPU]));
    put(row, "gpu_fault_instances", json_count(traffic.faults[SIDE_GPU]));
    put(row, "fault_time_ns", json_count(traffic.fault_time));
    return row;
}

static json_t *with_traffic(const struct trace_analysis *analysis, json_t *row,
                            struct traffic traffic)
{
    if (!has_detail(analysis))
        traffic = (struct traffic){{-1, -1}, {-1, -1}, -1};
    if (!analysis->saw_gpu_faults)
        traffic.faults[SIDE_GPU] = COUNT_UNKNOWN;
    return with_counts(row, traffic);
}

static int64_t weight_of(const struct traffic *traffic)
{
    return traffic->bytes_to[SIDE_CPU] + traffic->bytes_to[SIDE_GPU] + traffic->faults[SIDE_CPU] +
           traffic->faults[SIDE_GPU];
}

static json_t *allocators_json(const struct trace_analysis *analysis)
{
    json_t *list = json_array();
    for (int kind = 0; kind < ALLOCATOR_END; kind++) {
        int64_t peak = 0;
        for (size_t i = 0; i < analysis->processes.count; i++)
            add_bounded(&peak, analysis->processes.items[i].peak[kind]);
        if (analysis->allocators[kind].count > 0)
            append(list, json_pack("{s:s, s:I, s:I, s:I}", "name", trace_allocator_names[kind],
                                   "count", (json_int_t)analysis->allocators[kind].count, "bytes",
                                   (json_int_t)analysis->allocators[kind].bytes, "peak_bytes",
                                   (json_int_t)peak));
    }
    return list;
}

static json_t *allocation_json(const struct trace_analysis *analysis, uint32_t id)
{
    const struct traced_allocation *allocation = &analysis->allocations.items[id];
    const struct traced_site *site = &analysis->sites.items[allocation->site];
    json_t *row = json_object(), *stack = json_array();
    char *name = analysis_allocation_name(analysis, id);
    for (size_t i = 0; i < site->depth && site->frames[i]; i++)
        append(stack, json_text(site->frames[i]));
    put(row, "id", json_integer(id));
    put(row, "name", json_text(name));
    put(row, "process", json_integer(analysis->processes.items[allocation->process].number));
    put(row, "kind", json_text(trace_allocator_names[allocation->kind]));
    put(row, "ordinal", allocation->ordinal ? json_integer(allocation->ordinal) : json_null());
    put(row, "address", json_textf("0x%" PRIx64, allocation->address));
    put(row, "bytes", json_integer((json_int_t)allocation->bytes));
    put(row, "site", json_text(analysis_allocation_site(analysis, id)));
    put(row, "stack", stack);
    put(row, "begin_ns", json_integer(bounded(allocation->begin - analysis->origin)));
    put(row, "end_ns",
        json_count(allocation->end == INT64_MAX ? -1
                                                : bounded(allocation->end - analysis->origin)));
    free(name);
    return with_traffic(analysis, row, scaled(analysis, allocation->traffic));
}

static int64_t remainder_of(const struct trace_analysis *analysis, enum count_id id, int64_t part)
{
    int64_t total = analysis->totals.counts.of[id];
    return total < 0 ? COUNT_UNKNOWN : LARGER(total - part, 0);
}

static json_t *unattributed_json(const struct trace_analysis *analysis, struct traffic attributed)
{
    if (!has_detail(analysis))
        attributed = (struct traffic){0};
    struct traffic rest = {
        .bytes_to = {remainder_of(analysis, COUNT_D2H_BYTES, attributed.bytes_to[SIDE_CPU]),
                     remainder_of(analysis, COUNT_H2D_BYTES, attributed.bytes_to[SIDE_GPU])},
        .faults = {remainder_of(analysis, COUNT_CPU_FAULTS, attributed.faults[SIDE_CPU]),
                   remainder_of(analysis, COUNT_GPU_FAULT_INSTANCES, attributed.faults[SIDE_GPU])},
        .fault_time = has_detail(analysis) ? analysis->allocations.items[0].traffic.fault_time : -1,
    };
    return with_counts(json_object(), rest);
}

struct site_sum {
    uint32_t busiest;
    int64_t count, bytes;
    struct traffic traffic;
};

/* `ranking` lists the allocations, busiest first. Those with no known site stand alone. */
static json_t *allocation_sites_json(const struct trace_analysis *analysis,
                                     const struct ranking *ranking)
{
    struct site_sum *sums = must_calloc(ranking->count, sizeof *sums);
    uint32_t *sum_of_site = must_calloc(analysis->sites.count, sizeof *sum_of_site), count = 0;
    for (size_t i = 0; i < ranking->count; i++) {
        uint32_t id = ranking->items[i].position;
        const struct traced_allocation *allocation = &analysis->allocations.items[id];
        if (allocation->site == 0 || sum_of_site[allocation->site] == 0) {
            sums[count].busiest = id;
            sum_of_site[allocation->site] = ++count;
        }
        struct site_sum *sum = &sums[sum_of_site[allocation->site] - 1];
        struct traffic traffic = scaled(analysis, allocation->traffic);
        sum->count++;
        add_bounded(&sum->bytes, (int64_t)allocation->bytes);
        traffic_add(&sum->traffic, &traffic);
    }
    struct ranking sites = {0};
    for (uint32_t i = 0; i < count; i++)
        *LIST_APPEND(sites) = (struct ranked){weight_of(&sums[i].traffic), i};
    ranking_sort(&sites);
    json_t *list = json_array();
    for (size_t i = 0; i < SMALLER(sites.count, LISTED_ALLOCATIONS); i++) {
        const struct site_sum *sum = &sums[sites.items[i].position];
        json_t *row = json_pack("{s:o, s:I, s:I, s:I}", "site",
                                json_text(analysis_allocation_site(analysis, sum->busiest)),
                                "allocation", (json_int_t)sum->busiest, "count",
                                (json_int_t)sum->count, "bytes", (json_int_t)sum->bytes);
        append(list, with_traffic(analysis, row, sum->traffic));
    }
    free(sites.items);
    free(sum_of_site);
    free(sums);
    return list;
}

static void put_allocations(const struct trace_analysis *analysis, json_t *summary)
{
    struct ranking ranking = {0};
    for (uint32_t id = 1; id < analysis->allocations.count; id++) {
        const struct traced_allocation *allocation = &analysis->allocations.items[id];
        int64_t weight = weight_of(&allocation->traffic);
        if (weight > 0 || allocation->kind == ALLOCATOR_MANAGED)
            *LIST_APPEND(ranking) = (struct ranked){weight, id};
    }
    ranking_sort(&ranking);
    json_t *list = json_array();
    struct traffic attributed = {0}, unlisted = {0};
    for (size_t i = 0; i < ranking.count; i++) {
        uint32_t id = ranking.items[i].position;
        struct traffic traffic = scaled(analysis, analysis->allocations.items[id].traffic);
        traffic_add(&attributed, &traffic);
        if (i < LISTED_ALLOCATIONS)
            append(list, allocation_json(analysis, id));
        else
            traffic_add(&unlisted, &traffic);
    }
    json_t *others =
        json_pack("{s:I}", "count", (json_int_t)(ranking.count - json_array_size(list)));
    put(summary, "allocations", list);
    put(summary, "other_allocations", with_traffic(analysis, others, unlisted));
    put(summary, "unattributed", unattributed_json(analysis, attributed));
    put(summary, "allocation_sites", allocation_sites_json(analysis, &ranking));
    free(ranking.items);
}

/* `rows`, if given, receives each name's row at the name's position. */
static json_t *activities_json(const struct trace_analysis *analysis, bool kernels, json_t **rows)
{
    struct ranking ranking = {0};
    for (uint32_t i = 0; i < analysis->names.count; i++) {
        const struct traced_name *name = &analysis->names.items[i];
        const struct activity *activity = kernels ? &name->as_kernel : &name->as_range;
        if (activity->count > 0)
            *LIST_APPEND(ranking) = (struct ranked){activity->time, i};
    }
    ranking_sort(&ranking);
    json_t *list = json_array();
    for (size_t i = 0; i < ranking.count; i++) {
        const struct traced_name *name = &analysis->names.items[ranking.items[i].position];
        const struct activity *activity = kernels ? &name->as_kernel : &name->as_range;
        json_t *row =
            json_pack("{s:o, s:I, s:I}", "name", json_text(name->text ? name->text : "(unnamed)"),
                      kernels ? "launches" : "count", (json_int_t)activity->count, "time_ns",
                      (json_int_t)activity->time);
        append(list, with_traffic(analysis, row, scaled(analysis, activity->traffic)));
        if (rows)
            rows[ranking.items[i].position] = row;
    }
    free(ranking.items);
    return list;
}

static json_t *kernels_json(const struct trace_analysis *analysis)
{
    json_t **rows = must_calloc(analysis->names.count, sizeof(json_t *));
    json_t *list = activities_json(analysis, true, rows);
    for (size_t i = 0; i < analysis->names.count; i++) {
        if (!rows[i])
            continue;
        char *brief = short_name(analysis->names.items[i].text);
        put(rows[i], "short_name", json_text(brief));
        free(brief);
        put(rows[i], "name_id", json_textf("0x%" PRIx64, analysis->names.items[i].id));
        put(rows[i], "in_graph", json_boolean(analysis->names.items[i].in_graph));
        put(rows[i], "allocations", json_array());
    }
    for (size_t i = 0; i < analysis->uses.count; i++) {
        const struct kernel_use *use = &analysis->uses.items[i];
        append(get(rows[use->name], "allocations"),
               json_pack("{s:I, s:I}", "id", (json_int_t)use->allocation, "launches",
                         (json_int_t)use->launches));
    }
    free(rows);
    return list;
}

/* Several instructions of one source line, in whichever process, make one row. */
static json_t *cpu_fault_sites_json(const struct trace_analysis *analysis)
{
    struct traffic *sums = must_calloc(analysis->sites.count, sizeof *sums);
    struct id_table lines = {0};
    struct ranking ranking = {0};
    for (uint32_t i = 1; i < analysis->sites.count; i++) {
        const struct traced_site *site = &analysis->sites.items[i];
        uint64_t line = trace_name_id(site->frames[0] ? site->frames[0] : "");
        if (site->traffic.faults[SIDE_CPU] == 0)
            continue;
        if (id_table_get(&lines, 0, line) == 0) {
            id_table_add(&lines, 0, line, i);
            LIST_APPEND(ranking)->position = i;
        }
        traffic_add(&sums[id_table_get(&lines, 0, line)], &site->traffic);
    }
    for (size_t i = 0; i < ranking.count; i++)
        ranking.items[i].weight = sums[ranking.items[i].position].fault_time;
    ranking_sort(&ranking);
    json_t *list = json_array();
    for (size_t i = 0; i < ranking.count; i++) {
        const struct traced_site *site = &analysis->sites.items[ranking.items[i].position];
        json_t *row = json_pack(
            "{s:o, s:o, s:o, s:o, s:o}", "name",
            json_text(site->frames[0] ? site->frames[0] : "(unknown)"), "function",
            json_text(site->function), "file", json_text(site->file), "line",
            site->line ? json_integer(site->line) : json_null(), "module", json_text(site->module));
        append(list,
               with_traffic(analysis, row, scaled(analysis, sums[ranking.items[i].position])));
    }
    free(ranking.items);
    id_table_free(&lines);
    free(sums);
    return list;
}

void trace_put_tables(const struct trace_analysis *analysis, json_t *summary)
{
    put(summary, "allocators", allocators_json(analysis));
    put_allocations(analysis, summary);
    put(summary, "kernels", kernels_json(analysis));
    put(summary, "ranges", activities_json(analysis, false, NULL));
    put(summary, "cpu_fault_sites", cpu_fault_sites_json(analysis));
}
