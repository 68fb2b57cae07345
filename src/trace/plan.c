#include "trace/plan.h"

#include <inttypes.h>
#include <stdlib.h>

#include "analyse/trace/id_table.h"
#include "base/text.h"

typedef void use_visitor(void *context, const json_t *kernel, const json_t *use,
                         const json_t *allocation);

/* Each pair of a kernel and a chosen managed allocation that it faulted on. */
static void visit_uses(const json_t *summary, int64_t chosen, use_visitor *visit, void *context)
{
    const json_t *allocations = get(summary, "allocations");
    struct id_table positions = {0};
    JSON_FOR_EACH (allocation, allocations) {
        int64_t id = get_count(allocation, "id");
        if ((chosen == EVERY_ALLOCATION || id == chosen) && get_count(allocation, "ordinal") > 0)
            id_table_add(&positions, 0, (uint64_t)id, (uint32_t)allocation_index + 1);
    }
    JSON_FOR_EACH (kernel, get(summary, "kernels")) {
        JSON_FOR_EACH (use, get(kernel, "allocations")) {
            uint32_t position = id_table_get(&positions, 0, (uint64_t)get_count(use, "id"));
            if (position > 0)
                visit(context, kernel, use, json_array_get(allocations, position - 1));
        }
    }
    id_table_free(&positions);
}

static void add_rules(void *context, const json_t *kernel, const json_t *use,
                      const json_t *allocation)
{
    (void)use;
    struct plan *plan = context;
    struct wire_rule rule = {
        .kernel = strtoull(get_text(kernel, "name_id", "0"), NULL, 16),
        .bytes = (uint64_t)get_count(allocation, "bytes"),
        .ordinal = (uint32_t)get_count(allocation, "ordinal"),
        .process = (uint32_t)get_count(allocation, "process"),
    };
    if (plan->rules.count + 2 > WIRE_RULE_LIMIT)
        return;
    *LIST_APPEND(plan->rules) = rule;
    rule.kernel = WIRE_ANY_GRAPH;
    if (json_is_true(get(kernel, "in_graph")))
        *LIST_APPEND(plan->rules) = rule;
}

static int by_process_and_kernel(const void *left, const void *right)
{
    const struct wire_rule *a = left, *b = right;
    if (a->process != b->process)
        return a->process < b->process ? -1 : 1;
    if (a->kernel != b->kernel)
        return a->kernel < b->kernel ? -1 : 1;
    return (a->ordinal > b->ordinal) - (a->ordinal < b->ordinal);
}

static bool check_choice(const json_t *summary, int64_t id, struct error *error)
{
    JSON_FOR_EACH (allocation, get(summary, "allocations"))
        if (get_count(allocation, "id") == id)
            return get_count(allocation, "ordinal") > 0 ||
                   error_set(error,
                             "allocation #%" PRId64 " is a mapping; policies apply to memory "
                             "from cudaMallocManaged",
                             id);
    return error_set(error, "the traced run has no allocation #%" PRId64, id);
}

bool plan_learn(struct plan *plan, const json_t *summary, int64_t allocation, struct error *error)
{
    *plan = (struct plan){.allocation = allocation};
    if (text_equal(get_text(summary, "level", NULL), "counts"))
        return error_set(error, "a trace at level counts does not say which kernel uses which "
                                "allocation; record it at level faults");
    if (allocation != EVERY_ALLOCATION && !check_choice(summary, allocation, error))
        return false;
    visit_uses(summary, allocation, add_rules, plan);
    if (plan->rules.count > 0)
        qsort(plan->rules.items, plan->rules.count, sizeof *plan->rules.items,
              by_process_and_kernel);
    return true;
}

static void add_target(void *targets, const json_t *kernel, const json_t *use,
                       const json_t *allocation)
{
    append(targets,
           json_pack("{s:O, s:O, s:O, s:O, s:O, s:O}", "allocation", get(allocation, "id"),
                     "allocation_name", get(allocation, "name"), "bytes", get(allocation, "bytes"),
                     "kernel", get(kernel, "short_name"), "launches", get(kernel, "launches"),
                     "faulting_launches", get(use, "launches")));
}

json_t *plan_targets(const struct plan *plan, const json_t *summary)
{
    json_t *targets = json_array();
    visit_uses(summary, plan->allocation, add_target, targets);
    return targets;
}
