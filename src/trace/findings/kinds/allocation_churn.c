/* One line allocates and frees again and again, and each new buffer has to be populated. */
#include "trace/findings/rule.h"

#define FEWEST_ALLOCATIONS 16
/* A buffer that was kept would have been used at least this often. */
#define FEWEST_REUSES 4

static const struct traced_site *site_of(const struct suspect *suspect)
{
    return &suspect->analysis->sites.items[suspect->allocation->site];
}

static struct episode find(struct suspect *suspect)
{
    const struct traced_allocation *allocation = suspect->allocation;
    const struct traced_site *site = site_of(suspect);
    if (!allocation->site || allocation->part.count > 0 || allocation->end == INT64_MAX ||
        site->allocations < LARGER(FEWEST_ALLOCATIONS, FEWEST_REUSES * site->most_live))
        return NOT_FOUND;
    struct episode life = {1,
                           allocation->call_time,
                           allocation->begin,
                           allocation->end,
                           allocation->address,
                           allocation->address + allocation->bytes - 1};
    life = episode_joined(life, claim(&suspect->unclaimed.first_touches));
    /* What the CPU filled would have to move even if it were kept. */
    return suspect->pattern->demand_bytes[SIDE_GPU] > 0
               ? life
               : episode_joined(life, claim(&suspect->unclaimed.gpu_firsts));
}

static const char *advice_in(enum trace_language language)
{
    if (language == LANGUAGE_CUPY)
        return "Put a caching pool in front of the allocator: give cupy.cuda.set_allocator the "
               "malloc of a cupy.cuda.MemoryPool(cupy.cuda.malloc_managed). Otherwise reuse the "
               "array.";
    if (language == LANGUAGE_PYTHON)
        return "Put a caching pool in front of the allocator. In PyTorch, "
               "change_current_allocator turns the cache off: remove that call, make a "
               "torch.cuda.MemPool(ALLOCATOR.allocator()), and run the work within "
               "torch.cuda.use_mem_pool(POOL). Otherwise reuse the array.";
    return "Allocate it once and reuse it, or take it from a pool.";
}

static struct finding_words explain(const struct suspect *suspect,
                                    const struct finding_target *target, struct arena *arena)
{
    (void)target;
    const struct traced_site *site = site_of(suspect);
    return (struct finding_words){
        "Time goes to allocating and freeing",
        WORDS("That line allocated %s times, and held at most %s at once. Each free waits for the "
              "GPU, and each new buffer faults when it is first used.",
              COUNT(site->allocations), COUNT(site->most_live)),
        .advice = advice_in(site->language), .percent_saved = 100};
}

const struct finding_rule allocation_churn_rule = {find, explain, .user = BY_NOBODY};
