/* y += x, `reuse` times over, from data on the CPU to results on the CPU. The size is each array's.
 */
#include "kernels.h"
#include "pattern.h"

enum way {
    ON_CPU,
    COPY,
    DEMAND,
    PREFETCH,
};

/* Small whole numbers, so that sums of floats are exact in any order. */
#define LARGEST_INPUT 251
#define MOST_REUSE 4096
/* A fixed inner length lets compilers vectorise at -O2, as the CPU deserves. */
#define RUN 1024

struct vectors {
    float *x, *y;
    size_t count;
};

static float input(uint64_t seed, size_t index)
{
    return (float)((seed % LARGEST_INPUT + index) % LARGEST_INPUT);
}

static struct vectors new_vectors(struct trial *trial, enum allocator allocator)
{
    struct vectors vectors = {.count = trial->bytes / sizeof(float)};
    vectors.x = trial_buffer(trial, allocator, trial->bytes);
    vectors.y = trial_buffer(trial, allocator, trial->bytes);
    return vectors;
}

static void initialise(const struct trial *trial, struct vectors host)
{
    for (size_t i = 0; i < host.count; i++) {
        host.x[i] = input(trial->seed, i);
        host.y[i] = 2;
    }
}

static void verify_sums(const struct trial *trial, struct vectors host, int64_t reuse,
                        size_t stride)
{
    uint64_t wrong = 0;
    for (size_t i = 0; i < host.count; i += stride)
        wrong += host.y[i] != 2 + (float)reuse * input(trial->seed, i);
    verify("the number of wrong sums", wrong, 0);
}

__attribute__((noinline)) static void add_on_cpu(const float *restrict x, float *restrict y,
                                                 size_t count)
{
    for (size_t start = 0; start < count; start += RUN)
        for (size_t i = 0; i < RUN; i++)
            y[start + i] += x[start + i];
}

static void add_on_gpu(struct trial *trial, struct vectors host, struct vectors device,
                       int64_t reuse)
{
    if (trial->option == COPY) {
        gpu_copy_async(device.x, host.x, trial->bytes, trial->stream);
        gpu_copy_async(device.y, host.y, trial->bytes, trial->stream);
    } else if (trial->option == PREFETCH) {
        prefetch_all(trial, host.x, trial->gpu);
        prefetch_all(trial, host.y, trial->gpu);
    }
    for (int64_t turn = 0; turn < reuse; turn++)
        launch("vector_add", WHOLE_GPU, trial->stream,
               &(struct vector_arguments){device.x, device.y, device.count});
    if (trial->option == COPY)
        gpu_copy_async(host.y, device.y, trial->bytes, trial->stream);
    else if (trial->option == PREFETCH)
        prefetch_all(trial, host.y, THE_CPU);
    gpu_stream_wait(trial->stream);
}

static void expect_two_in_one_out(struct trial *trial)
{
    expect_moved(trial, 2 * trial->bytes, trial->bytes);
    expect_gpu_faults(trial, trial->option == DEMAND);
}

static void add_vectors(struct trial *trial)
{
    int64_t reuse = trial_parameter(trial, "reuse");
    struct vectors host = new_vectors(trial, trial->allocator);
    struct vectors device = trial->option == COPY ? new_vectors(trial, DEVICE) : host;
    initialise(trial, host);

    phase_begin(trial, "end-to-end", 3 * trial->bytes * (size_t)reuse);
    for (int64_t turn = 0; trial->option == ON_CPU && turn < reuse; turn++)
        add_on_cpu(host.x, host.y, host.count);
    if (trial->option != ON_CPU)
        add_on_gpu(trial, host, device, reuse);
    verify_sums(trial, host, reuse, trial->page_size / sizeof(float));
    phase_end(trial);
    expect_two_in_one_out(trial);
    verify_sums(trial, host, reuse, 1);
}

const struct probe vector_add_probe = {
    .name = "vector-add",
    .question = "From what size and reuse does the GPU beat one CPU core, transfers included?",
    .run = add_vectors,
    .headline = "end-to-end",
    .baseline = "pageable/cpu",
    .sizes = "16K..16M:x8",
    .buffers = 2,
    .repetitions = 3,
#define REUSE .parameters = {{"reuse", "1,8,64", 1, MOST_REUSE, false}}
    .variants =
        (const struct variant[]){
            {"cpu", "One CPU core", ON(PAGEABLE), .option = ON_CPU, REUSE},
            {"copy", "Copies in and out", ON(PINNED), .option = COPY, REUSE},
            {"demand", "Faults in and out", ON_UNIFIED, .option = DEMAND, .suites = "demand",
             REUSE},
            {"prefetch", "Prefetches in and out", ON_UNIFIED, NEEDS_PAGING, PREFETCH,
             .suites = "prefetch", REUSE},
            {0},
        },
};

/* As a profiler would see the whole of that first program: initialise, add once, check. */
static void add_as_a_beginner(struct trial *trial)
{
    struct vectors host = new_vectors(trial, trial->allocator);
    phase_begin(trial, "whole-program", 0);
    initialise(trial, host);
    add_on_gpu(trial, host, host, 1);
    verify_sums(trial, host, 1, 1);
    phase_end(trial);
    expect_two_in_one_out(trial);
    size_t blocks_faulted = (trial->option == DEMAND ? 3 : 2) * DIVIDE_UP(trial->bytes, UVM_BLOCK);
    metric(trial, "CPU faults", "count", phase_count(trial, COUNT_CPU_FAULTS));
    metric_predicted(trial, "six for each 2 MiB the CPU writes first or faults back",
                     6 * (double)blocks_faulted, 0);
}

const struct probe beginner_probe = {
    .name = "beginner",
    .question =
        "Does NVIDIA's beginner example, which adds two 4 MiB arrays, count here as published?",
    .run = add_as_a_beginner,
    .headline = "whole-program",
    .baseline = "managed/demand",
    .sizes = "4M",
    .buffers = 2,
    .variants =
        (const struct variant[]){
            {"demand", "Published: 8 MiB in, 4 MiB out, 36 CPU faults", ON(MANAGED),
             .option = DEMAND, .suites = "demand"},
            {"prefetch", "Published: no GPU faults", ON(MANAGED), NEEDS_PAGING, PREFETCH,
             .suites = "prefetch"},
            {0},
        },
};
