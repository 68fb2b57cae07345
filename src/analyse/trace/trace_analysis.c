#include "analyse/trace/trace_analysis.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/format.h"

#define NOTE_LIMIT 100

struct trace_analysis *analysis_new(const struct trace_summary_options *options)
{
    struct trace_analysis *analysis = must_calloc(1, sizeof *analysis);
    analysis->options = options;
    analysis->notes = json_array();
    analysis->noted = json_object();
    LIST_APPEND(analysis->allocations)->end = INT64_MAX;
    (void)LIST_APPEND(analysis->names);
    (void)LIST_APPEND(analysis->sites);
    (void)LIST_APPEND(analysis->blocks);
    return analysis;
}

static void free_entries(struct trace_analysis *analysis)
{
    for (size_t i = 0; i < analysis->processes.count; i++) {
        struct traced_process *process = &analysis->processes.items[i];
        free(process->name);
        free(process->live.items);
        free(process->freed.items);
        free(process->mappings.items);
    }
    for (size_t i = 0; i < analysis->allocations.count; i++)
        free(analysis->allocations.items[i].file);
    for (size_t i = 0; i < analysis->names.count; i++)
        free(analysis->names.items[i].text);
    for (size_t i = 0; i < analysis->sites.count; i++) {
        struct traced_site *site = &analysis->sites.items[i];
        for (size_t frame = 0; frame < site->depth; frame++)
            free(site->frames[frame]);
        free(site->function);
        free(site->file);
        free(site->module);
    }
}

void analysis_free(struct trace_analysis *analysis)
{
    free_entries(analysis);
    void *lists[] = {analysis->processes.items,    analysis->allocations.items,
                     analysis->names.items,        analysis->sites.items,
                     analysis->uses.items,         analysis->steps.items,
                     analysis->blocks.items,       analysis->kernels.spans.items,
                     analysis->ranges.spans.items, analysis->gpu};
    for (size_t i = 0; i < LENGTH_OF(lists); i++)
        free(lists[i]);
    id_table_free(&analysis->process_ids);
    id_table_free(&analysis->name_ids);
    id_table_free(&analysis->site_ids);
    id_table_free(&analysis->use_ids);
    id_table_free(&analysis->block_ids);
    id_table_free(&analysis->ordinal_ids);
    id_table_free(&analysis->mapping_ids);
    json_decref(analysis->about);
    json_decref(analysis->notes);
    json_decref(analysis->noted);
    free(analysis);
}

/* True the first time that it is asked about `subject`. */
static bool is_news(struct trace_analysis *analysis, const char *subject)
{
    if (json_object_size(analysis->noted) >= NOTE_LIMIT ||
        json_object_get(analysis->noted, subject))
        return false;
    return json_object_set_new_nocheck(analysis->noted, subject, json_true()) == 0;
}

void analysis_note(struct trace_analysis *analysis, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = must_vformat(format, arguments);
    va_end(arguments);
    if (is_news(analysis, text))
        append(analysis->notes, json_text(text));
    free(text);
}

bool analysis_has_room(struct trace_analysis *analysis, size_t count, size_t limit,
                       const char *things)
{
    if (count >= limit && is_news(analysis, things))
        append(analysis->notes,
               json_textf("The trace has more than the limit of %s %s; the rest were left out.",
                          format_count((int64_t)limit).text, things));
    return count < limit;
}

struct traced_process *analysis_process(struct trace_analysis *analysis, uint16_t number)
{
    uint32_t position = id_table_get(&analysis->process_ids, 0, number);
    if (position == 0) {
        if (!analysis_has_room(analysis, analysis->processes.count, PROCESS_LIMIT, "processes"))
            return NULL;
        position = (uint32_t)analysis->processes.count + 1;
        *LIST_APPEND(analysis->processes) = (struct traced_process){
            .index = position - 1, .number = number, .page_size = BIT_BYTES};
        id_table_add(&analysis->process_ids, 0, number, position);
    }
    return &analysis->processes.items[position - 1];
}

uint32_t analysis_name(struct trace_analysis *analysis, uint64_t id)
{
    uint32_t position = id_table_get(&analysis->name_ids, 0, id);
    if (position == 0 &&
        analysis_has_room(analysis, analysis->names.count - 1, NAME_LIMIT, "names")) {
        position = (uint32_t)analysis->names.count;
        LIST_APPEND(analysis->names)->id = id;
        id_table_add(&analysis->name_ids, 0, id, position);
    }
    return position;
}

uint32_t analysis_site(struct trace_analysis *analysis, const struct traced_process *process,
                       uint64_t id)
{
    uint32_t position = id_table_get(&analysis->site_ids, process->index, id);
    if (position == 0 && id != 0 &&
        analysis_has_room(analysis, analysis->sites.count - 1, SITE_LIMIT, "call sites")) {
        position = (uint32_t)analysis->sites.count;
        (void)LIST_APPEND(analysis->sites);
        id_table_add(&analysis->site_ids, process->index, id, position);
    }
    return position;
}

bool analysis_estimates(const struct trace_analysis *analysis, const struct traced_process *process)
{
    return process->collector.queue &&
           (process->collector.level == LEVEL_FAULTS || analysis->options->ignore_migrations);
}

const char *analysis_allocation_site(const struct trace_analysis *analysis, uint32_t id)
{
    const struct traced_allocation *allocation = &analysis->allocations.items[id];
    return allocation->file ? allocation->file : analysis->sites.items[allocation->site].frames[0];
}

char *analysis_allocation_name(const struct trace_analysis *analysis, uint32_t id)
{
    enum trace_allocator kind = analysis->allocations.items[id].kind;
    const char *site = analysis_allocation_site(analysis, id);
    if (kind == ALLOCATOR_DRIVER)
        return must_format("#%" PRIu32 " __managed__ variables or pool", id);
    return must_format("#%" PRIu32 " %s", id, site ? site : trace_allocator_names[kind]);
}
