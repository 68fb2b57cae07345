/* Sorting a file of 64-bit keys on the GPU, from the page cache to a result the CPU has checked. */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

#include "gpu/buffer.h"
#include "kernels.h"
#include "pattern.h"

static void make_keys(const struct trial *trial, uint64_t *keys)
{
    for (size_t i = 0; i < trial->words; i++)
        keys[i] = scramble(trial->seed + i);
}

/* The same for any order of the same keys. */
static uint64_t fingerprint(const uint64_t *keys, size_t count)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += scramble(keys[i]);
    return sum;
}

/* A bitonic network that always orders upwards, which lets it take any number of keys. */
static void sort_on_gpu(struct trial *trial, uint64_t *keys)
{
    for (size_t width = 2; width / 2 < trial->words; width *= 2) {
        launch("sort_step", WHOLE_GPU, trial->stream,
               &(struct sort_arguments){keys, trial->words, width - 1});
        for (size_t distance = width / 4; distance > 0; distance /= 2)
            launch("sort_step", WHOLE_GPU, trial->stream,
                   &(struct sort_arguments){keys, trial->words, distance});
    }
    gpu_stream_wait(trial->stream);
}

static void verify_order(const uint64_t *keys, size_t count)
{
    uint64_t descents = 0;
    for (size_t i = 1; i < count; i++)
        descents += keys[i - 1] > keys[i];
    verify("the number of keys out of order", descents, 0);
}

static FILE *write_file(const struct trial *trial, const uint64_t *keys)
{
    FILE *file = fdopen(buffer_scratch_file(trial->bytes), "w+");
    if (!file || fwrite(keys, 1, trial->bytes, file) != trial->bytes ||
        fseek(file, 0, SEEK_SET) != 0)
        gpu_fail("cannot write the file to sort: %s", strerror(errno));
    return file;
}

static void sort_file(struct trial *trial)
{
    bool mapped = trial->allocator == MMAP_FILE, copied = !allocator_is_unified(trial->allocator);
    uint64_t *keys = trial_buffer(trial, trial->allocator, trial->bytes);
    uint64_t *on_gpu = copied ? trial_buffer(trial, DEVICE, trial->bytes) : keys;
    uint64_t *original = mapped ? keys : trial_buffer(trial, PAGEABLE, trial->bytes);
    make_keys(trial, original);
    uint64_t before = fingerprint(original, trial->words);
    FILE *file = mapped ? NULL : write_file(trial, original);
    if (mapped) /* the keys stay in the file, and the mapping is as new */
        madvise(keys, trial->bytes, MADV_DONTNEED);

    phase_begin(trial, "sort-file", trial->bytes);
    if (file && fread(keys, 1, trial->bytes, file) != trial->bytes)
        gpu_fail("cannot read the file to sort: %s", strerror(errno));
    if (copied)
        gpu_copy_async(on_gpu, keys, trial->bytes, trial->stream);
    sort_on_gpu(trial, on_gpu);
    if (copied)
        gpu_copy(keys, on_gpu, trial->bytes);
    verify_order(keys, trial->words);
    phase_end(trial);
    expect_moved(trial, trial->bytes, trial->bytes);
    verify("the fingerprint of the sorted keys", fingerprint(keys, trial->words), before);
    if (file)
        fclose(file);
}

const struct probe sort_probe = {
    .name = "sort",
    .question = "What is the cheapest way to sort a file on the GPU?",
    .run = sort_file,
    .headline = "sort-file",
    .baseline = "pageable/copy",
    .sizes = "32M",
    .buffers = 2,
    .repetitions = 3,
    .variants =
        (const struct variant[]){
            {"copy", "fread, then copies in and out", .allocators = ON(PAGEABLE) | ON(PINNED)},
            {"fread", "fread into memory that the kernel uses directly", ON_UNIFIED, NEEDS_PAGING,
             .suites = "demand"},
            {"in-place", "The kernel sorts the mapped file", .allocators = ON(MMAP_FILE)},
            {0},
        },
};
