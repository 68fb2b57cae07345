#include "analyse/trace/trace_summary.h"

#include <inttypes.h>
#include <stdlib.h>

#include "analyse/page_map/page_map.h"
#include "analyse/trace/trace_analysis.h"
#include "base/format.h"
#include "model/memory_mode.h"

const struct document_format trace_summary_format = {"umscope-trace-summary", 1};

static const enum count_id bytes_to[SIDES] = {COUNT_D2H_BYTES, COUNT_H2D_BYTES};

static void settle_level(struct trace_analysis *analysis)
{
    analysis->level = LEVEL_END;
    analysis->saw_gpu_faults = true;
    for (size_t i = 0; i < analysis->processes.count; i++) {
        const struct traced_process *process = &analysis->processes.items[i];
        if (!process->collected)
            continue;
        analysis->level = SMALLER(analysis->level, (enum level)process->collector.level);
        analysis->estimated |= analysis_estimates(analysis, process);
        analysis->saw_gpu_faults &= process->collector.queue != 0;
    }
}

static void start_page_map(struct trace_analysis *analysis)
{
    struct page_map *map = page_map_new(analysis->level, analysis->processes.items[0].page_size,
                                        PAGE_MAP_CELLS_FOR_A_TRACE);
    for (uint32_t id = 1; id < analysis->allocations.count; id++) {
        struct traced_allocation *allocation = &analysis->allocations.items[id];
        char *name = analysis_allocation_name(analysis, id);
        allocation->region = page_map_add_region(
            map, (struct page_map_region){id, name, allocation->address, allocation->bytes,
                                          allocation->begin});
        page_map_end_region(map, allocation->region, allocation->end);
        free(name);
    }
    analysis->page_map = map;
}

static void add_spans(const struct trace_analysis *analysis, enum span_track track,
                      const struct span_index *index)
{
    for (size_t i = 0; i < index->spans.count; i++) {
        const struct indexed_span *span = &index->spans.items[i];
        page_map_add_span(analysis->page_map, track, analysis->names.items[span->name].text,
                          span->begin, span->end);
    }
}

static json_t *finish_page_map(const struct trace_analysis *analysis)
{
    add_spans(analysis, TRACK_KERNEL, &analysis->kernels);
    add_spans(analysis, TRACK_RANGE, &analysis->ranges);
    for (size_t i = 0; i < analysis->steps.count; i++) {
        const struct step *step = &analysis->steps.items[i];
        if (step->kind == STEP_CALL)
            page_map_add_span(analysis->page_map, TRACK_CALL, trace_call_names[step->call.kind],
                              step->call.begin, step->call.end);
    }
    return page_map_finish(analysis->page_map, analysis->totals.completeness);
}

static bool is_cut_short(const struct trace_analysis *analysis)
{
    bool cut_short = !analysis->ended || analysis->damaged;
    for (size_t i = 0; i < analysis->processes.count; i++)
        cut_short |= analysis->processes.items[i].collected && !analysis->processes.items[i].ended;
    return cut_short;
}

static void add_measurement(struct measurement *sum, const struct measurement *part)
{
    sum->counts = counts_sum(&sum->counts, &part->counts);
    sum->totals_exact &= part->totals_exact;
    if (sum->completeness == COMPLETENESS_INCOMPLETE || part->completeness == COMPLETENESS_COMPLETE)
        return;
    sum->completeness = part->completeness;
    snprintf(sum->loss, sizeof sum->loss, "%s", part->loss);
}

static void sum_totals(struct trace_analysis *analysis)
{
    const struct measurement unknown = {.counts = counts_unknown()};
    struct measurement *sum = &analysis->totals;
    *sum = analysis->level == LEVEL_END
               ? unknown
               : (struct measurement){.completeness = COMPLETENESS_COMPLETE, .totals_exact = true};
    for (size_t i = 0; i < analysis->processes.count; i++) {
        const struct traced_process *process = &analysis->processes.items[i];
        if (process->collected)
            add_measurement(sum, process->has_totals ? &process->totals : &unknown);
    }
    sum->checked_by = sum->totals_exact ? "driver counters" : NULL;
    if (is_cut_short(analysis)) {
        sum->completeness = COMPLETENESS_INCOMPLETE;
        sum->totals_exact = false;
        snprintf(sum->loss, sizeof sum->loss, "the trace is cut short");
    }
}

/*
 * Totals are written now and then, so in a trace that is cut short the events may run ahead of
 * them. In a whole one, estimates that come to more than the totals are scaled down to them.
 */
static json_t *reconcile(struct trace_analysis *analysis)
{
    struct traffic seen = {0};
    for (size_t id = 0; id < analysis->allocations.count; id++)
        traffic_add(&seen, &analysis->allocations.items[id].traffic);
    int64_t *totals = analysis->totals.counts.of;
    bool scalable = analysis->estimated && analysis->totals.totals_exact;
    json_t *estimate = analysis->estimated ? json_object() : json_null();
    for (int side = 0; side < SIDES; side++) {
        int64_t *total = &totals[bytes_to[side]];
        bool over = *total >= 0 && seen.bytes_to[side] > *total;
        analysis->scale[side] = over && scalable ? (double)*total / (double)seen.bytes_to[side] : 1;
        if (over && !scalable)
            *total = seen.bytes_to[side];
        if (analysis->estimated)
            put(estimate, count_key(bytes_to[side]), json_count(seen.bytes_to[side]));
    }
    if (totals[COUNT_CPU_FAULTS] >= 0)
        totals[COUNT_CPU_FAULTS] = LARGER(totals[COUNT_CPU_FAULTS], seen.faults[SIDE_CPU]);
    if (totals[COUNT_GPU_FAULT_INSTANCES] >= 0)
        totals[COUNT_GPU_FAULT_INSTANCES] =
            LARGER(totals[COUNT_GPU_FAULT_INSTANCES], seen.faults[SIDE_GPU]);
    return estimate;
}

static void add_caveats(struct trace_analysis *analysis)
{
    if (analysis->fatal_faults > 0)
        analysis_note(analysis, "The driver could not serve %s faults, as after an illegal access.",
                      format_count(analysis->fatal_faults).text);
    if (analysis->ambiguous_faults > 0)
        analysis_note(analysis,
                      "%s GPU faults came while several kernels ran; each is charged to the one "
                      "that began last.",
                      format_count(analysis->ambiguous_faults).text);
    int64_t shortest = LARGER(analysis->kernels.shortest, analysis->ranges.shortest);
    if (shortest > 0)
        analysis_note(analysis,
                      "There are more than %s kernel runs or ranges, so those shorter than %s are "
                      "counted and timed, but have no faults charged to them.",
                      format_count(SPAN_INDEX_LIMIT).text, format_time((double)shortest).text);
}

static json_t *processes_json(const struct trace_analysis *analysis)
{
    json_t *list = json_array();
    for (size_t i = 0; i < analysis->processes.count; i++) {
        const struct traced_process *process = &analysis->processes.items[i];
        json_t *sources = json_array();
        if (process->collector.counters)
            append(sources, json_text("counters"));
        if (process->collector.queue)
            append(sources, json_text("queue"));
        if (process->collector.cupti)
            append(sources, json_text("cupti"));
        append(list, json_pack("{s:i, s:I, s:o, s:o, s:b}", "id", (int)process->number, "pid",
                               (json_int_t)process->pid, "name",
                               json_text(process->name ? process->name : ""), "sources", sources,
                               "cut_short", !process->ended));
    }
    return list;
}

static enum memory_mode mode_of(const struct trace_analysis *analysis)
{
    for (size_t i = 0; i < analysis->processes.count; i++) {
        const struct trace_collector *seen = &analysis->processes.items[i].collector;
        if (analysis->processes.items[i].collected)
            return memory_mode_of((struct memory_attributes){
                seen->managed, seen->concurrent, seen->pageable, seen->host_page_tables});
    }
    return MODE_UNKNOWN;
}

static json_t *what_if_json(const struct trace_analysis *analysis)
{
    const json_t *asked = get(analysis->about, "what_if");
    if (!json_is_object(asked))
        return json_null();
    const int64_t *calls = analysis->injected;
    return json_pack(
        "{s:o, s:o, s:I, s:I, s:I, s:I}", "policy", json_text(get_text(asked, "policy", NULL)),
        "allocation", json_count(get_count(asked, "allocation")), "calls",
        (json_int_t)calls[CALL_DONE], "failed", (json_int_t)calls[CALL_FAILED], "over_budget",
        (json_int_t)calls[CALL_OVER_BUDGET], "capturing", (json_int_t)calls[CALL_CAPTURING]);
}

static void put_description(const struct trace_analysis *analysis, json_t *summary)
{
    json_t *command = json_array(), *platform = get(analysis->about, "platform");
    JSON_FOR_EACH (word, get(analysis->about, "command"))
        if (json_is_string(word))
            append(command, json_incref(word));
    put(summary, "created", json_text(get_text(analysis->about, "created", NULL)));
    put(summary, "command", command);
    put(summary, "level",
        json_text(analysis->level < LEVEL_END ? level_names[analysis->level] : NULL));
    put(summary, "platform", json_is_object(platform) ? json_incref(platform) : json_null());
    put(summary, "memory_mode", json_text(memory_mode_name(mode_of(analysis))));
    put(summary, "gpu", json_text(analysis->gpu));
    put(summary, "what_if", what_if_json(analysis));
}

static void put_run(const struct trace_analysis *analysis, json_t *summary)
{
    const struct trace_end *end = &analysis->end;
    bool timed = analysis->saw_kernels;
    put(summary, "cut_short", json_boolean(is_cut_short(analysis)));
    put(summary, "exit_status", json_count(analysis->ended && !end->signal ? end->status : -1));
    put(summary, "exit_signal", json_count(end->signal ? end->signal : -1));
    put(summary, "origin_ns", json_integer(analysis->origin));
    put(summary, "duration_ns",
        json_integer(bounded((analysis->ended ? end->time : analysis->latest) - analysis->origin)));
    put(summary, "working_time_ns",
        json_count(analysis->first_context ? analysis->last_totals - analysis->first_context : -1));
    put(summary, "kernel_time_ns", json_count(timed ? analysis->kernel_time : -1));
    put(summary, "gpu_step_time_ns", json_count(timed ? analysis->step_time : -1));
    put(summary, "events", json_integer(analysis->events));
    put(summary, "notes", json_incref(analysis->notes));
    put(summary, "processes", processes_json(analysis));
}

static json_t *summarise(struct trace_analysis *analysis)
{
    json_t *summary = document_new(&trace_summary_format), *totals = json_object();
    sum_totals(analysis);
    json_t *estimate = reconcile(analysis);
    add_caveats(analysis);
    put_description(analysis, summary);
    put_run(analysis, summary);
    put_measurement(totals, &analysis->totals);
    put(summary, "totals", totals);
    put(summary, "bytes_estimated", json_boolean(analysis->estimated));
    put(summary, "estimate", estimate);
    trace_put_tables(analysis, summary);
    put(summary, "findings", trace_findings(analysis));
    if (analysis->page_map)
        put(summary, "page_map", finish_page_map(analysis));
    return summary;
}

json_t *trace_summarise(const char *path, const struct trace_summary_options *options,
                        struct error *error)
{
    struct trace_reader *reader = trace_reader_open(path, error);
    if (!reader)
        return NULL;
    struct trace_analysis *analysis = analysis_new(options);
    trace_load(analysis, reader);
    settle_level(analysis);
    trace_order_steps(analysis);
    span_index_sort(&analysis->kernels);
    span_index_sort(&analysis->ranges);
    if (options->page_map && analysis->level > LEVEL_COUNTS && analysis->level < LEVEL_END)
        start_page_map(analysis);
    trace_reader_rewind(reader);
    trace_replay(analysis, reader);
    trace_reader_close(reader);
    json_t *summary = summarise(analysis);
    analysis_free(analysis);
    return summary;
}
