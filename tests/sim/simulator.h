/*
 * A program, its helper threads and the driver, in virtual time. The booster's real policy decides;
 * the trace's driver model, which tests/trace checks against recordings from a GPU, says where
 * pages are. Costs are those of one H100 over PCIe 5, so times compare variants and predict
 * nothing.
 *
 * Kernels run to their end within their launch, and the CPU's faults are those of one thread.
 */
#ifndef UMSCOPE_TESTS_SIM_SIMULATOR_H
#define UMSCOPE_TESTS_SIM_SIMULATOR_H

#include "guest/boost/policy/booster.h"
#include "trace/replay/driver_model.h"

struct sim_block {
    struct block_model model;
    uint32_t content; /* changes with each write of new values */
    bool used;        /* by the program, on either side */
};

struct buffer {
    uint64_t address, bytes;
    struct sim_block *blocks;
};

enum access {
    READS,
    WRITES,
    WRITES_THE_SAME, /* the values that are there already, so that the content shows nothing */
};

struct use {
    struct buffer *buffer;
    enum access access;
    uint64_t from, to; /* offsets; `to` 0 for the end */
    bool is_hidden;    /* the kernel is not given the pointer */
    bool is_idle;      /* it is given it, and does not use it */
};

#define MOST_BUFFERS 32

struct kernel {
    uint64_t id;
    uint64_t threads; /* 0 for a million */
    int64_t duration;
    struct use uses[MOST_BUFFERS];
};

struct sim {
    /* Settings. */
    bool boosted;
    uint64_t gpu_bytes, neighbour_bytes; /* the whole GPU, and another process's part of it */

    struct booster booster;
    int64_t now, faults, next_look;
    struct buffer buffers[MOST_BUFFERS];
    uint64_t next_address;
    struct sim_helper {
        struct job job;
        int64_t done_at; /* 0 while it is idle */
    } helpers[MOST_HELPERS];

    /* What happened. */
    uint64_t gpu_faulted_blocks, hooked_launches;
    uint64_t reads, most_reads_in_a_launch; /* microseconds of reading the page tables */
    uint64_t on_gpu;                        /* bytes */
    uint64_t overfilling_moves; /* prefetches that did not fit, and so would have evicted */
};

/* With six helpers and room for everything. Change its settings before the first allocation. */
struct sim *sim_new(bool boosted);
void sim_delete(struct sim *sim);

struct buffer *sim_allocate(struct sim *sim, uint64_t bytes);
void sim_free(struct sim *sim, struct buffer *buffer);
/* A block that CUDA packs small allocations into. Each is told to the booster, and not the block.
 */
struct buffer *sim_take_block(struct sim *sim);
/* Returns a kernel's write to all of it. */
struct use sim_allocate_within(struct sim *sim, struct buffer *block, uint64_t from,
                               uint64_t bytes);
void sim_free_within(struct sim *sim, struct use small);
/* The CPU goes through the offsets in order. */
void sim_cpu(struct sim *sim, struct buffer *buffer, enum access access, uint64_t from,
             uint64_t to);
/* It computes, and takes so many faults on other memory. */
void sim_compute(struct sim *sim, int64_t duration, int64_t faults);
void sim_launch(struct sim *sim, const struct kernel *kernel);
void sim_wait(struct sim *sim);
/* The program's own prefetch to the GPU. */
void sim_prefetch(struct sim *sim, struct buffer *buffer);

uint64_t sim_resident(const struct buffer *buffer, enum side side);
uint64_t sim_read_mostly(const struct buffer *buffer);
/* What is resident on that side in blocks that the program never used. */
uint64_t sim_wasted(const struct sim *sim, enum side side);
int64_t sim_account(const struct sim *sim, enum account_item item);

#endif
