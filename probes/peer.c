/* Data that this GPU wrote, read by the next one. Streams belong to one GPU, so the default one is
 * used. */
#include <stdio.h>

#include "model/budget.h"
#include "pattern.h"

enum way {
    DIRECT,
    STAGED,
    DEMAND,
    PREFETCH,
};

/* False, after skipping the case, if `device` has no room. Leaves it selected. */
static bool select_with_room(struct trial *trial, int device)
{
    gpu_select(device);
    bool room = ROUND_UP(trial->bytes, UVM_BLOCK) <= budget_of(gpu_free_bytes());
    if (!room)
        trial_skip(trial, "the size is over the budget of GPU %d", device);
    return room;
}

static void sum_here(struct trial *trial, const uint64_t *words, uint64_t *total)
{
    gpu_sum_words(words, trial->words, total, NULL);
    verify_total(total, pattern_sum(trial->words, trial->seed));
}

static void copy_to_peer(struct trial *trial, const uint64_t *source, int peer)
{
    if (trial->option == DIRECT && !gpu_can_reach_peer(peer, trial->gpu.id)) {
        trial_skip(trial, "GPU %d has no peer access to GPU %d", peer, trial->gpu.id);
        return;
    }
    uint64_t *target = trial_buffer(trial, DEVICE, trial->bytes), *total = new_total(trial);
    uint64_t *staging = trial->option == STAGED ? trial_buffer(trial, PINNED, trial->bytes) : NULL;
    if (!staging)
        gpu_set_peer_access(trial->gpu.id, true);
    phase_begin(trial, "to-peer", trial->bytes);
    if (staging)
        gpu_copy(staging, source, trial->bytes);
    gpu_copy(target, staging ? staging : source, trial->bytes);
    phase_end(trial);
    expect_moved(trial, 0, 0);
    if (!staging)
        gpu_set_peer_access(trial->gpu.id, false);
    sum_here(trial, target, total);
}

static void migrate_to_peer(struct trial *trial, const uint64_t *words, int peer)
{
    uint64_t *total = new_total(trial);
    phase_begin(trial, "to-peer", trial->bytes);
    if (trial->option == PREFETCH)
        gpu_prefetch(words, trial->bytes, (struct place){PLACE_GPU, peer}, NULL);
    gpu_sum_words(words, trial->words, total, NULL);
    phase_end(trial);
    verify_total(total, pattern_sum(trial->words, trial->seed));
    expect_gpu_faults(trial, trial->option == DEMAND);
    /* Without peer access the driver stages the pages in host memory. */
    if (trial->mobility == MIGRATES && trial->option == PREFETCH)
        expect(trial, gpu_can_reach_peer(peer, trial->gpu.id) ? COUNT_D2D_BYTES : COUNT_H2D_BYTES,
               EXACTLY, trial->bytes);
}

static void move_to_peer(struct trial *trial)
{
    int peer = (trial->gpu.id + 1) % trial->device_count;
    uint64_t *words = trial_buffer(trial, trial->allocator, trial->bytes);
    if (trial->allocator != DEVICE)
        prefetch_all(trial, words, trial->gpu);
    pattern_write_on_gpu(trial, words);
    gpu_wait();
    if (select_with_room(trial, peer))
        (trial->allocator == DEVICE ? copy_to_peer : migrate_to_peer)(trial, words, peer);
    gpu_select(trial->gpu.id);
}

/* Where the driver claims access, a kernel proves it. */
static void read_from_peers(struct trial *trial, int owner, const uint64_t *words)
{
    for (int reader = 0; reader < trial->device_count; reader++) {
        if (reader == owner)
            continue;
        bool reaches = gpu_can_reach_peer(reader, owner);
        if (reaches) {
            gpu_select(reader);
            gpu_set_peer_access(owner, true);
            sum_here(trial, words, new_total(trial));
            gpu_set_peer_access(owner, false);
        }
        char name[64];
        snprintf(name, sizeof name, "GPU %d can read GPU %d", reader, owner);
        metric(trial, name, "count", reaches);
    }
}

static void map_peer_access(struct trial *trial)
{
    phase_begin(trial, "all-pairs", 0);
    for (int owner = 0; owner < trial->device_count && select_with_room(trial, owner); owner++) {
        uint64_t *words = trial_buffer(trial, DEVICE, trial->bytes);
        gpu_fill_words(words, trial->words, ++trial->seed, PATTERN_STEP, NULL);
        gpu_wait();
        read_from_peers(trial, owner, words);
    }
    gpu_select(trial->gpu.id);
    phase_end(trial);
    expect_moved(trial, 0, 0);
}

const struct probe peer_probe = {
    .name = "peer",
    .question = "How should data get from one GPU to another?",
    .run = move_to_peer,
    .headline = "to-peer",
    .baseline = "device/staged",
    .sizes = "256M",
    .buffers = 1,
    .variants =
        (const struct variant[]){
            {"staged", "Two copies, through pinned host memory", ON(DEVICE), NEEDS_SECOND_GPU,
             .option = STAGED},
            {"direct", "One copy, with peer access", ON(DEVICE), NEEDS_SECOND_GPU,
             .option = DIRECT},
            {"demand", "The second GPU faults the pages over", ON_UNIFIED,
             NEEDS_SECOND_GPU | NEEDS_PAGING, DEMAND, .suites = "demand"},
            {"prefetch", "A prefetch to the second GPU", ON_UNIFIED,
             NEEDS_SECOND_GPU | NEEDS_PAGING, PREFETCH, .suites = "prefetch"},
            {"matrix", "Which GPUs can read which others' memory", ON(DEVICE), NEEDS_SECOND_GPU,
             .run = map_peer_access, .headline = "all-pairs", .sizes = "2M"},
            {0},
        },
};
