/*
 * What the stages behind trace_summarise share. trace_load reads everything but the events;
 * trace_replay streams those, in step with the allocations and calls; trace_findings and
 * trace_tables turn the sums into JSON.
 */
#ifndef UMSCOPE_ANALYSE_TRACE_ANALYSIS_H
#define UMSCOPE_ANALYSE_TRACE_ANALYSIS_H

#include "analyse/trace/driver_model.h"
#include "analyse/trace/id_table.h"
#include "analyse/trace/span_index.h"
#include "analyse/trace/trace_summary.h"
#include "model/level.h"
#include "store/trace_reader.h"

/* Past these, the rest is left unattributed and a note says so. Together they bound the memory. */
#define PROCESS_LIMIT 4096
#define ALLOCATION_LIMIT 100000
#define STEP_LIMIT 500000
#define BLOCK_LIMIT 65536
#define VISIT_LIMIT 30000000 /* blocks walked for calls and frees; this one bounds the time */
#define NAME_LIMIT 20000
#define SITE_LIMIT 20000
#define USE_LIMIT 100000
#define TEXT_LIMIT (16 * MIB)

/* Times, addresses and sizes from the file are kept below this, so that no sum overflows. */
#define LARGEST_VALUE (INT64_C(1) << 60)
#define SITE_DEPTH 6

struct traffic {
    int64_t bytes_to[SIDES];
    int64_t faults[SIDES];
    int64_t fault_time;
};

/* Something that happened several times: its cost, and where and when. */
struct episode {
    int64_t count, time;
    int64_t begin, end;
    uint64_t lowest, highest;
};

/* The evidence for findings. A pull is a fault on a page that is on the other side. */
struct access_pattern {
    struct episode gpu_faults, cpu_pulls, early_writes, idle_prefetches, evictions;
    int64_t demand_bytes[SIDES], evicted_bytes;
    int64_t gpu_pulls, gpu_writes, cpu_pull_writes;
    int64_t pulled_pages;  /* distinct ones, by the CPU */
    int64_t contested;     /* pulls of a page that the other side has pulled too */
    int64_t crowded_pulls; /* by the CPU, of a page that holds several allocations */
    int64_t gpu_pages, gpu_granules, gpu_blocks; /* distinct ones with a GPU fault */
    int64_t arrived_bytes;                       /* distinct ones that faults brought to the GPU */
    int64_t prefetches, thrashing, mitigations;
};

struct traced_allocation {
    uint64_t address, bytes;
    int64_t begin, end; /* INT64_MAX if it was never freed */
    uint32_t process, ordinal, site;
    enum trace_allocator kind;
    char *file;
    size_t region; /* on the page map */
    struct traffic traffic;
    struct access_pattern pattern;
};

/* A kernel or an NVTX range, over all its runs. */
struct activity {
    int64_t count, time;
    struct traffic traffic;
};

struct traced_name {
    uint64_t id;
    char *text;
    bool in_graph;
    struct activity as_kernel, as_range;
};

struct traced_site {
    char *frames[SITE_DEPTH];       /* "main (sum.cu:21)" */
    char *function, *file, *module; /* of the innermost */
    uint32_t line, depth;
    struct traffic traffic; /* of the CPU faults there */
};

/* A kernel that faulted on an allocation. */
struct kernel_use {
    uint32_t name, allocation;
    int64_t launches, fault_time;
    const struct indexed_span *last_run;
};

enum step_kind {
    STEP_ALLOCATE,
    STEP_FREE,
    STEP_CALL,
};

struct step {
    int64_t time; /* when it takes effect */
    uint32_t process, sequence;
    enum step_kind kind;
    uint32_t allocation;
    struct trace_call call;
};

struct traced_block {
    uint64_t address;
    struct block_model model;
    struct block_mask pulled[SIDES], gpu_faulted, arrived;
};

/* Who a fault and the bytes it moves are charged to, besides the allocation. */
struct culprit {
    int64_t time; /* at which its NVTX ranges were open */
    uint32_t thread, site;
    const struct indexed_span *kernel;
};

struct traced_process {
    uint32_t index;
    uint16_t number;
    uint32_t pid, page_size;
    char *name;
    bool collected, ended, has_totals;
    struct trace_collector collector;
    struct measurement totals;
    int64_t in_use[ALLOCATOR_END], peak[ALLOCATOR_END];
    int64_t busy_until;

    /* The state of the replay. Allocations are given by id. */
    size_t next_step;
    LIST_OF(uint32_t) live, freed, mappings; /* by address; by end; by begin */
    struct {
        uint32_t allocation;
        uint64_t from, to;
    } last_owner;
    uint32_t last_block;
    int64_t last_fault, sampled_until;
    struct {
        struct fault_set faults;
        uint32_t block; /* 0 when there are none */
        uint32_t batch;
        uint8_t gpu;
        struct culprit culprit;
    } unserved;
};

/* In the lists of allocations, names, sites and blocks, position 0 stands for "none". */
struct trace_analysis {
    const struct trace_summary_options *options;
    json_t *about, *notes, *noted;
    char *gpu;
    bool ended, damaged;
    struct trace_end end;
    int64_t origin, latest, events;
    int64_t first_context, last_totals; /* 0 if there are none */
    int64_t kernel_time, step_time;
    bool saw_kernels;
    int64_t injected[CALL_OUTCOME_END];
    struct {
        int64_t count, bytes;
    } allocators[ALLOCATOR_END];
    int64_t ambiguous_faults, fatal_faults;
    size_t text_bytes, block_visits;

    LIST_OF(struct traced_process) processes;
    LIST_OF(struct traced_allocation) allocations;
    LIST_OF(struct traced_name) names;
    LIST_OF(struct traced_site) sites;
    LIST_OF(struct kernel_use) uses;
    LIST_OF(struct step) steps;
    LIST_OF(struct traced_block) blocks;
    struct span_index kernels, ranges;
    struct id_table process_ids, name_ids, site_ids, use_ids, block_ids, ordinal_ids, mapping_ids;
    struct page_map *page_map;

    /* Set once the events are in. */
    enum level level;
    bool estimated, saw_gpu_faults;
    struct measurement totals;
    double scale[SIDES]; /* below 1 where the estimates came to more than the totals */
};

struct trace_analysis *analysis_new(const struct trace_summary_options *options);
void analysis_free(struct trace_analysis *analysis);

/* Adds a note to the summary, once. */
void analysis_note(struct trace_analysis *analysis, const char *format, ...) PRINTF_LIKE(2);
/* Whether `count` is below `limit`; if not, a note says that more `things` were left out. */
bool analysis_has_room(struct trace_analysis *analysis, size_t count, size_t limit,
                       const char *things);
/* NULL past the limit. The address holds until another process is added. */
struct traced_process *analysis_process(struct trace_analysis *analysis, uint16_t number);
/* Positions, adding an entry where there is none; 0 past the limit. */
uint32_t analysis_name(struct trace_analysis *analysis, uint64_t id);
uint32_t analysis_site(struct trace_analysis *analysis, const struct traced_process *process,
                       uint64_t id);
/* Whether its bytes come from the driver model instead of recorded migrations. */
bool analysis_estimates(const struct trace_analysis *analysis,
                        const struct traced_process *process);
/* "#3 main (sum.cu:21)". Free it. */
char *analysis_allocation_name(const struct trace_analysis *analysis, uint32_t id);
/* The allocating call or the mapping's file, or NULL. */
const char *analysis_allocation_site(const struct trace_analysis *analysis, uint32_t id);

static inline int64_t bounded(int64_t value)
{
    return SMALLER(LARGER(value, 0), LARGEST_VALUE);
}

static inline uint64_t bounded_size(uint64_t value)
{
    return SMALLER(value, (uint64_t)LARGEST_VALUE);
}

static inline void add_bounded(int64_t *sum, int64_t amount)
{
    *sum = SMALLER(*sum + amount, LARGEST_VALUE);
}

static inline void traffic_add(struct traffic *sum, const struct traffic *part)
{
    for (int side = 0; side < SIDES; side++) {
        add_bounded(&sum->bytes_to[side], part->bytes_to[side]);
        sum->faults[side] += part->faults[side];
    }
    add_bounded(&sum->fault_time, part->fault_time);
}

void trace_load(struct trace_analysis *analysis, struct trace_reader *reader);
/* Puts the steps in the order in which they took effect. */
void trace_order_steps(struct trace_analysis *analysis);
void trace_replay(struct trace_analysis *analysis, struct trace_reader *reader);
void trace_put_tables(const struct trace_analysis *analysis, json_t *summary);
json_t *trace_findings(const struct trace_analysis *analysis);

#endif
