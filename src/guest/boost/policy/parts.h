/* What the policy's files share. */
#ifndef UMSCOPE_GUEST_BOOST_POLICY_PARTS_H
#define UMSCOPE_GUEST_BOOST_POLICY_PARTS_H

#include "guest/boost/policy/booster.h"

static inline void account(struct booster *booster, enum account_item item, uint64_t amount)
{
    atomic_fetch_add_explicit(&booster->control->account[item], (int64_t)amount,
                              memory_order_relaxed);
}

static inline void blocks_include(struct blocks *blocks, uint32_t block)
{
    blocks->from = blocks->from < blocks->end ? SMALLER(blocks->from, block) : block;
    blocks->end = LARGER(blocks->end, block + 1);
}

/* regions.c: the regions, their rules, and where their blocks are. */

struct region *region_at(const struct booster *booster, uint64_t address);
/* The first that overlaps the bytes, or NULL. */
struct region *region_within(const struct booster *booster, uint64_t address, uint64_t bytes);
/* In no list yet. NULL if there is no memory. */
struct region *region_new(struct booster *booster, uint64_t address, uint64_t bytes);
struct control_rule *region_rule_for(const struct booster *booster,
                                     const struct trace_allocation *allocation);
void region_apply_rule(struct booster *booster, struct region *region,
                       const struct trace_allocation *allocation);
/* False if there is no room. Nothing may overlap it. */
bool region_list(struct booster *booster, struct region *region);
/* Takes it out of the lists; the caller frees it. */
void region_unlist(struct booster *booster, struct region *region);
/* For --save-plan. NULL if no lesson can be kept. */
struct control_lesson *region_lesson(struct booster *booster, struct region *region);

uint32_t block_of(const struct region *region, uint64_t address);
/* With block_count, the end of the region. */
uint64_t block_start(const struct region *region, uint32_t block);
uint64_t block_bytes(const struct region *region, uint32_t block);
bool page_is_on_host(const struct booster *booster, uint64_t address);
bool block_is_entered(const struct booster *booster, const struct region *region, uint32_t block);
/* -1 if that cannot be told. */
int64_t block_bytes_on_host(const struct booster *booster, const struct region *region,
                            uint32_t block);
uint32_t block_print(const struct booster *booster, const struct region *region, uint32_t block);
void block_arrive(struct booster *booster, struct region *region, uint32_t block);
/* Brings its place up to date. Returns whether it has just arrived on the host. */
bool block_refresh(struct booster *booster, struct region *region, uint32_t block);
/* Whether a kernel has taken nearly all of a block that was on the host; if so it is away from now
 * on. */
bool block_was_taken(const struct booster *booster, struct region *region, uint32_t block);

/* False if it is full. */
bool short_list_add(struct short_list *list, const struct region *region);
/* Drops the regions that are gone, and those for which `stays` is false. */
void short_list_visit(struct booster *booster, struct short_list *list,
                      bool (*stays)(struct booster *, struct region *, void *context),
                      void *context);

struct move move_of_block(const struct region *region, uint32_t block, enum trace_call_kind kind);
/* False if there is no room. */
bool moves_add(struct moves *moves, struct move move);

/* read_ahead.c: following the CPU. */

/* One look at the markers, and at a share of all blocks. Returns whether the CPU had moved on. */
bool read_ahead_look(struct booster *booster);
/* The region is being launched on, hinted, split or freed. */
void read_ahead_end_round(struct booster *booster, struct region *region);
/* Pages stay read-only once the advice is gone. Helpers take those faults for a CPU that writes. */
void read_ahead_mend(struct booster *booster, struct region *region, struct blocks blocks);
void read_ahead_note_launch(struct booster *booster, struct region *region);
void read_ahead_note_wait(struct booster *booster, struct region *region);

/* prefetch.c: what to move before a launch. */

/* One region that a launch may use. */
struct visit {
    struct region *region;
    uint64_t pointer, threads;
    enum {
        REACHED_BY_ARGUMENT,
        REACHED_BY_PLAN,
        REACHED_BEFORE
    } how;
    bool is_passed_over; /* its pages are not looked at for this launch */
    /* From prefetch_survey. */
    bool is_surveyed;
    struct blocks blocks; /* on the host, with nothing decided about them */
    uint32_t returned;    /* of those, the ones that are back from the GPU */
    uint64_t bytes_on_host;
    uint64_t bytes_expected; /* of those, what has just arrived and kernels have been taking */
    bool is_trifle;          /* from hidden_weigh */
};

/* With what a block that is on the host held when it was last there. */
void prefetch_compare_content(struct booster *booster, struct region *region, uint32_t at);
void prefetch_survey(struct booster *booster, struct visit *visit);
void prefetch_choose(struct booster *booster, const struct visit *visit, int device,
                     struct moves *moves);
/* After a wait: learns which spared blocks the kernels took. */
void prefetch_judge(struct booster *booster, struct region *region);
bool prefetch_is_allowed(const struct booster *booster, const struct region *region);

/* fresh.c: small allocations whose pages have yet to be created. */

/* Before the region is listed. */
void fresh_note_allocation(struct booster *booster, struct region *region);
void fresh_choose(struct booster *booster, const struct visit *visit, struct moves *moves);

/* hidden.c: regions that kernels reach through other memory. */

void hidden_note_arrival(struct booster *booster, struct region *region);
/* Returns whether the kernel is known to take it. Otherwise it may begin to watch. */
bool hidden_note_launch(struct booster *booster, struct region *region,
                        const struct launch *launch);
/* After the surveys: whether what the kernel is expected to take is worth a prefetch at all. */
void hidden_weigh(struct visit *visits, size_t count);
void hidden_note_wait(struct booster *booster, struct region *region);

/* sharing.c and sharing_trial.c: regions that both sides only read. */

/* Advises those of the blocks that have come back unchanged, or with `all`, every one. */
void sharing_give(struct booster *booster, struct region *region, struct blocks blocks, bool all,
                  struct moves *moves);
void sharing_take_back(struct booster *booster, struct region *region, struct moves *moves);
/* Whether there is a sign that either side has written it. A probe costs a page its copy. */
bool sharing_was_written(struct booster *booster, struct region *region, bool with_probe);
/* Before a launch that uses it: has the GPU's copy made, and checks a little of the content. */
void sharing_note_launch(struct booster *booster, struct region *region, struct moves *moves);
/* The driver has the advice for these bytes. */
void sharing_note_advice(struct booster *booster, uint64_t address, uint64_t bytes);
/* With each look; the process has taken so many more faults. Returns the longest pause it can bear.
 */
int64_t sharing_guard(struct booster *booster, int64_t faults, struct moves *moves);

void trial_note_launch(struct booster *booster, const struct launch *launch,
                       const struct visit *visits, size_t count, struct moves *moves);
/* Ends a trial whose round has gone on far too long. */
void trial_check_time(struct booster *booster, struct moves *moves);
bool trial_is_running(const struct booster *booster);

void round_times_add(struct round_times *times, int64_t time);
int64_t round_times_median(const struct round_times *times);
/* Whether the difference between the two is known to within a tenth or so. */
bool round_times_differ_clearly(const struct round_times *slower, const struct round_times *faster);

/* attention.c: when launches and waits are worth hooking, and memory worth looking at. */

bool has_spare_cpus(const struct booster *booster);
/* Accepts NULL. */
void attention_note_allocation(struct booster *booster, const struct region *region);
void attention_note_launch(struct booster *booster, bool was_useful);
void attention_note_wait(struct booster *booster);

/* hot_page.c. Returns whether it needs to see more launches. */
bool hot_page_choose(struct booster *booster, const struct visit *visit, struct moves *moves);

#endif
