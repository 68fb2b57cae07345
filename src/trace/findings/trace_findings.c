#include "trace/findings/trace_findings.h"

#include <assert.h>
#include <inttypes.h>
#include <stdlib.h>

#include "common/host/ranking.h"
#include "trace/findings/rule.h"

#define WORTH_SAYING MILLISECOND
#define LISTED_TARGETS 100

static const struct finding_rule *const rules[] = {
#define RULE(constant, name) [FINDING_##constant] = &name##_rule,
    FINDING_KINDS(RULE)
#undef RULE
};

/* The allocations of one call stack that share a finding. */
struct site_group {
    uint32_t costliest;
    struct episode episode; /* of the costliest */
    int64_t count, time;
    bool bounce_claimed; /* in the costliest, when it was found */
};

struct kind_group {
    LIST_OF(struct site_group) sites;
    struct id_table by_site;
    int64_t time;
};

static void add_to_group(struct kind_group *kind, uint32_t id, const struct suspect *suspect,
                         const struct episode *episode)
{
    const struct traced_allocation *allocation = suspect->allocation;
    uint32_t position = id_table_get(&kind->by_site, 0, allocation->site);
    if (position == 0) {
        (void)LIST_APPEND(kind->sites);
        position = (uint32_t)kind->sites.count;
        if (allocation->site != 0)
            id_table_add(&kind->by_site, 0, allocation->site, position);
    }
    assert(kind->sites.items);
    struct site_group *group = &kind->sites.items[position - 1];
    bool is_first = group->count == 0;
    group->count += LARGER(allocation->part.count, 1);
    if (is_first || episode->time > group->episode.time) {
        group->costliest = id;
        group->episode = *episode;
        group->bounce_claimed = suspect->bounce_claimed;
    }
    add_bounded(&group->time, bounded(episode->time));
    add_bounded(&kind->time, bounded(episode->time));
}

static uint32_t site_of_use(const struct traced_allocation *allocation, enum finding_kind kind)
{
    uint32_t launch = allocation->pattern.faults.gpu_repeats.count > 0
                          ? allocation->costliest_launch
                          : allocation->first_launch;
    switch (rules[kind]->user) {
    case BY_KERNEL:
        return launch;
    case BY_TURNS:
        return allocation->pattern.pulls.site ? allocation->pattern.pulls.site : launch;
    case BY_FIRST_TOUCH:
        return allocation->pattern.touches.site;
    case BY_READ_BACK:
        return allocation->pattern.pulls.site;
    case BY_COPY:
        return allocation->pattern.copy_site;
    default:
        return 0;
    }
}

static struct finding_target target_of(const struct trace_analysis *analysis,
                                       enum finding_kind kind, const struct site_group *group,
                                       struct arena *arena)
{
    const struct traced_allocation *allocation = &analysis->allocations.items[group->costliest];
    const struct traced_name *kernel = &analysis->names.items[allocation->costliest_kernel];
    uint64_t page_size = analysis->processes.items[allocation->process].page_size;
    uint64_t last = allocation->address + allocation->bytes - 1;
    uint64_t from = SMALLER(LARGER(group->episode.lowest, allocation->address), last);
    uint64_t to = LARGER(SMALLER(group->episode.highest | (page_size - 1), last), from);
    bool by_kernel = rules[kind]->user == BY_KERNEL || rules[kind]->user == BY_TURNS;
    return (struct finding_target){
        .allocation = group->costliest,
        .allocation_name =
            arena_keep_text(arena, analysis_allocation_name(analysis, group->costliest)),
        .variable = arena_text(arena, site_variable(&analysis->sites.items[allocation->site])),
        .allocation_count = group->count,
        .time_ns = group->time,
        .kernel = by_kernel && kernel->text ? arena_text(arena, kernel->brief) : NULL,
        .used_at = arena_text(
            arena, site_frame(&analysis->sites.items[site_of_use(allocation, kind)])->label),
        .address = arena_format(arena, "0x%" PRIx64, from),
        .offset = (int64_t)(from - allocation->address),
        .bytes = (int64_t)(to - from) + 1,
        .begin_ns = bounded(group->episode.begin - analysis->run.origin),
        .end_ns = bounded(group->episode.end - analysis->run.origin),
        .no_write_faults = saw_no_write(&allocation->pattern),
    };
}

static struct suspect suspect_of(const struct trace_analysis *analysis, uint32_t id)
{
    const struct traced_allocation *allocation = &analysis->allocations.items[id];
    return (struct suspect){analysis, allocation, &allocation->pattern,
                            &analysis->processes.items[allocation->process],
                            .unclaimed = allocation->pattern.faults};
}

/*
 * Boost, and so tune and --what-if, work on managed memory that migrates on faults. They refuse
 * Grace and limited platforms, and send no more to a GPU that is full.
 */
static bool can_be_boosted(const struct suspect *suspect)
{
    return library_can_move(suspect) && suspect->analysis->settled.gpu_memory.evicted_bytes <= 0;
}

static void put_words(struct trace_finding *finding, const struct suspect *suspect,
                      struct arena *arena)
{
    struct finding_words words = rules[finding->kind]->explain(suspect, &finding->costliest, arena);
    enum trace_language language = suspect_language(suspect);
    if (advice_call_policy(words.call) == POLICY_PREFETCH && !library_can_move(suspect))
        words.call = ADVISE_CUDA_PREFETCH;
    finding->title = words.title;
    finding->evidence = words.evidence;
    finding->saving_ns = words.percent_saved
                             ? finding->estimated_time_ns / 100 * words.percent_saved
                             : COUNT_UNKNOWN;
    bool elsewhere = words.call == ADVISE_TO_HOST && finding->targets.count > 1;
    finding->advice =
        WORDS("%s%s%s", words.advice,
              elsewhere ? " Do the same for the other allocations, at their lines." : "",
              advice_call_origin(words.call, language));
    finding->code = text_or(advice_call_text(words.call, language), "");
    finding->policy = POLICY_END;
    if (!can_be_boosted(suspect) || words.remedy == REMEDY_NONE)
        return;
    char *program = text_for_shell(&suspect->analysis->run.description.command);
    finding->command =
        WORDS("umscope %s -- %s", words.remedy == REMEDY_BOOST ? "boost" : "tune", program);
    free(program);
    /* --what-if applies its policy to all of an allocation. */
    if (suspect->allocation->bytes <= 2 * LARGER((uint64_t)finding->costliest.bytes, UVM_BLOCK))
        finding->policy = advice_call_policy(words.call);
}

static struct trace_finding finding_of(const struct trace_analysis *analysis,
                                       enum finding_kind kind, const struct kind_group *group,
                                       struct arena *arena)
{
    struct trace_finding finding = {.kind = kind, .estimated_time_ns = group->time};
    struct ranking ranking = {0};
    for (uint32_t i = 0; i < group->sites.count; i++)
        *LIST_APPEND(ranking) = (struct ranked){group->sites.items[i].time, i};
    ranking_sort(&ranking);
    for (size_t i = 0; i < SMALLER(ranking.count, LISTED_TARGETS); i++) {
        if (i > 0 && ranking.items[i].weight == 0 && !rules[kind]->at_any_cost)
            break;
        struct finding_target target =
            target_of(analysis, kind, &group->sites.items[ranking.items[i].position], arena);
        *ARENA_APPEND(arena, finding.targets) = target;
        finding.costliest = i == 0 ? target : finding.costliest;
    }
    const struct site_group *costliest = &group->sites.items[ranking.items[0].position];
    struct suspect suspect = suspect_of(analysis, costliest->costliest);
    suspect.bounce_claimed = costliest->bounce_claimed;
    put_words(&finding, &suspect, arena);
    free(ranking.items);
    return finding;
}

static void examine_allocations(const struct trace_analysis *analysis, struct kind_group *groups)
{
    int64_t *gpu_bytes = must_calloc(analysis->sites.count, sizeof *gpu_bytes);
    LIST_FOR_EACH (allocation, analysis->allocations)
        if (allocation->site)
            add_bounded(&gpu_bytes[allocation->site], gpu_faulted_bytes(&allocation->pattern));
    for (uint32_t id = 1; id < analysis->allocations.count; id++) {
        struct suspect suspect = suspect_of(analysis, id);
        suspect.sites_gpu_bytes = gpu_bytes[suspect.allocation->site];
        for (size_t kind = 0; kind < LENGTH_OF(rules); kind++) {
            struct episode episode = rules[kind]->find(&suspect);
            if (episode.count > 0)
                add_to_group(&groups[kind], id, &suspect, &episode);
        }
    }
    free(gpu_bytes);
}

void trace_findings(const struct trace_analysis *analysis, struct arena *arena,
                    struct finding_list *findings)
{
    struct kind_group groups[LENGTH_OF(rules)] = {0};
    if (analysis->settled.level > LEVEL_COUNTS)
        examine_allocations(analysis, groups);
    struct ranking ranking = {0};
    for (uint32_t kind = 0; kind < LENGTH_OF(rules); kind++)
        if (groups[kind].time >= WORTH_SAYING ||
            (rules[kind]->at_any_cost && groups[kind].sites.count > 0))
            *LIST_APPEND(ranking) = (struct ranked){groups[kind].time, kind};
    ranking_sort(&ranking);
    LIST_FOR_EACH (ranked, ranking)
        *ARENA_APPEND(arena, *findings) =
            finding_of(analysis, ranked->position, &groups[ranked->position], arena);
    for (size_t kind = 0; kind < LENGTH_OF(rules); kind++) {
        free(groups[kind].sites.items);
        id_table_free(&groups[kind].by_site);
    }
    free(ranking.items);
}
