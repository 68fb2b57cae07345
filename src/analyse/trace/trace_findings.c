/* Findings, gathered over the allocations of each call stack and ranked by their time. */
#include <inttypes.h>
#include <stdlib.h>

#include "analyse/result/ranking.h"
#include "analyse/short_name.h"
#include "analyse/trace/finding.h"
#include "analyse/trace/policy.h"

#define WORTH_SAYING MILLISECOND
#define LISTED_FINDINGS 100

struct finding_group {
    enum finding_kind kind;
    uint32_t costliest;
    struct episode episode; /* of the costliest */
    int64_t count, time;
};

struct finding_groups {
    LIST_OF(struct finding_group) list;
    struct id_table by_site;
};

static void add_to_group(struct finding_groups *groups, enum finding_kind kind, uint32_t id,
                         uint32_t site, const struct episode *episode)
{
    uint32_t position = id_table_get(&groups->by_site, kind, site);
    if (position == 0) {
        LIST_APPEND(groups->list)->kind = kind;
        position = (uint32_t)groups->list.count;
        if (site != 0)
            id_table_add(&groups->by_site, kind, site, position);
    }
    struct finding_group *group = &groups->list.items[position - 1];
    if (group->count++ == 0 || episode->time > group->episode.time) {
        group->costliest = id;
        group->episode = *episode;
    }
    add_bounded(&group->time, episode->time);
}

static const char *costliest_kernel(const struct trace_analysis *analysis, uint32_t id)
{
    const struct kernel_use *worst = NULL;
    for (size_t i = 0; i < analysis->uses.count; i++) {
        const struct kernel_use *use = &analysis->uses.items[i];
        if (use->allocation == id && (!worst || use->fault_time > worst->fault_time))
            worst = use;
    }
    return worst ? analysis->names.items[worst->name].text : NULL;
}

static void put_place(json_t *finding, const struct trace_analysis *analysis,
                      const struct finding_subject *subject, const struct episode *episode)
{
    const struct traced_allocation *allocation = subject->allocation;
    uint64_t last = allocation->address + allocation->bytes - 1;
    uint64_t from = SMALLER(LARGER(episode->lowest, allocation->address), last);
    uint64_t to = LARGER(SMALLER(episode->highest | (subject->page_size - 1), last), from);
    put(finding, "address", json_textf("0x%" PRIx64, from));
    put(finding, "offset", json_integer((json_int_t)(from - allocation->address)));
    put(finding, "bytes", json_integer((json_int_t)(to - from) + 1));
    put(finding, "begin_ns", json_integer(bounded(episode->begin - analysis->origin)));
    put(finding, "end_ns", json_integer(bounded(episode->end - analysis->origin)));
}

static json_t *finding_json(const struct trace_analysis *analysis,
                            const struct finding_group *group)
{
    uint32_t id = group->costliest;
    const struct traced_allocation *allocation = &analysis->allocations.items[id];
    bool on_the_host = group->kind == FINDING_DEMAND_READBACK ||
                       group->kind == FINDING_REDUNDANT_PREFETCH ||
                       group->kind == FINDING_EARLY_READ_MOSTLY;
    const char *full_name = on_the_host ? NULL : costliest_kernel(analysis, id);
    char *kernel = full_name ? short_name(full_name) : NULL;
    struct finding_subject subject = {
        .allocation = allocation,
        .page_size = analysis->processes.items[allocation->process].page_size,
        .kernel = kernel,
        .python = site_is_python(analysis_allocation_site(analysis, id)),
    };
    json_t *finding = json_object();
    char *name = analysis_allocation_name(analysis, id);
    finding_put_words(finding, group->kind, &subject);
    put(finding, "estimated_time_ns", json_integer(group->time));
    put(finding, "allocation", json_integer(id));
    put(finding, "allocation_name", json_text(name));
    put(finding, "allocation_count", json_integer(group->count));
    put(finding, "kernel", json_text(subject.kernel));
    put_place(finding, analysis, &subject, &group->episode);
    free(name);
    free(kernel);
    return finding;
}

json_t *trace_findings(const struct trace_analysis *analysis)
{
    struct finding_groups groups = {.list = {must_calloc(1, sizeof *groups.list.items), 0, 1}};
    for (uint32_t id = 1; analysis->level > LEVEL_COUNTS && id < analysis->allocations.count;
         id++) {
        const struct traced_allocation *allocation = &analysis->allocations.items[id];
        struct episode episodes[FINDING_KIND_END];
        finding_diagnose(&allocation->pattern, episodes);
        for (enum finding_kind kind = 0; kind < FINDING_KIND_END; kind++)
            if (episodes[kind].count > 0)
                add_to_group(&groups, kind, id, allocation->site, &episodes[kind]);
    }
    struct ranking ranking = {0};
    for (uint32_t i = 0; i < groups.list.count; i++) {
        const struct finding_group *group = &groups.list.items[i];
        if (group->time >= WORTH_SAYING || group->kind == FINDING_EVICTION)
            *LIST_APPEND(ranking) = (struct ranked){group->time, i};
    }
    ranking_sort(&ranking);
    json_t *findings = json_array();
    for (size_t i = 0; i < SMALLER(ranking.count, LISTED_FINDINGS); i++)
        append(findings, finding_json(analysis, &groups.list.items[ranking.items[i].position]));
    free(ranking.items);
    free(groups.list.items);
    id_table_free(&groups.by_site);
    return findings;
}
