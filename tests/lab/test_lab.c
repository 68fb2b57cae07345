/* The worker's allocators, NUMA placement and the residency reader, against test_hmm's own view. */
#include "support/unit.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/base/limits.h"
#include "common/residency/residency.h"
#include "guest/helpers/nodes.h"
#include "worker/gpu/buffer.h"
#include "worker/gpu/host_nodes.h"

#define PAGE 4096
#define BYTES ((int64_t)UVM_BLOCK)

/* Linux's lib/test_hmm_uapi.h */
struct request {
    uint64_t address, buffer, pages, pages_done, faults;
};
#define MIGRATE_TO_DEVICE _IOWR('H', 2, struct request)
#define SNAPSHOT _IOWR('H', 4, struct request)
#define IS_ON_THIS_DEVICE(flags) (((flags)&0xf0) == 0x20)

static int device;
static struct residency_reader self;
static struct error error;
static unsigned char bounce[BYTES];

static int ask(unsigned long command, const void *memory, int64_t bytes)
{
    return ioctl(
        device, command,
        &(struct request){(uintptr_t)memory, (uintptr_t)bounce, (uint64_t)bytes / PAGE, 0, 0});
}

static int64_t on_device(const void *memory)
{
    int64_t bytes = 0;
    assert_int_equal(ask(SNAPSHOT, memory, BYTES), 0);
    for (int64_t page = 0; page < BYTES / PAGE; page++)
        bytes += IS_ON_THIS_DEVICE(bounce[page]) ? PAGE : 0;
    return bytes;
}

static struct residency residency_of(const void *memory)
{
    struct residency seen;
    assert_true(residency_read(&self, (uintptr_t)memory, BYTES, &seen, &error));
    return seen;
}

/* Returns the device's count, once the reader has been found to agree with it. */
static int64_t agreed(const void *memory)
{
    struct residency seen = residency_of(memory);
    int64_t truth = on_device(memory);
    assert_int_equal(seen.device, truth);
    assert_int_equal(seen.host, BYTES - truth);
    return truth;
}

static bool holds_sevens(const unsigned char *memory)
{
    return memory[0] == 7 && memcmp(memory, memory + 1, BYTES - 1) == 0;
}

static struct buffer migrated(enum allocator allocator)
{
    struct buffer buffer = buffer_alloc(allocator, BYTES);
    memset(buffer.memory, 7, BYTES);
    ask(MIGRATE_TO_DEVICE, buffer.memory, BYTES); /* it fails where nothing can move */
    return buffer;
}

static void try_each_allocator(void *unused)
{
    const struct gpu_facts hmm = {.memory = {true, true, true, false}};
    (void)unused;
    for (enum allocator allocator = MALLOC; allocator_is_system(allocator); allocator++) {
        struct buffer buffer = buffer_alloc(allocator, BYTES);
        assert_int_equal(residency_of(buffer.memory).absent, BYTES);
        memset(buffer.memory, 7, BYTES);
        bool stays = allocator_mobility(allocator, &hmm) == STAYS;
        for (int64_t part = BYTES / 2; part <= BYTES; part *= 2) {
            ask(MIGRATE_TO_DEVICE, buffer.memory, part);
            assert_int_equal(agreed(buffer.memory), stays ? 0 : part);
        }
        printf("%-12s %s\n", allocator_name(allocator), stays ? "stays" : "migrates");
        assert_true(holds_sevens(buffer.memory));
        assert_int_equal(agreed(buffer.memory), 0);
        buffer_free(buffer);
    }
}

TEST(every_allocator_moves_as_the_probes_expect_and_the_reader_agrees)
{
    buffer_with_stack(try_each_allocator, NULL);
}

TEST(swap_is_never_taken_for_the_device)
{
    struct buffer swapped = buffer_alloc(MMAP, BYTES), mixed = buffer_alloc(MMAP, BYTES);
    unsigned char *half = (unsigned char *)mixed.memory + BYTES / 2;
    memset(swapped.memory, 7, BYTES);
    memset(mixed.memory, 7, BYTES);
    assert_int_equal(ask(MIGRATE_TO_DEVICE, mixed.memory, BYTES / 2), 0);
    assert_int_equal(
        madvise(swapped.memory, BYTES, MADV_PAGEOUT) | madvise(half, BYTES / 2, MADV_PAGEOUT), 0);
    /* The second time, the swapped pages have been read ahead into the swap cache. */
    for (int cached = 0; cached <= 1; cached++) {
        struct residency seen = residency_of(swapped.memory);
        assert_true(seen.swap > BYTES / 2 && seen.swap + seen.host + seen.undecided == BYTES);
        assert_int_equal(seen.device, 0);
        seen = residency_of(mixed.memory);
        assert_true(seen.swap > 0 && seen.device <= BYTES / 2 &&
                    seen.device + seen.undecided >= BYTES / 2);
        assert_int_equal(madvise(swapped.memory, BYTES, MADV_WILLNEED) |
                             madvise(half, BYTES / 2, MADV_WILLNEED),
                         0);
    }
    assert_int_equal(on_device(mixed.memory), BYTES / 2);
    buffer_free(swapped);
    buffer_free(mixed);
}

TEST(system_calls_bring_the_pages_back)
{
    int file = buffer_scratch_file(BYTES);
    struct buffer buffer = migrated(MALLOC);
    assert_int_equal(pwrite(file, buffer.memory, BYTES, 0), BYTES);
    assert_int_equal(agreed(buffer.memory), 0);
    assert_int_equal(ask(MIGRATE_TO_DEVICE, buffer.memory, BYTES), 0);
    assert_int_equal(pread(file, buffer.memory, BYTES, 0), BYTES);
    assert_int_equal(agreed(buffer.memory), 0);
    buffer_free(buffer);
    close(file);
}

TEST(a_fork_moves_nothing_until_the_child_reads)
{
    struct buffer buffer = migrated(MALLOC);
    for (int reads = 0; reads <= 1; reads++) {
        int status = 1;
        pid_t child = fork();
        if (child == 0)
            _exit(reads && !holds_sevens(buffer.memory));
        assert_true(child > 0 && waitpid(child, &status, 0) == child && status == 0);
        assert_int_equal(agreed(buffer.memory), reads ? 0 : BYTES);
    }
    buffer_free(buffer);
}

TEST(realloc_leaves_the_pages_on_the_device)
{
    struct buffer buffer = buffer_resize(migrated(MALLOC), 8 * BYTES);
    assert_int_equal(residency_of(buffer.memory).device, BYTES);
    assert_true(holds_sevens(buffer.memory));
    buffer_free(buffer);
}

TEST(pages_are_placed_on_two_real_nodes)
{
    assert_int_equal(host_node_by_distance(1, 0), 1);
    assert_int_equal(host_node_by_distance(1, 1), 0);
    assert_int_equal(host_node_by_distance(1, 2), NO_NODE);
    assert_int_equal(host_node_distance(0, 1), 21);
    for (int node = 0; node <= 1; node++) {
        struct buffer buffer = buffer_alloc(MALLOC, BYTES);
        assert_true(host_place(buffer.memory, BYTES, node, &error));
        memset(buffer.memory, 7, BYTES);
        assert_int_equal(host_node_of(buffer.memory), node);
        assert_int_equal(ask(MIGRATE_TO_DEVICE, buffer.memory, BYTES), 0);
        assert_true(holds_sevens(buffer.memory));
        assert_int_equal(host_node_of((char *)buffer.memory + BYTES - 1), node);
        buffer_free(buffer);
    }
}

/* init has put us in a job with 400 MiB and 1.9 CPUs. */
TEST(helpers_see_the_limits_of_a_real_cgroup)
{
    struct limits limits;
    limits_read(&limits, "", 2, 2);
    assert_int_equal(limits.cpus, 1);
    uint64_t before = limits_memory_room(&limits, 100 * GIB);
    struct buffer buffer = buffer_alloc(MALLOC, 64 * MIB);
    memset(buffer.memory, 7, 64 * MIB);
    assert_in_range(before, 300 * MIB, 400 * MIB);
    assert_in_range(before - limits_memory_room(&limits, 100 * GIB), 60 * MIB, 70 * MIB);
    buffer_free(buffer);
}

TEST(a_helper_goes_to_the_node_of_the_page_that_the_cpu_touched)
{
    nodes_prepare();
    for (int node = 1; node >= 0; node--) {
        struct buffer buffer = buffer_alloc(MALLOC, BYTES);
        assert_true(host_place(buffer.memory, BYTES, node, &error));
        memset(buffer.memory, 7, BYTES);
        node_bind_thread(node_of_page((uintptr_t)buffer.memory));
        assert_int_equal(node_of_thread(), node);
        buffer_free(buffer);
    }
}

int main(void)
{
    device = open("/dev/hmm_dmirror0", O_RDWR | O_CLOEXEC);
    if (device < 0 || !residency_open(&self, 0, &error)) {
        puts("this runs in scripts/hmm-lab");
        return 77;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_allocator_moves_as_the_probes_expect_and_the_reader_agrees),
        cmocka_unit_test(swap_is_never_taken_for_the_device),
        cmocka_unit_test(system_calls_bring_the_pages_back),
        cmocka_unit_test(a_fork_moves_nothing_until_the_child_reads),
        cmocka_unit_test(realloc_leaves_the_pages_on_the_device),
        cmocka_unit_test(pages_are_placed_on_two_real_nodes),
        cmocka_unit_test(helpers_see_the_limits_of_a_real_cgroup),
        cmocka_unit_test(a_helper_goes_to_the_node_of_the_page_that_the_cpu_touched),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
