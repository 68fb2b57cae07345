/* The summary, to and from JSON. */
#include "trace/summary/summary.h"

const struct document_format trace_summary_format = {"umscope-trace-summary", 1};

static const char *const finding_names[FINDING_KIND_END] = {
#define NAME(constant, name) [FINDING_##constant] = #name,
    FINDING_KINDS(NAME)
#undef NAME
        [FINDING_READ_ONLY_BOUNCE] = "read_only_bounce",
};
static const char *const cause_names[EVICTION_CAUSE_END] = {"too_large", "finished_data",
                                                            "neighbour"};
static const char *const outcome_names[TRACE_OUTCOME_END] = {"healthy", "improvable", "unjudged",
                                                             "failed"};

static const struct codec kind_codec = ENUM_CODEC(finding_names);
static const struct codec cause_codec = ENUM_CODEC(cause_names);
static const struct codec outcome_codec = ENUM_CODEC(outcome_names);
static const struct codec level_codec = ENUM_CODEC(level_names);
static const struct codec policy_codec = ENUM_CODEC(policy_names);

/* Within the tables below, T is the struct that is being described. */
#define PLAIN(member) FIELD(T, member)
#define SPARSE(member) FIELD(T, member), .sparse = true
#define LIST(member, element) FIELD_OF(T, member, LIST_CODEC_OF(&(element)))
#define TRAFFIC FIELD_INLINE(T, traffic, &traffic_codec)
#define MARGINS FIELD_INLINE(T, margins, &margins_codec)

/* clang-format off */
#define T struct traffic
const struct codec traffic_codec = OBJECT_CODEC(T,
    {FIELD_KEYED(T, bytes_to[SIDE_GPU], "h2d_bytes", &codec_count)},
    {FIELD_KEYED(T, bytes_to[SIDE_CPU], "d2h_bytes", &codec_count)},
    {FIELD_KEYED(T, bytes_between_gpus, "d2d_bytes", &codec_count)},
    {FIELD_KEYED(T, faults[SIDE_CPU], "cpu_faults", &codec_count)},
    {FIELD_KEYED(T, faults[SIDE_GPU], "gpu_fault_instances", &codec_count)},
    {FIELD_KEYED(T, fault_time, "fault_time_ns", &codec_count)});
#undef T

#define T struct summary_what_if
static const struct codec what_if_codec = OBJECT_CODEC(T, {PLAIN(policy)}, {PLAIN(allocation)},
    {PLAIN(calls)}, {PLAIN(failed)}, {PLAIN(over_budget)}, {PLAIN(capturing)});
#undef T

#define T struct summary_windows
static const struct codec windows_codec = OBJECT_CODEC(T, {PLAIN(count)}, {PLAIN(time_ns)});
#undef T

#define T struct summary_process
static const struct codec process_codec = OBJECT_CODEC(T, {PLAIN(id)}, {PLAIN(pid)}, {PLAIN(name)},
    {LIST(sources, codec_text)}, {PLAIN(cut_short)});
#undef T

#define T struct summary_estimate
static const struct codec estimate_codec = OBJECT_CODEC(T, {PLAIN(h2d_bytes)}, {PLAIN(d2h_bytes)});
#undef T

#define T struct summary_share
static const struct codec share_codec = OBJECT_CODEC(T, {SPARSE(kind)}, {PLAIN(name)},
    {PLAIN(time_ns)}, {SPARSE(unified_memory)});
#undef T

#define T struct summary_cost
static const struct codec cost_codec = OBJECT_CODEC(T, {PLAIN(time_ns)}, {PLAIN(work_ns)},
    {PLAIN(first_touch_ns)}, {PLAIN(tracer_ns)}, {PLAIN(leaves_out)});
#undef T

#define T struct gpu_memory
static const struct codec gpu_memory_codec = OBJECT_CODEC(T, {PLAIN(capacity_bytes)},
    {PLAIN(needed_bytes)}, {PLAIN(evicted_bytes)}, {PLAIN(returned_bytes)},
    {FIELD_OF(T, cause, &cause_codec)});
#undef T

#define T struct summary_margins
static const struct codec margins_codec = OBJECT_CODEC(T,
    {FIELD_KEYED(T, bytes_to[SIDE_GPU], "h2d_margin_bytes", &codec_count), .sparse = true},
    {FIELD_KEYED(T, bytes_to[SIDE_CPU], "d2h_margin_bytes", &codec_count), .sparse = true});
#undef T

#define T struct summary_allocator
const struct codec summary_allocator_codec = OBJECT_CODEC(T, {PLAIN(name)}, {PLAIN(count)},
    {PLAIN(bytes)}, {PLAIN(peak_bytes)});
#undef T

#define T struct summary_stretch
const struct codec summary_stretch_codec = OBJECT_CODEC(T, {PLAIN(name)}, {PLAIN(offset)},
    {PLAIN(bytes)}, {TRAFFIC});
#undef T

#define T struct summary_coverage
static const struct codec coverage_codec = OBJECT_CODEC(T, {PLAIN(first_touch_bytes)},
    {PLAIN(gpu_bytes)}, {PLAIN(read_back_bytes)});
#undef T

#define T struct summary_allocation
const struct codec summary_allocation_codec = OBJECT_CODEC(T, {PLAIN(id)}, {PLAIN(name)},
    {PLAIN(process)}, {PLAIN(kind)}, {PLAIN(ordinal)}, {SPARSE(parent)}, {SPARSE(count)},
    {PLAIN(address)}, {PLAIN(bytes)}, {SPARSE(variable)}, {PLAIN(site)}, {SPARSE(site_id)},
    {SPARSE(site_ordinal)}, {LIST(stack, codec_text)}, {PLAIN(begin_ns)}, {PLAIN(end_ns)},
    {TRAFFIC}, {MARGINS}, {SPARSE(evicted_bytes)}, {SPARSE(returned_bytes)},
    {FIELD_OF(T, coverage, &coverage_codec)}, {LIST(stretches, summary_stretch_codec), .sparse = true});
#undef T

#define T struct summary_others
static const struct codec others_codec = OBJECT_CODEC(T, {PLAIN(count)}, {TRAFFIC});
#undef T

#define T struct summary_site
const struct codec summary_site_codec = OBJECT_CODEC(T, {PLAIN(site)}, {SPARSE(site_id)},
    {SPARSE(variable)}, {PLAIN(allocation)}, {PLAIN(count)}, {PLAIN(bytes)}, {TRAFFIC}, {MARGINS});
#undef T

#define T struct summary_use
static const struct codec use_codec = OBJECT_CODEC(T, {PLAIN(id)}, {PLAIN(launches)});
#undef T

#define T struct summary_launch
const struct codec summary_launch_codec = OBJECT_CODEC(T, {PLAIN(site)}, {PLAIN(launches)},
    {PLAIN(time_ns)}, {TRAFFIC});
#undef T

#define T struct summary_kernel
const struct codec summary_kernel_codec = OBJECT_CODEC(T, {PLAIN(name)}, {PLAIN(launches)},
    {PLAIN(time_ns)}, {TRAFFIC}, {SPARSE(short_name)}, {SPARSE(name_id)}, {SPARSE(launched_at)},
    {PLAIN(in_graph)}, {LIST(allocations, use_codec)}, {LIST(launch_sites, summary_launch_codec)});
#undef T

#define T struct summary_range
const struct codec summary_range_codec = OBJECT_CODEC(T, {PLAIN(name)}, {PLAIN(count)},
    {PLAIN(time_ns)}, {TRAFFIC});
#undef T

#define T struct summary_line
const struct codec summary_line_codec = OBJECT_CODEC(T, {PLAIN(name)}, {PLAIN(function)},
    {PLAIN(file)}, {PLAIN(line)}, {PLAIN(module)}, {SPARSE(role)}, {SPARSE(text)}, {TRAFFIC});
#undef T

#define T struct summary_stack
static const struct codec stack_codec = OBJECT_CODEC(T, {LIST(frames, codec_text)},
    {PLAIN(fault_time_ns)});
#undef T

#define T struct finding_target
static const struct codec target_codec = OBJECT_CODEC(T, {PLAIN(allocation)},
    {PLAIN(allocation_name)}, {SPARSE(variable)}, {PLAIN(allocation_count)}, {SPARSE(time_ns)}, {PLAIN(kernel)},
    {SPARSE(used_at)},    {PLAIN(address)}, {PLAIN(offset)}, {PLAIN(bytes)}, {PLAIN(begin_ns)}, {PLAIN(end_ns)},
    {SPARSE(no_write_faults)});
#undef T

#define T struct trace_finding
static const struct codec finding_codec = OBJECT_CODEC(T, {FIELD_OF(T, kind, &kind_codec)},
    {PLAIN(title)}, {PLAIN(evidence)}, {PLAIN(advice)}, {PLAIN(code)},
    {PLAIN(command)}, {FIELD_OF(T, policy, &policy_codec)}, {PLAIN(estimated_time_ns)},
    {PLAIN(saving_ns)},
    {FIELD_INLINE(T, costliest, &target_codec)}, {LIST(targets, target_codec)});
#undef T

#define T struct summary_verdict
static const struct codec verdict_codec = OBJECT_CODEC(T, {FIELD_OF(T, outcome, &outcome_codec)},
    {PLAIN(headline)}, {PLAIN(run)}, {LIST(warnings, codec_text)}, {LIST(remarks, codec_text)},
    {PLAIN(counted_by)}, {PLAIN(has_tables)});
#undef T

#define T struct trace_summary
static const struct codec summary_codec = OBJECT_CODEC(T,
    {PLAIN(created)}, {LIST(command, codec_text)}, {FIELD_OF(T, level, &level_codec)},
    {FIELD_OF(T, verdict, &verdict_codec)}, {PLAIN(platform)}, {PLAIN(memory_mode)}, {PLAIN(gpu)},
    {FIELD_OF(T, what_if, POINTER_CODEC_TO(&what_if_codec))},
    {FIELD_OF(T, rank, POINTER_CODEC_TO(&job_rank_codec)), .sparse = true},
    {FIELD_OF(T, windows, POINTER_CODEC_TO(&windows_codec)), .sparse = true},
    {PLAIN(cut_short)}, {SPARSE(damage)}, {PLAIN(exit_status)}, {PLAIN(exit_signal)},
    {PLAIN(origin_ns)}, {PLAIN(duration_ns)}, {PLAIN(working_time_ns)}, {PLAIN(kernel_time_ns)},
    {PLAIN(gpu_step_time_ns)}, {PLAIN(events)}, {LIST(notes, codec_text)},
    {LIST(processes, process_codec)},
    {FIELD_OF(T, totals, &tally_codec), .required = true}, {PLAIN(bytes_estimated)},
    {FIELD_OF(T, estimate, POINTER_CODEC_TO(&estimate_codec))}, {LIST(time_spent, share_codec)},
    {FIELD_OF(T, cost, POINTER_CODEC_TO(&cost_codec))}, {FIELD_OF(T, gpu_memory, &gpu_memory_codec)},
    {LIST(allocators, summary_allocator_codec)}, {LIST(allocations, summary_allocation_codec)},
    {FIELD_OF(T, other_allocations, &others_codec)}, {FIELD_OF(T, unattributed, &traffic_codec)},
    {LIST(allocation_sites, summary_site_codec)}, {LIST(kernels, summary_kernel_codec)},
    {LIST(ranges, summary_range_codec)}, {LIST(cpu_fault_sites, summary_line_codec)},
    {LIST(source_lines, summary_line_codec)}, {LIST(stacks, stack_codec), .sparse = true},
    {LIST(findings, finding_codec)},
    {FIELD_OF(T, page_map, POINTER_CODEC_TO(&drawn_map_codec)), .sparse = true});
#undef T
/* clang-format on */

void trace_summary_clear(struct trace_summary *summary)
{
    *summary = (struct trace_summary){0};
    codec_clear(&summary_codec, summary);
}

json_t *trace_summary_document(const struct trace_summary *summary)
{
    return document_of(&trace_summary_format, &summary_codec, summary);
}

/* The first release wrote one target in each finding, and no time for it alone. */
static void list_lone_targets(struct trace_summary *summary)
{
    LIST_FOR_EACH (finding, summary->findings) {
        if (finding->targets.count > 0)
            continue;
        finding->costliest.time_ns = finding->estimated_time_ns;
        *ARENA_APPEND(&summary->arena, finding->targets) = finding->costliest;
    }
}

bool trace_summary_read(const json_t *document, struct trace_summary *summary, struct error *error)
{
    *summary = (struct trace_summary){0};
    struct arena arena = {0};
    bool read = document_check(document, &trace_summary_format, error) &&
                codec_read(&summary_codec, document, summary, &arena, error);
    summary->arena = arena;
    if (!read) {
        trace_summary_free(summary);
        return false;
    }
    list_lone_targets(summary);
    trace_summary_conclude(summary);
    return true;
}

void trace_summary_free(struct trace_summary *summary)
{
    arena_free(&summary->arena);
    *summary = (struct trace_summary){0};
}
