#include "plan/derive.h"

#include <inttypes.h>
#include <math.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

#include "common/host/huge_pages.h"
#include "common/host/id_table.h"
#include "common/model/geometry.h"

/* Twice what the booster uses by itself. */
#define MANY_HELPERS 12

static const struct summary_allocation *allocation_with(const struct trace_summary *learnt,
                                                        int64_t id)
{
    LIST_FOR_EACH (allocation, learnt->allocations)
        if (allocation->id == id)
            return allocation;
    return NULL;
}

/* A managed allocation, or a buffer in a pool or arena that is known by its site. */
static bool can_be_planned(const struct summary_allocation *allocation)
{
    return allocation->ordinal > 0 || (allocation->count > 0 && allocation->site_id);
}

bool plan_can_be_derived(const struct trace_summary *learnt, int64_t id, struct error *error)
{
    const struct summary_allocation *allocation = allocation_with(learnt, id);
    if (learnt->level == LEVEL_COUNTS)
        return error_set(error, "a trace at level counts does not say which kernel uses which "
                                "allocation; record it at level faults");
    if (id != EVERY_ALLOCATION && !allocation)
        return error_set(error, "the traced run has no allocation #%" PRId64, id);
    return id == EVERY_ALLOCATION || can_be_planned(allocation) ||
           error_set(error,
                     "allocation #%" PRId64 " is a mapping; policies apply to memory from "
                     "cudaMallocManaged",
                     id);
}

/* What the allocations of one of a plan's sites did, summed. */
struct evidence_of_site {
    int64_t bytes, first_touch_bytes, gpu_bytes, read_back_bytes;
};

struct gathering {
    struct plan plan;
    LIST_OF(struct evidence_of_site) sums; /* one for each site */
    struct id_table by_identity, by_allocation, linked;
};

static void add_allocation(struct gathering *gathering, const struct summary_allocation *allocation,
                           bool singly, struct arena *arena)
{
    struct plan_site site = {
        .site = allocation->site,
        .variable = allocation->variable,
        .site_id = allocation->site_id,
        .ordinal = !allocation->site_id               ? allocation->ordinal
                   : singly && allocation->count <= 1 ? allocation->site_ordinal
                                                      : COUNT_UNKNOWN,
        .bytes = allocation->bytes / LARGER(allocation->count, 1),
        .treatment = TREATMENT_AUTO,
        .speedup = NAN,
    };
    uint32_t ordinal = plan_site_ordinal(&site);
    uint32_t position = id_table_get(&gathering->by_identity, ordinal, plan_id(site.site_id));
    if (position == 0) {
        *ARENA_APPEND(arena, gathering->plan.sites) = site;
        (void)ARENA_APPEND(arena, gathering->sums);
        position = (uint32_t)gathering->sums.count;
        id_table_add(&gathering->by_identity, ordinal, plan_id(site.site_id), position);
    }
    id_table_add(&gathering->by_allocation, 0, (uint64_t)allocation->id, position);
    struct evidence_of_site *sum = &gathering->sums.items[position - 1];
    add_bounded(&sum->bytes, bounded(allocation->bytes));
    add_bounded(&sum->first_touch_bytes, bounded(allocation->coverage.first_touch_bytes));
    add_bounded(&sum->gpu_bytes, bounded(allocation->coverage.gpu_bytes));
    add_bounded(&sum->read_back_bytes, bounded(allocation->coverage.read_back_bytes));
}

/* Costliest first, each with the kernels that faulted on it. `singly` keeps a site's allocations
 * apart. */
static struct gathering gather(const struct trace_summary *learnt, int64_t chosen, bool singly,
                               struct arena *arena)
{
    struct gathering gathering = {.plan = plan_of(TREATMENT_NONE)};
    LIST_FOR_EACH (allocation, learnt->allocations)
        if ((chosen == EVERY_ALLOCATION || allocation->id == chosen) && can_be_planned(allocation))
            add_allocation(&gathering, allocation, singly, arena);
    LIST_FOR_EACH (kernel, learnt->kernels)
        LIST_FOR_EACH (use, kernel->allocations) {
            uint32_t position = id_table_get(&gathering.by_allocation, 0, (uint64_t)use->id);
            if (position == 0 || gathering.linked.count == CONTROL_RULE_LIMIT ||
                id_table_get(&gathering.linked, position, plan_id(kernel->name_id)))
                continue;
            id_table_add(&gathering.linked, position, plan_id(kernel->name_id), 1);
            *ARENA_APPEND(arena, gathering.plan.sites.items[position - 1].kernels) =
                (struct plan_kernel){kernel->short_name, kernel->name_id};
        }
    id_table_free(&gathering.by_identity);
    id_table_free(&gathering.by_allocation);
    id_table_free(&gathering.linked);
    return gathering;
}

struct plan plan_for_policy(const struct trace_summary *learnt, int64_t allocation,
                            enum policy policy, struct arena *arena)
{
    struct plan all = gather(learnt, allocation, true, arena).plan, plan = plan_of(TREATMENT_NONE);
    LIST_FOR_EACH (site, all.sites) {
        site->treatment = TREATMENT_NONE;
        if (policy == POLICY_PREFETCH)
            site->treatment.prefetch = PREFETCH_ALWAYS;
        else
            site->treatment.advice = policy;
        if (site->kernels.count > 0)
            *ARENA_APPEND(arena, plan.sites) = *site;
    }
    return plan;
}

void plan_boost_other_sites(struct plan *plan, const struct trace_summary *learnt,
                            struct arena *arena)
{
    struct id_table named = {0};
    LIST_FOR_EACH (site, plan->sites)
        id_table_add(&named, plan_site_ordinal(site), plan_id(site->site_id), 1);
    struct plan all = gather(learnt, EVERY_ALLOCATION, false, arena).plan;
    LIST_FOR_EACH (site, all.sites) {
        site->treatment = TREATMENT_NONE;
        site->kernels.count = 0;
        if (!id_table_get(&named, plan_site_ordinal(site), plan_id(site->site_id)))
            *ARENA_APPEND(arena, plan->sites) = *site;
    }
    id_table_free(&named);
    plan->otherwise = TREATMENT_AUTO;
}

static bool is_most_of(int64_t part, int64_t whole)
{
    return part >= whole - whole / 4;
}

struct plan plan_from_evidence(const struct trace_summary *learnt, int64_t allocation,
                               struct arena *arena)
{
    struct gathering gathering = gather(learnt, allocation, allocation != EVERY_ALLOCATION, arena);
    for (size_t i = 0; i < gathering.sums.count; i++) {
        const struct evidence_of_site *sum = &gathering.sums.items[i];
        struct plan_site *site = &gathering.plan.sites.items[i];
        bool large = site->bytes >= (int64_t)UVM_BLOCK;
        if (large && is_most_of(sum->first_touch_bytes, sum->bytes))
            site->treatment.fill = HELP_AT_ONCE;
        if (large && is_most_of(sum->gpu_bytes, sum->bytes))
            site->treatment.prefetch = PREFETCH_ALWAYS;
    }
    plan_boost_other_sites(&gathering.plan, learnt, arena);
    return gathering.plan;
}

static size_t site_of(const struct trace_summary *learnt, const struct plan *plan, int64_t id)
{
    const struct summary_allocation *allocation = allocation_with(learnt, id);
    LIST_FOR_EACH (site, plan->sites)
        if (allocation && (site->site_id ? text_equal(site->site_id, allocation->site_id)
                                         : site->ordinal == allocation->ordinal))
            return (size_t)(site - plan->sites.items);
    return SIZE_MAX;
}

static void add_variation(struct variations *list, const struct plan *plan, size_t at,
                          enum prefetching prefetch, enum policy advice, struct arena *arena)
{
    const struct plan_site *site = &plan->sites.items[at];
    struct treatment treatment = {site->treatment.fill, site->treatment.fetch, prefetch, advice};
    LIST_FOR_EACH (known, *list)
        if (known->site == at && known->treatment.advice == advice)
            return;
    const char *name = arena_format(arena, "%s for %.40s",
                                    policy_names[advice == POLICY_END ? POLICY_PREFETCH : advice],
                                    text_or(site->variable, text_or(site->site, "a site")));
    *ARENA_APPEND(arena, *list) = (struct variation){name, at, .treatment = treatment};
}

static void vary_target(struct variations *list, const struct plan *plan, size_t at,
                        const struct trace_finding *finding, const struct finding_target *target,
                        struct arena *arena)
{
    /* Advice is for a whole allocation, so it is not tried where only a corner is hot. */
    bool whole = plan->sites.items[at].bytes <= 2 * LARGER(target->bytes, (int64_t)FAULT_REGION);
    bool shared = finding->kind == FINDING_PING_PONG || finding->kind == FINDING_FALSE_SHARING ||
                  finding->kind == FINDING_THRASHING;
    if (target->no_write_faults || finding->kind == FINDING_SHARED_READ)
        add_variation(list, plan, at, PREFETCH_FIRST, POLICY_READ_MOSTLY, arena);
    if (finding->kind == FINDING_SPARSE_ACCESS)
        add_variation(list, plan, at, PREFETCH_NEVER, POLICY_ACCESSED_BY, arena);
    if (shared && whole)
        add_variation(list, plan, at, PREFETCH_NEVER, POLICY_PREFERRED_CPU, arena);
    if ((shared || finding->kind == FINDING_HELD_ON_CPU) && whole)
        add_variation(list, plan, at, PREFETCH_ALWAYS, POLICY_END, arena);
}

struct variations variations_of(const struct trace_summary *learnt, const struct plan *plan,
                                int64_t allocation, struct arena *arena)
{
    struct variations list = {0};
    cpu_set_t cpus;
    bool more_helpers =
        sched_getaffinity(0, sizeof cpus, &cpus) == 0 && CPU_COUNT(&cpus) > MANY_HELPERS;
    LIST_FOR_EACH (finding, learnt->findings) {
        if (more_helpers &&
            (finding->kind == FINDING_FIRST_TOUCH || finding->kind == FINDING_DEMAND_READBACK)) {
            *ARENA_APPEND(arena, list) =
                (struct variation){"more helper threads", SIZE_MAX, .helpers = MANY_HELPERS};
            more_helpers = false;
        }
        LIST_FOR_EACH (target, finding->targets) {
            size_t at = site_of(learnt, plan, target->allocation);
            if (at != SIZE_MAX &&
                (allocation == EVERY_ALLOCATION || target->allocation == allocation))
                vary_target(&list, plan, at, finding, target, arena);
        }
    }
    /* A host copy of a managed array costs as much to touch first, and no trace shows that.
     * Under Linux's other settings, asking for huge pages changes nothing. */
    if (allocation == EVERY_ALLOCATION && host_huge_pages_are("madvise"))
        *ARENA_APPEND(arena, list) = (struct variation){"huge pages", SIZE_MAX, .huge_pages = true};
    return list;
}

void variation_apply(const struct variation *variation, struct plan *plan)
{
    if (variation->huge_pages)
        plan->huge_pages = true;
    else if (variation->site == SIZE_MAX)
        plan->helpers = variation->helpers;
    else
        plan->sites.items[variation->site].treatment = variation->treatment;
}
