#include "simulator.h"

#include <assert.h>
#include <stdlib.h>

/* Nanoseconds. A page is 4 KiB. */
#define CPU_FAULT 30000         /* as each write to a read-mostly page costs */
#define CPU_PAGE_POPULATED 2500 /* 186 ms for 256 MiB, with its faults */
#define CPU_PAGE_FETCHED 750    /* 72 ms */
#define CPU_PAGE_USED 300
#define GPU_PAGE_FAULTED INT64_C(560)   /* 37 ms */
#define GPU_PAGE_POPULATED INT64_C(340) /* 31 ms for 354 MiB */
/* A kernel's write to a read-mostly copy; a guess from one launch of a public program. */
#define GPU_PAGE_COLLAPSED INT64_C(4000)
#define PAGE_PREFETCHED INT64_C(100) /* 6.8 ms */
#define CALL INT64_C(5000)
#define HOOK 3000
/* Six helpers together are about three times as fast as one thread. */
#define HELPER_BLOCK 1500000

static struct sim_block *block_at(struct sim *sim, uint64_t address)
{
    for (struct buffer *buffer = sim->buffers; buffer < sim->buffers + MOST_BUFFERS; buffer++)
        if (address - buffer->address < buffer->bytes)
            return &buffer->blocks[(address - buffer->address) / UVM_BLOCK];
    abort(); /* the booster has touched memory that is not the program's */
}

static uint64_t bytes_of(struct block_mask mask)
{
    return mask_count(mask) * BIT_BYTES;
}

static struct block_mask pages_of(uint64_t address, uint64_t bytes)
{
    return mask_of_bytes(address - address % UVM_BLOCK, address, address + bytes);
}

static bool cpu_may(const struct sim_block *block, unsigned bit, bool write)
{
    return mask_has(&block->model.resident[SIDE_CPU], bit) &&
           !(write && mask_has(&block->model.resident[SIDE_GPU], bit));
}

/* Returns its cost. */
static int64_t cpu_fault(struct sim *sim, struct sim_block *block, unsigned bit, bool write)
{
    struct block_model *model = &block->model;
    struct fault_set fault = {.side = SIDE_CPU};
    unsigned before = mask_count(model->resident[SIDE_CPU]);
    mask_set(&fault.faulted, bit);
    fault.written = write ? fault.faulted : fault.written;
    sim->on_gpu -= bytes_of(model->resident[SIDE_GPU]);
    unsigned copied = mask_count(model_serve_faults(model, &fault));
    sim->on_gpu += bytes_of(model->resident[SIDE_GPU]);
    sim->faults++;
    return CPU_FAULT + copied * CPU_PAGE_FETCHED +
           (mask_count(model->resident[SIDE_CPU]) - before - copied) * CPU_PAGE_POPULATED;
}

static int64_t bytes_on_host(void *context, uint64_t address, uint64_t bytes)
{
    struct sim *sim = context;
    struct block_mask asked = pages_of(address, bytes);
    unsigned present =
        mask_count(mask_and(block_at(sim, address)->model.resident[SIDE_CPU], asked));
    sim->reads += 2 + bytes / (256 * KIB) / 8 * 7; /* 2 microseconds, and 9 for a whole block */
    return (int64_t)(present == mask_count(asked) ? bytes : present * BIT_BYTES);
}

static uint32_t print(void *context, uint64_t address, uint64_t bytes)
{
    assert(bytes_on_host(context, address, bytes) == (int64_t)bytes);
    return 1 + block_at(context, address)->content;
}

static bool was_writable(void *context, uint64_t address)
{
    struct sim_block *block = block_at(context, address);
    bool writable = cpu_may(block, bit_of(address), true);
    if (!writable)
        cpu_fault(context, block, bit_of(address), true);
    return writable;
}

struct sim *sim_new(bool boosted)
{
    struct sim *sim = calloc(1, sizeof *sim);
    struct control *control = calloc(1, sizeof *control);
    assert(sim && control);
    control->otherwise = TREATMENT_AUTO;
    sim->boosted = boosted;
    sim->gpu_bytes = 80 * GIB;
    sim->next_address = GIB;
    sim->booster.control = control;
    sim->booster.senses = (struct senses){sim, bytes_on_host, print, was_writable};
    sim->booster.helpers = 6;
    sim->booster.cpus = 16;
    sim->booster.host_room = 100 * GIB;
    if (!booster_begin(&sim->booster, 0))
        abort();
    return sim;
}

void sim_delete(struct sim *sim)
{
    booster_end(&sim->booster);
    for (size_t i = 0; i < MOST_BUFFERS; i++)
        free(sim->buffers[i].blocks);
    free(sim->booster.control);
    free(sim);
}

static uint64_t gpu_free(const struct sim *sim)
{
    return sim->gpu_bytes - SMALLER(sim->on_gpu + sim->neighbour_bytes, sim->gpu_bytes);
}

/* uvm_va_block_unset_read_duplication keeps the first copy that it finds, which is the CPU's. */
static int64_t apply(struct sim *sim, enum trace_call_kind kind, uint64_t address, uint64_t bytes)
{
    int64_t cost = CALL;
    for (uint64_t end = address + bytes; address < end;
         address = ROUND_UP(address + 1, UVM_BLOCK)) {
        struct block_model *model = &block_at(sim, address)->model;
        struct block_mask pages = pages_of(address, end - address);
        sim->on_gpu -= bytes_of(model->resident[SIDE_GPU]);
        if (kind == CALL_PREFETCH)
            cost += mask_count(model_prefetch(model, pages, SIDE_GPU)) * PAGE_PREFETCHED;
        else if (kind == CALL_SET_READ_MOSTLY)
            model->read_mostly = mask_or(model->read_mostly, pages);
        if (kind == CALL_UNSET_READ_MOSTLY) {
            model->read_mostly = mask_without(model->read_mostly, pages);
            model->resident[SIDE_GPU] =
                mask_without(model->resident[SIDE_GPU], mask_and(model->resident[SIDE_CPU], pages));
        }
        sim->on_gpu += bytes_of(model->resident[SIDE_GPU]);
    }
    return cost;
}

/* Returns their cost. */
static int64_t make_moves(struct sim *sim, struct moves *moves)
{
    int64_t cost = 0;
    if (moves_need_room(moves))
        booster_admit(&sim->booster, (struct gpu_memory){gpu_free(sim), sim->gpu_bytes}, moves);
    for (const struct move *move = moves->items; move < moves->items + moves->count; move++) {
        uint64_t room = gpu_free(sim), before = sim->on_gpu;
        if (move->outcome == CALL_DONE)
            cost += apply(sim, move->kind, move->address, move->bytes);
        sim->overfilling_moves += move->purpose != MOVE_HOT_PAGE && sim->on_gpu > before + room;
        booster_note_outcome(&sim->booster, move);
    }
    return cost;
}

static void finish_job(struct sim *sim, const struct job *job)
{
    for (uint64_t at = job->address; at < job->address + job->bytes; at += BIT_BYTES)
        if (!cpu_may(block_at(sim, at), bit_of(at), true))
            cpu_fault(sim, block_at(sim, at), bit_of(at), true);
    booster_finish_job(&sim->booster, job, job->bytes);
}

/* Returns when the first of them is next due. */
static int64_t run_helpers(struct sim *sim)
{
    int64_t next = INT64_MAX;
    for (struct sim_helper *helper = sim->helpers; helper < sim->helpers + sim->booster.helpers;
         helper++) {
        bool stands = helper->done_at && booster_job_stands(&sim->booster, &helper->job);
        if (stands && helper->done_at <= sim->now)
            finish_job(sim, &helper->job);
        if (!stands || helper->done_at <= sim->now)
            helper->done_at =
                booster_take_job(&sim->booster, &helper->job)
                    ? sim->now + (int64_t)(HELPER_BLOCK * helper->job.bytes / UVM_BLOCK) + 1
                    : 0;
        next = helper->done_at ? SMALLER(next, helper->done_at) : next;
    }
    return next;
}

/* Our threads work while the program's time passes. */
static void pass(struct sim *sim, int64_t duration)
{
    int64_t end = sim->now + duration;
    while (sim->boosted) {
        if (sim->next_look <= sim->now) {
            struct moves moves = {0};
            sim->next_look =
                sim->now +
                booster_look(&sim->booster, (struct moment){sim->now, sim->faults}, &moves);
            end += make_moves(sim, &moves); /* advice stalls every fault meanwhile */
        }
        int64_t helper_due = run_helpers(sim), next = SMALLER(helper_due, sim->next_look);
        if (next > end)
            break;
        sim->now = next;
    }
    sim->now = end;
}

static struct buffer *reserve(struct sim *sim, uint64_t bytes)
{
    struct buffer *buffer = sim->buffers;
    while (buffer->bytes)
        buffer++;
    size_t count = DIVIDE_UP(bytes, UVM_BLOCK);
    *buffer = (struct buffer){sim->next_address, bytes, calloc(count, sizeof *buffer->blocks)};
    buffer->blocks[count - 1].model.missing_tail =
        (unsigned)((count * UVM_BLOCK - bytes) / BIT_BYTES);
    sim->next_address += count * UVM_BLOCK;
    return buffer;
}

static void hand_out(struct sim *sim, uint64_t address, uint64_t bytes)
{
    if (sim->boosted)
        booster_add(&sim->booster,
                    &(struct trace_allocation){
                        .address = address, .bytes = bytes, .site_key = address, .site_ordinal = 1},
                    sim->now);
    pass(sim, 4 * CALL);
}

struct buffer *sim_allocate(struct sim *sim, uint64_t bytes)
{
    struct buffer *buffer = reserve(sim, bytes);
    hand_out(sim, buffer->address, bytes);
    return buffer;
}

struct buffer *sim_take_block(struct sim *sim)
{
    return reserve(sim, UVM_BLOCK);
}

struct use sim_allocate_within(struct sim *sim, struct buffer *block, uint64_t from, uint64_t bytes)
{
    hand_out(sim, block->address + from, bytes);
    return (struct use){block, WRITES, from, .to = from + bytes};
}

void sim_free_within(struct sim *sim, struct use small)
{
    booster_remove(&sim->booster, small.buffer->address + small.from, small.to - small.from);
    pass(sim, 4 * CALL);
}

void sim_free(struct sim *sim, struct buffer *buffer)
{
    booster_remove(&sim->booster, buffer->address, buffer->bytes);
    sim->on_gpu -= sim_resident(buffer, SIDE_GPU);
    /* CUDA hands the last addresses out again. */
    if (ROUND_UP(buffer->address + buffer->bytes, UVM_BLOCK) == sim->next_address)
        sim->next_address = buffer->address;
    free(buffer->blocks);
    *buffer = (struct buffer){0};
    pass(sim, 4 * CALL);
}

void sim_cpu(struct sim *sim, struct buffer *buffer, enum access access, uint64_t from, uint64_t to)
{
    int64_t owed = 0;
    for (uint64_t at = from; at < (to ? to : buffer->bytes); at += BIT_BYTES) {
        struct sim_block *block = &buffer->blocks[at / UVM_BLOCK];
        owed += CPU_PAGE_USED + (cpu_may(block, bit_of(at), access != READS)
                                     ? 0
                                     : cpu_fault(sim, block, bit_of(at), access != READS));
        block->used = true;
        block->content += access == WRITES && at % UVM_BLOCK < ENTERED;
        if (owed >= CPU_FAULT) {
            pass(sim, owed);
            owed = 0;
        }
    }
    pass(sim, owed);
}

void sim_compute(struct sim *sim, int64_t duration, int64_t faults)
{
    for (int step = 0; step < 16; step++) {
        sim->faults += (faults + step) / 16;
        pass(sim, duration / 16);
    }
}

static int64_t gpu_use(struct sim *sim, struct sim_block *block, struct block_mask pages,
                       enum access access)
{
    struct block_model *model = &block->model;
    struct block_mask collapsed =
        mask_and(mask_and(pages, model->read_mostly),
                 access == READS ? (struct block_mask){{0}} : model->resident[SIDE_CPU]);
    struct fault_set faults = {mask_or(mask_without(pages, model->resident[SIDE_GPU]), collapsed),
                               collapsed, SIDE_GPU, 0};
    block->used = true;
    block->content += access == WRITES && mask_find(&pages, 0, true) < ENTERED / BIT_BYTES;
    if (mask_is_empty(faults.faulted))
        return 0;
    unsigned before = mask_count(model->resident[SIDE_GPU]);
    unsigned copied = mask_count(model_serve_faults(model, &faults)),
             added = mask_count(model->resident[SIDE_GPU]) - before;
    sim->on_gpu += added * BIT_BYTES;
    sim->gpu_faulted_blocks++;
    return 10 * CALL + copied * GPU_PAGE_FAULTED + (added - copied) * GPU_PAGE_POPULATED +
           mask_count(collapsed) * GPU_PAGE_COLLAPSED;
}

static int64_t hook_launch(struct sim *sim, const struct kernel *kernel)
{
    struct launch launch = {kernel->id, true, .threads = kernel->threads ? kernel->threads : MIB};
    struct moves moves = {0};
    for (const struct use *use = kernel->uses;
         use < kernel->uses + LENGTH_OF(kernel->uses) && use->buffer; use++)
        if (!use->is_hidden)
            launch.uses.pointers[launch.uses.pointer_count++] =
                (struct pointer_use){use->buffer->address + use->from, launch.threads};
    uint64_t reads = sim->reads;
    booster_launch(&sim->booster, &launch, (struct moment){sim->now, sim->faults}, &moves);
    reads = sim->reads - reads;
    sim->most_reads_in_a_launch = LARGER(sim->most_reads_in_a_launch, reads);
    sim->hooked_launches++;
    return HOOK + (int64_t)reads * MICROSECOND + make_moves(sim, &moves);
}

void sim_launch(struct sim *sim, const struct kernel *kernel)
{
    int64_t cost = CALL + kernel->duration;
    if (sim->boosted && sim->booster.attention >= ATTEND_GLANCE)
        cost += hook_launch(sim, kernel);
    for (const struct use *use = kernel->uses;
         use < kernel->uses + LENGTH_OF(kernel->uses) && use->buffer; use++)
        for (uint64_t at = use->from, end = use->to ? use->to : use->buffer->bytes;
             at < end && !use->is_idle; at = ROUND_UP(at + 1, UVM_BLOCK))
            cost += gpu_use(sim, &use->buffer->blocks[at / UVM_BLOCK], pages_of(at, end - at),
                            use->access);
    pass(sim, cost);
}

void sim_wait(struct sim *sim)
{
    uint64_t reads = sim->reads;
    if (sim->boosted && sim->booster.attention != ATTEND_NOTHING)
        booster_wait(&sim->booster, sim->now);
    pass(sim, CALL + (int64_t)(sim->reads - reads) * MICROSECOND);
}

void sim_prefetch(struct sim *sim, struct buffer *buffer)
{
    struct moves moves = {0};
    int64_t cost = apply(sim, CALL_PREFETCH, buffer->address, buffer->bytes);
    booster_note_hint(&sim->booster, buffer->address, buffer->bytes, HINT_TO_GPU, &moves);
    pass(sim, cost + make_moves(sim, &moves));
}

uint64_t sim_resident(const struct buffer *buffer, enum side side)
{
    uint64_t bytes = 0;
    for (size_t i = 0; i < DIVIDE_UP(buffer->bytes, UVM_BLOCK); i++)
        bytes += bytes_of(buffer->blocks[i].model.resident[side]);
    return bytes;
}

uint64_t sim_read_mostly(const struct buffer *buffer)
{
    uint64_t bytes = 0;
    for (size_t i = 0; i < DIVIDE_UP(buffer->bytes, UVM_BLOCK); i++)
        bytes += bytes_of(buffer->blocks[i].model.read_mostly);
    return bytes;
}

uint64_t sim_wasted(const struct sim *sim, enum side side)
{
    uint64_t bytes = 0;
    for (const struct buffer *buffer = sim->buffers; buffer < sim->buffers + MOST_BUFFERS; buffer++)
        for (size_t i = 0; i < DIVIDE_UP(buffer->bytes, UVM_BLOCK); i++)
            bytes += buffer->blocks[i].used ? 0 : bytes_of(buffer->blocks[i].model.resident[side]);
    return bytes;
}

int64_t sim_account(const struct sim *sim, enum account_item item)
{
    return sim->booster.control->account[item];
}
