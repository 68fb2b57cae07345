/* Host pages on the GPU's own NUMA node, against pages on the others. */
#include <math.h>
#include <stdio.h>

#include "gpu/buffer.h"
#include "gpu/host_nodes.h"
#include "pattern.h"

enum reach {
    NEAREST,
    FARTHEST,
    EVERY_NODE,
};

/* NO_NODE, after skipping the case, where the kernel gives no NUMA facts. */
static int choose_node(struct trial *trial)
{
    int rank = 0;
    while (trial->option == FARTHEST &&
           host_node_by_distance(trial->near_node, rank + 1) != NO_NODE)
        rank++;
    int node = host_node_by_distance(trial->near_node, rank);
    if (node == NO_NODE)
        trial_skip(trial, "the GPU's NUMA node is not known here");
    return node;
}

/* Fails the case on a page elsewhere. Gives the pages checked, or NaN if the kernel will not say.
 */
static double verify_placement(const struct trial *trial, const uint64_t *words, int node)
{
    size_t checked = 0;
    for (size_t offset = 0; offset < trial->bytes; offset += UVM_BLOCK / 4, checked++) {
        int found = host_node_of((const char *)words + offset);
        if (found == NO_NODE)
            return NAN;
        if (found != node)
            gpu_fail("a page meant for NUMA node %d is on node %d", node, found);
    }
    return (double)checked;
}

/* A buffer of its own for each node, since pages that exist do not follow a new policy. */
static bool copy_from_node(struct trial *trial, int node, const char *phase, uint64_t *on_gpu,
                           uint64_t *total)
{
    struct error error;
    struct buffer host = buffer_alloc(PAGEABLE, trial->bytes);
    if (!host_place(host.memory, host.reserved, node, &error)) {
        buffer_free(host);
        trial_skip(trial, "%s", error.message);
        return false;
    }
    pattern_write(host.memory, trial->words, ++trial->seed);
    double checked = verify_placement(trial, host.memory, node);
    gpu_register(host.memory, trial->bytes);
    phase_begin(trial, phase, trial->bytes);
    gpu_copy(on_gpu, host.memory, trial->bytes);
    double time = phase_end(trial);
    expect_moved(trial, 0, 0);
    gpu_sum_words(on_gpu, trial->words, total, trial->stream);
    verify_total(total, pattern_sum(trial->words, trial->seed));
    gpu_unregister(host.memory);
    buffer_free(host);

    char name[64];
    snprintf(name, sizeof name, "from node %d, at distance %d", node,
             host_node_distance(trial->near_node, node));
    metric(trial, name, "GB/s", (double)trial->bytes / time);
    snprintf(name, sizeof name, "pages verified on node %d", node);
    metric(trial, name, "count", checked);
    return true;
}

static void copy_from_nodes(struct trial *trial)
{
    int node = choose_node(trial);
    uint64_t *total = new_total(trial), *on_gpu = trial_buffer(trial, DEVICE, trial->bytes);
    char phase[32] = "to-gpu";
    for (int rank = 1; node != NO_NODE && copy_from_node(trial, node, phase, on_gpu, total);
         rank++) {
        node =
            trial->option == EVERY_NODE ? host_node_by_distance(trial->near_node, rank) : NO_NODE;
        snprintf(phase, sizeof phase, "from-node-%d", node);
    }
}

/* The GPU writes first, so that the prefetch is what allocates the host's pages. */
static void prefetch_to_node(struct trial *trial)
{
    int node = choose_node(trial);
    if (node == NO_NODE)
        return;
    uint64_t *words = trial_buffer(trial, trial->allocator, trial->bytes);
    prefetch_all(trial, words, trial->gpu);
    pattern_write_on_gpu(trial, words);

    phase_begin(trial, "to-node", trial->bytes);
    prefetch_all(trial, words, (struct place){PLACE_HOST_NODE, node});
    phase_end(trial);
    expect_moved(trial, 0, trial->bytes);
    pattern_verify(words, trial->words, trial->seed);
    metric(trial, "pages verified on the node", "count", verify_placement(trial, words, node));

    phase_begin(trial, "to-gpu", trial->bytes);
    prefetch_all(trial, words, trial->gpu);
    phase_end(trial);
    expect_moved(trial, trial->bytes, 0);
}

#define NODE_PREFETCH (NEEDS_PAGING | NEEDS_NODE_PREFETCH)

const struct probe numa_probe = {
    .name = "numa",
    .question = "Does it matter which NUMA node the host's pages are on?",
    .run = copy_from_nodes,
    .headline = "to-gpu",
    .baseline = "registered/near",
    .sizes = "128M",
    .buffers = 1,
    .repetitions = 3,
    .variants =
        (const struct variant[]){
            {"near", "A copy from the GPU's own node", ON(REGISTERED), .option = NEAREST},
            {"far", "A copy from the farthest node", ON(REGISTERED), NEEDS_SECOND_NODE,
             .option = FARTHEST},
            {"every-node", "A copy from each node in turn", ON(REGISTERED), NEEDS_SECOND_NODE,
             .option = EVERY_NODE},
            {"prefetch-near", "A prefetch to the GPU's own node, and back", ON_UNIFIED,
             NODE_PREFETCH, NEAREST, "prefetch", .run = prefetch_to_node},
            {"prefetch-far", "A prefetch to the farthest node, and back", ON_UNIFIED,
             NODE_PREFETCH | NEEDS_SECOND_NODE, FARTHEST, "prefetch", .run = prefetch_to_node},
            {0},
        },
};
