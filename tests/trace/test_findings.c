/* Findings from constructed events: those that no example can show, and the edges of the rules. */
#include "trace/findings/rule.h"
#include "trace/made_trace.h"
#include "trace/replay/access_pattern.h"

/* Returns the summary. */
static json_t *assert_findings(const char *kinds)
{
    json_t *summary = finish_trace(GIB, 0);
    assert_kinds(summary, kinds);
    return summary;
}

static void begin_with(enum level level, enum trace_allocator kind, uint64_t bytes)
{
    begin_trace(level, PAGE);
    allocate(kind, BASE, bytes);
}

/* As in Altis's srad, where fetching all of it in each round measured 8% slower. */
TEST(what_is_read_back_in_each_round_is_advised_on_and_not_the_rest)
{
    begin_with(LEVEL_FAULTS, ALLOCATOR_MANAGED, 32 * BLOCK);
    for (int round = 0; round < 8; round++) {
        walk(gpu_fault, BASE, 32 * BLOCK, ACCESS_WRITE);
        walk(cpu_fault, BASE, (round < 7 ? 16 : 32) * BLOCK, ACCESS_READ);
    }
    json_t *summary = finish_trace(GIB, 144 * BLOCK);
    int64_t bytes = 0;
    JSON_FOR_EACH (finding, get(summary, "findings"))
        if (text_equal(get_text(finding, "kind", ""), "demand_readback"))
            bytes = get_count(finding, "bytes");
    assert_in_range(bytes, 15 * BLOCK, 16 * BLOCK);
    json_decref(summary);
}

static void take_turns(int rounds, uint64_t gpu_offset, enum event_access access)
{
    for (int round = 0; round < rounds; round++) {
        cpu_fault(BASE, access);
        gpu_fault(BASE + gpu_offset, access);
    }
}

TEST(different_pages_of_a_granule_are_false_sharing_and_one_page_is_ping_pong)
{
    begin_with(LEVEL_FAULTS, ALLOCATOR_MANAGED, BLOCK);
    take_turns(20, 8 * PAGE, ACCESS_WRITE);
    json_t *summary = assert_findings("false_sharing ");
    assert_int_equal(get_count(first_finding(summary), "bytes"), 9 * PAGE);
    json_decref(summary);

    begin_with(LEVEL_FAULTS, ALLOCATOR_MANAGED, BLOCK);
    take_turns(20, 0, ACCESS_WRITE);
    json_decref(assert_findings("ping_pong "));
}

TEST(different_granules_and_trifles_are_no_finding)
{
    begin_with(LEVEL_FAULTS, ALLOCATOR_MANAGED, BLOCK);
    take_turns(20, MIB, ACCESS_WRITE);
    json_decref(assert_findings(""));

    begin_with(LEVEL_FAULTS, ALLOCATOR_MANAGED, BLOCK);
    take_turns(4, 0, ACCESS_WRITE); /* under a millisecond */
    json_decref(assert_findings(""));
}

TEST(one_thread_reading_straight_through_is_not_sparse)
{
    begin_with(LEVEL_FAULTS, ALLOCATOR_MANAGED, 8 * BLOCK);
    walk(cpu_fault, BASE, 8 * BLOCK, ACCESS_WRITE);
    walk(gpu_fault, BASE, 8 * BLOCK, ACCESS_READ);
    json_decref(assert_findings("demand_streaming first_touch "));
}

TEST(one_page_in_each_block_is_sparse)
{
    begin_with(LEVEL_FAULTS, ALLOCATOR_MANAGED, 32 * BLOCK);
    walk(cpu_fault, BASE, 32 * BLOCK, ACCESS_WRITE);
    for (uint64_t block = 0; block < 32; block++)
        gpu_fault(BASE + block * BLOCK, ACCESS_READ);
    json_decref(assert_findings("first_touch sparse_access "));
}

TEST(a_prefetch_that_populates_or_moves_is_not_redundant)
{
    begin_with(LEVEL_FAULTS, ALLOCATOR_MANAGED, BLOCK);
    for (int turn = 0; turn < 10; turn++)
        call(CALL_PREFETCH, BASE, BLOCK, turn % 2);
    json_decref(assert_findings(""));
}

TEST(system_memory_bounces_too_but_cannot_be_tuned)
{
    begin_with(LEVEL_FAULTS, ALLOCATOR_ANONYMOUS, BLOCK);
    take_turns(20, 0, ACCESS_WRITE);
    json_t *summary = assert_findings("ping_pong ");
    assert_contains(get_text(first_finding(summary), "evidence", ""), "may be a new buffer");
    assert_true(json_is_null(get(first_finding(summary), "policy")));
    assert_true(json_is_null(get(first_finding(summary), "command")));
    json_decref(summary);
}

TEST(a_command_is_given_only_where_it_can_run)
{
    for (uint8_t grace = 0; grace < 2; grace++) {
        begin_trace_with(ON_THE_DRIVER(LEVEL_FAULTS, .host_page_tables = grace), PAGE);
        allocate(ALLOCATOR_MANAGED, BASE, 4 * BLOCK);
        walk(gpu_fault, BASE, 4 * BLOCK, ACCESS_WRITE);
        json_t *summary = assert_findings("demand_streaming "), *finding = first_finding(summary);
        assert_string_equal(get_text(finding, "command", ""),
                            grace ? "" : "umscope boost -- COMMAND");
        assert_contains(get_text(finding, "code", ""), "cudaMemPrefetchAsync(POINTER, BYTES, ");
        json_decref(summary);
    }
}

/* As NVIDIA's UnifiedMemoryStreams does. */
TEST(boost_is_not_offered_for_what_the_program_attaches_since_it_leaves_that_alone)
{
    for (int attached = 0; attached < 2; attached++) {
        begin_with(LEVEL_FAULTS, ALLOCATOR_MANAGED, 4 * BLOCK);
        if (attached)
            call(CALL_ATTACH, BASE, 4 * BLOCK, true);
        walk(gpu_fault, BASE, 4 * BLOCK, ACCESS_WRITE);
        json_t *summary = assert_findings("demand_streaming "), *finding = first_finding(summary);
        assert_contains(get_text(finding, "command", ""), attached ? " tune " : " boost ");
        assert_int_equal(json_is_null(get(finding, "saving_ns")), attached);
        json_decref(summary);
    }
}

TEST(memory_that_the_gpu_touches_first_is_not_said_to_move)
{
    begin_with(LEVEL_FAULTS, ALLOCATOR_MANAGED, 4 * BLOCK);
    walk(gpu_fault, BASE, 4 * BLOCK, ACCESS_WRITE);
    json_t *summary = assert_findings("demand_streaming ");
    assert_contains(get_text(first_finding(summary), "title", ""), "Created on the GPU");
    json_decref(summary);
}

TEST(a_saving_is_a_part_of_the_cost_and_is_promised_only_where_it_is_known)
{
    for (int writes = 0; writes < 2; writes++) {
        begin_with(LEVEL_FAULTS, ALLOCATOR_MANAGED, BLOCK);
        take_turns(20, 0, writes ? ACCESS_WRITE : ACCESS_READ);
        json_t *summary = assert_findings("ping_pong "), *finding = first_finding(summary);
        int64_t cost = get_count(finding, "estimated_time_ns");
        if (writes)
            assert_true(json_is_null(get(finding, "saving_ns")));
        else
            assert_in_range(get_count(finding, "saving_ns"), cost / 2, cost - 1);
        json_decref(summary);
    }
}

TEST(the_library_is_advised_only_for_memory_that_it_moves)
{
    for (int managed = 0; managed < 2; managed++) {
        begin_with(LEVEL_FAULTS, managed ? ALLOCATOR_MANAGED : ALLOCATOR_ANONYMOUS, 8 * BLOCK);
        call(CALL_PREFETCH, BASE, 8 * BLOCK, true);
        walk(cpu_fault, BASE, 8 * BLOCK, ACCESS_READ);
        json_t *summary = assert_findings("demand_readback "), *finding = first_finding(summary);
        assert_string_equal(get_text(finding, "code", ""),
                            managed ? "umscope_to_host(POINTER, BYTES, STREAM);" : "");
        assert_contains(get_text(finding, "advice", ""), managed ? "for it. " : "several threads");
        json_decref(summary);
    }
}

TEST(only_the_part_that_came_back_is_to_be_fetched)
{
    begin_with(LEVEL_FAULTS, ALLOCATOR_MANAGED, 32 * BLOCK);
    call(CALL_PREFETCH, BASE, 32 * BLOCK, true);
    walk(cpu_fault, BASE + 4 * BLOCK, 8 * BLOCK, ACCESS_READ);
    json_t *summary = assert_findings("demand_readback ");
    assert_contains(get_text(first_finding(summary), "advice", ""), "from offset 8 MiB, of 64 MiB");
    json_decref(summary);
}

/* As a table of coefficients that thrust clears and the CPU then fills. */
TEST(writes_before_the_rounds_leave_read_mostly_worth_trying)
{
    for (int written = 0; written < 2; written++) {
        begin_with(LEVEL_FAULTS, ALLOCATOR_MANAGED, BLOCK);
        gpu_fault(BASE, ACCESS_WRITE);
        cpu_fault(BASE, ACCESS_WRITE);
        take_turns(20, 0, written ? ACCESS_WRITE : ACCESS_READ);
        json_t *summary = assert_findings("ping_pong ");
        json_t *target = json_array_get(get(first_finding(summary), "targets"), 0);
        assert_int_equal(json_is_true(json_object_get(target, "no_write_faults")), !written);
        json_decref(summary);
    }
}

/* In a real solver, one pass of the setup came before twelve of the loop. */
TEST(the_line_that_is_named_took_most_of_the_faults)
{
    static struct access_pattern pattern;
    static struct traced_block block;
    const uint32_t sites[] = {1, 2, 0, 0, 0, 0, 2, 2, 3};
    for (size_t i = 0; i < LENGTH_OF(sites); i++)
        pattern_add_cpu_fault(&pattern, &block, &(struct event){.address = BASE + i * PAGE}, 1,
                              (struct cpu_fault_setting){.site = sites[i]});
    assert_int_equal(pattern.touches.site, 2);
}

/* The shape of Chai's HSTO, where read-mostly advice measured 1.6 times as fast. */
TEST(reading_at_the_same_time_is_shared_and_taking_turns_proves_nothing)
{
    const struct {
        bool at_once;
        enum event_access access;
        const char *kinds;
    } cases[] = {{true, ACCESS_READ, "shared_read "},
                 {false, ACCESS_READ, "ping_pong "},
                 {true, ACCESS_WRITE, "ping_pong "}};
    for (size_t i = 0; i < LENGTH_OF(cases); i++) {
        begin_with(LEVEL_FAULTS, ALLOCATOR_MANAGED, BLOCK);
        run_kernel("count", 0, cases[i].at_once ? SECOND : 1);
        take_turns(20, 0, cases[i].access);
        json_t *summary = assert_findings(cases[i].kinds);
        assert_contains(get_text(first_finding(summary), "command", ""), "umscope tune");
        json_decref(summary);
    }
}

static void allocate_in_a_loop(uint32_t rounds, bool frees)
{
    begin_trace(LEVEL_FAULTS, PAGE);
    for (uint32_t ordinal = 1; ordinal <= rounds; ordinal++) {
        uint64_t address = BASE + ordinal * BLOCK;
        ADD(ALLOCATION, .as.allocation = {++made.now, address, 128 * KIB, 7, .ordinal = ordinal});
        timed_call(WORK_ALLOCATE, 30 * MICROSECOND, ordinal);
        made.now += MILLISECOND;
        run_kernel("step", 0, 300 * MICROSECOND);
        gpu_fault(address, ACCESS_WRITE);
        gpu_fault(address + 64 * KIB, ACCESS_WRITE);
        if (frees) {
            timed_call(WORK_FREE, 120 * MICROSECOND, ordinal); /* the kernel has 100 of them left */
            release(ordinal);
        }
    }
}

TEST(a_line_that_allocates_and_frees_in_a_loop_churns)
{
    allocate_in_a_loop(40, true);
    json_t *summary = assert_findings("allocation_churn ");
    assert_int_equal(get_count(first_finding(summary), "estimated_time_ns"),
                     40 * MICROSECOND * (30 + 50 + 100 + 20));
    assert_contains(get_text(first_finding(summary), "evidence", ""),
                    "40 times, and held at most 1");
    json_decref(summary);

    allocate_in_a_loop(40, false); /* each is too small, but together they count */
    json_decref(assert_findings("demand_streaming "));
    allocate_in_a_loop(7, true);
    json_decref(assert_findings(""));
}

TEST(arrays_that_a_pool_puts_in_one_place_are_all_read_back)
{
    begin_with(LEVEL_FAULTS, ALLOCATOR_MANAGED, 8 * BLOCK);
    for (int round = 0; round < 7; round++) {
        ADD(PART, .as.part = {++made.now, BASE, 8 * BLOCK, 7, .source = PART_CUPY});
        call(CALL_PREFETCH, BASE, 8 * BLOCK, true);
        walk(cpu_fault, BASE, 8 * BLOCK, ACCESS_READ);
        ADD(PART_END, .as.part_end = {++made.now, BASE});
    }
    json_t *summary = assert_findings("demand_readback ");
    assert_int_equal(get_count(first_finding(summary), "allocation_count"), 7);
    json_decref(summary);
}

TEST(writes_to_what_both_sides_hold_make_read_mostly_harmful)
{
    for (uint64_t pages = 63; pages <= 64; pages++) {
        begin_with(LEVEL_FAULTS, ALLOCATOR_MANAGED, BLOCK);
        walk(cpu_fault, BASE, BLOCK, ACCESS_WRITE);
        call(CALL_SET_READ_MOSTLY, BASE, BLOCK, true);
        call(CALL_PREFETCH, BASE, BLOCK, true);
        for (uint64_t page = 0; page < pages; page++)
            cpu_fault(BASE + page * PAGE, ACCESS_WRITE);
        json_decref(assert_findings(pages < 64 ? "" : "harmful_hint "));
    }
}

TEST(advice_sends_nobody_to_an_address_in_the_c_library)
{
    struct arena arena = {0};
    assert_contains(at_its_line(&(struct finding_target){.used_at = "libc.so.6+0x1a1f4e"}, &arena),
                    "memset");
    assert_string_equal(at_its_line(&(struct finding_target){.used_at = "main (a.cu:3)"}, &arena),
                        " at main (a.cu:3)");
    arena_free(&arena);
}

TEST(the_costlier_finding_comes_first)
{
    begin_with(LEVEL_FAULTS, ALLOCATOR_MANAGED, BLOCK);
    take_turns(20, 0, ACCESS_WRITE);
    for (int turn = 0; turn < 10; turn++)
        call(CALL_PREFETCH, BASE, BLOCK, true);
    json_decref(assert_findings("redundant_prefetch ping_pong "));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_is_read_back_in_each_round_is_advised_on_and_not_the_rest),
        cmocka_unit_test(different_pages_of_a_granule_are_false_sharing_and_one_page_is_ping_pong),
        cmocka_unit_test(different_granules_and_trifles_are_no_finding),
        cmocka_unit_test(one_thread_reading_straight_through_is_not_sparse),
        cmocka_unit_test(one_page_in_each_block_is_sparse),
        cmocka_unit_test(a_prefetch_that_populates_or_moves_is_not_redundant),
        cmocka_unit_test(system_memory_bounces_too_but_cannot_be_tuned),
        cmocka_unit_test(a_command_is_given_only_where_it_can_run),
        cmocka_unit_test(
            boost_is_not_offered_for_what_the_program_attaches_since_it_leaves_that_alone),
        cmocka_unit_test(memory_that_the_gpu_touches_first_is_not_said_to_move),
        cmocka_unit_test(a_saving_is_a_part_of_the_cost_and_is_promised_only_where_it_is_known),
        cmocka_unit_test(the_library_is_advised_only_for_memory_that_it_moves),
        cmocka_unit_test(the_line_that_is_named_took_most_of_the_faults),
        cmocka_unit_test(writes_before_the_rounds_leave_read_mostly_worth_trying),
        cmocka_unit_test(only_the_part_that_came_back_is_to_be_fetched),
        cmocka_unit_test(reading_at_the_same_time_is_shared_and_taking_turns_proves_nothing),
        cmocka_unit_test(a_line_that_allocates_and_frees_in_a_loop_churns),
        cmocka_unit_test(arrays_that_a_pool_puts_in_one_place_are_all_read_back),
        cmocka_unit_test(writes_to_what_both_sides_hold_make_read_mostly_harmful),
        cmocka_unit_test(advice_sends_nobody_to_an_address_in_the_c_library),
        cmocka_unit_test(the_costlier_finding_comes_first),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
