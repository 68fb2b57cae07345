/* What each kind of finding is written against. finding.h lists the kinds. */
#ifndef UMSCOPE_TRACE_FINDINGS_RULE_H
#define UMSCOPE_TRACE_FINDINGS_RULE_H

#include "common/base/format.h"
#include "trace/findings/advice_calls.h"
#include "trace/findings/finding.h"
#include "trace/replay/trace_analysis.h"

#define FEWEST_REPEATS 3
/* Under read-mostly each page faults by itself; in order, 64 KiB take one fault. */
#define FEWEST_PAGE_WRITES 64
/* Helper threads save 117 ms of a first touch that takes 255 ms, or 345 ms under the tracer. */
#define PERCENT_SAVED_BY_THREADS 35

/* One allocation, as the rules go through it. */
struct suspect {
    const struct trace_analysis *analysis;
    const struct traced_allocation *allocation;
    const struct access_pattern *pattern;
    const struct traced_process *process;
    int64_t sites_gpu_bytes; /* that GPU faults brought to all the allocations of its site */
    struct fault_kinds unclaimed;
    bool bounce_claimed;
};

enum remedy {
    REMEDY_NONE,
    REMEDY_BOOST, /* makes the change by itself */
    REMEDY_TUNE,  /* measures it, since a trace cannot tell whether it helps */
};

struct finding_words {
    const char *title, *evidence, *advice;
    enum remedy remedy; /* it is left out where it cannot run */
    enum advice_call call;
    /* Of the finding's time, which the tracer has lengthened; 0 where only `tune` can tell. */
    int percent_saved;
};

/* Whose use of the allocation a finding is about. */
enum finding_user {
    BY_NOBODY,
    BY_KERNEL,
    BY_TURNS, /* a kernel's, and the CPU's between launches */
    BY_FIRST_TOUCH,
    BY_READ_BACK,
    BY_COPY,
};

struct finding_rule {
    /* Claims the faults that this kind explains, and returns them. A count of 0 is no finding. */
    struct episode (*find)(struct suspect *suspect);
    /* For the costliest of the allocations that it was found in. */
    struct finding_words (*explain)(const struct suspect *suspect,
                                    const struct finding_target *target, struct arena *arena);
    enum finding_user user;
    bool at_any_cost; /* it is reported even if it took no time */
};

#define DECLARE(constant, name) extern const struct finding_rule name##_rule;
FINDING_KINDS(DECLARE)
#undef DECLARE

#define NOT_FOUND ((struct episode){0})

struct episode episode_joined(struct episode a, struct episode b);
/* Returns one of a suspect's unclaimed episodes, and leaves it empty. */
struct episode claim(struct episode *unclaimed);
struct episode claim_gpu_faults(struct suspect *suspect);
/* All of its unclaimed faults that moved pages, or were the GPU's. */
struct episode claim_traffic(struct suspect *suspect);

/* How often the CPU took the same pages back from the GPU. */
int64_t round_trips(const struct access_pattern *pattern);
/*
 * In its round trips; filling it before them does not count. That is no proof that nobody writes:
 * a page that a read brought is mapped for writing too.
 */
bool saw_no_write(const struct access_pattern *pattern);
/* The same pages keep changing sides, too few at a time to be worth moving in bulk. */
bool bounces(const struct suspect *suspect);
/* The driver found that they do so quickly, and acted on it. */
bool thrashes(const struct suspect *suspect);
/* The repeated faults; and the first ones too, where most of the allocation bounces. */
struct episode claim_bounce(struct suspect *suspect);
/* With the advice for a flag or a counter before it, if the target is that small. */
const char *advice_for_bounce(const struct finding_target *target, const char *advice,
                              struct arena *arena);

/* Distinct bytes that GPU faults brought or populated. */
int64_t gpu_faulted_bytes(const struct access_pattern *pattern);
/* All that faults moved to that side. */
int64_t demand_bytes(const struct suspect *suspect, enum side to);
/* Whether so many bytes are most of the addresses that the target spans. */
bool is_dense(const struct finding_target *target, int64_t bytes);
/* One thread faulted on enough blocks for several to share. */
bool could_use_threads(const struct suspect *suspect, const struct cpu_faults *faults,
                       struct episode episode, int64_t bytes);
/* Whether umscope_to_gpu and umscope_to_host are known to help this memory on this machine. */
bool library_can_move(const struct suspect *suspect);
/* Of the code that made the allocation. */
enum trace_language suspect_language(const struct suspect *suspect);
/* "it", unless the target is well short of its allocation. */
const char *it_or_its_part(const struct suspect *suspect, const struct finding_target *target,
                           struct arena *arena);
/* " at main (sum.cu:30)", or "" if the line is not known. */
const char *at_its_line(const struct finding_target *target, struct arena *arena);

/* For `explain`. */
#define WORDS(...) arena_format(arena, __VA_ARGS__)
#define BYTES(value) format_bytes(value).text
#define COUNT(value) format_count(value).text
#define TIME(value) format_time((double)(value)).text

#endif
