/* What the policy does with each pattern of use, in virtual time. */
#include "support/unit.h"

#include "simulator.h"

static struct sim *sim;

static int begin(void **unused)
{
    (void)unused;
    sim = sim_new(true);
    return 0;
}

static int end(void **unused)
{
    (void)unused;
    sim_delete(sim);
    return 0;
}

#define SIM_TEST(name) cmocka_unit_test_setup_teardown(name, begin, end)
#define ACCOUNT(item) sim_account(sim, ACCOUNT_##item)

static void run_kernel(struct sim *on, struct use use)
{
    sim_launch(on, &(struct kernel){1, .duration = 200 * MICROSECOND, .uses = {use}});
    sim_wait(on);
}

/* Runs the program alone and on `sim`, and returns how many times as fast it is there. */
static double speedup(void (*program)(struct sim *))
{
    struct sim *alone = sim_new(false);
    program(alone);
    program(sim);
    double ratio = (double)alone->now / (double)sim->now;
    print_message("%.2fx\n", ratio);
    sim_delete(alone);
    return ratio;
}

/* On a GPU: six faults for each 2 MiB, and 186, 37 and 72 ms for these three passes over 256 MiB.
 */
TEST(the_simulated_driver_agrees_with_the_real_one)
{
    sim->boosted = false;
    struct buffer *data = sim_allocate(sim, 256 * MIB);
    sim_cpu(sim, data, WRITES, 0, 0);
    int64_t touched = sim->now;
    assert_int_equal(sim->faults, 768);
    run_kernel(sim, (struct use){data, .access = READS});
    int64_t read = sim->now;
    sim_cpu(sim, data, READS, 0, 0);
    assert_int_equal(sim->faults, 2 * 768);
    assert_in_range(touched / MILLISECOND, 150, 230);
    assert_in_range((read - touched) / MILLISECOND, 30, 45);
    assert_in_range((sim->now - read) / MILLISECOND, 60, 95);
}

static void stream(struct sim *on)
{
    struct buffer *data = sim_allocate(on, 128 * MIB);
    sim_cpu(on, data, WRITES, 0, 0);
    run_kernel(on, (struct use){data, .access = WRITES});
    sim_cpu(on, data, READS, 0, 0);
}

TEST(helpers_keep_ahead_of_a_cpu_that_goes_straight_through)
{
    assert_true(speedup(stream) > 1.8);
    assert_in_range(ACCOUNT(FILLED_BYTES), 96 * MIB, 128 * MIB);
    assert_in_range(ACCOUNT(FETCHED_BYTES), 64 * MIB, 128 * MIB);
    assert_int_equal(ACCOUNT(UNUSED_BYTES), 0);
    assert_int_equal(sim->gpu_faulted_blocks, 0);
}

/* As in Altis's srad, which waits for two kernels before the CPU reads. */
TEST(results_start_back_after_the_last_kernel_of_a_round_and_not_before)
{
    struct buffer *data = sim_allocate(sim, 16 * MIB);
    sim_cpu(sim, data, WRITES, 0, 0);
    for (int turn = 0; turn < 2; turn++)
        run_kernel(sim, (struct use){data, .access = WRITES});
    sim_cpu(sim, data, READS, 0, 0);
    for (int turn = 0; turn < 2; turn++) {
        run_kernel(sim, (struct use){data, .access = WRITES});
        sim_compute(sim, 50 * MILLISECOND, 0);
        assert_int_equal(sim_resident(data, SIDE_CPU) > 0, turn == 1);
    }
}

TEST(sparse_use_brings_nothing)
{
    struct buffer *data = sim_allocate(sim, 128 * MIB);
    for (uint64_t at = 0; at < data->bytes; at += UVM_BLOCK)
        sim_cpu(sim, data, WRITES, at, at + 1);
    sim_compute(sim, 50 * MILLISECOND, 0);
    assert_int_equal(sim_resident(data, SIDE_CPU), 64 * FAULT_REGION);
}

TEST(short_runs_far_apart_waste_a_bounded_amount)
{
    struct buffer *data = sim_allocate(sim, GIB);
    for (uint64_t at = 0; at < data->bytes; at += 32 * MIB) {
        sim_cpu(sim, data, WRITES, at, at + MIB);
        sim_compute(sim, 20 * MILLISECOND, 0);
    }
    assert_in_range(sim_wasted(sim, SIDE_CPU), 1, 6 * (12 * MIB));
}

TEST(what_the_cpu_did_not_reach_is_not_brought_again)
{
    struct buffer *data = sim_allocate(sim, 64 * MIB);
    for (int round = 0; round < 2; round++) {
        run_kernel(sim, (struct use){data, .access = WRITES});
        sim_cpu(sim, data, READS, 0, 2 * MIB);
        sim_compute(sim, 50 * MILLISECOND, 0);
    }
    assert_int_equal(sim_resident(data, SIDE_CPU), 2 * MIB);
    assert_true(ACCOUNT(UNUSED_BYTES) > 0);
}

TEST(filling_at_once_waits_for_the_cpu)
{
    sim->booster.control->otherwise.fill = HELP_AT_ONCE;
    struct buffer *data = sim_allocate(sim, 256 * MIB);
    sim_compute(sim, SECOND, 100);
    assert_int_equal(sim_resident(data, SIDE_CPU), 0);
    sim_cpu(sim, data, WRITES, 0, MIB);
    sim_compute(sim, SECOND, 100);
    assert_in_range(sim_resident(data, SIDE_CPU), 16 * MIB, 38 * MIB);
}

/* Returns the blocks that the last round's kernel faulted on. */
static uint64_t rewrite(struct use use, int rounds)
{
    uint64_t before = 0;
    for (int round = 0; round < rounds; round++) {
        before = sim->gpu_faulted_blocks;
        sim_cpu(sim, use.buffer, WRITES, 0, 0);
        run_kernel(sim, use);
    }
    return sim->gpu_faulted_blocks - before;
}

TEST(what_keeps_coming_back_is_prefetched_but_for_a_sample)
{
    struct buffer *data = sim_allocate(sim, 16 * MIB);
    rewrite((struct use){data, .access = READS}, 17);
    assert_in_range(sim->gpu_faulted_blocks, 1, 6);
    assert_int_equal(ACCOUNT(SHARED_BYTES), 0);
    assert_true(ACCOUNT(CHANGING_BYTES) >= (int64_t)(15 * (16 * MIB)));
}

TEST(it_learns_which_part_a_kernel_needs)
{
    struct buffer *data = sim_allocate(sim, 16 * MIB);
    assert_int_equal(rewrite((struct use){data, READS, .to = 8 * MIB}, 22), 0);
    assert_int_equal(sim_resident(data, SIDE_GPU), 8 * MIB);
}

TEST(a_buffer_that_a_kernel_reaches_through_another_is_prefetched_too)
{
    sim->booster.control->keeps_lessons = true;
    struct buffer *data = sim_allocate(sim, 16 * MIB);
    assert_int_equal(rewrite((struct use){data, READS, .is_hidden = true}, 1), 8);
    assert_int_equal(rewrite((struct use){data, READS, .is_hidden = true}, 3), 0);
    assert_int_equal(sim->booster.control->lessons[0].kernel, 1);
    /* And no longer, once the kernel has lost interest in it. */
    rewrite((struct use){data, READS, .is_hidden = true, .is_idle = true}, 8);
    assert_int_equal(sim_resident(data, SIDE_GPU), 0);
}

TEST(a_little_that_a_long_kernel_reaches_is_left_to_its_faults)
{
    struct buffer *data = sim_allocate(sim, 2 * MIB);
    for (int round = 0; round < 20; round++) {
        sim_cpu(sim, data, WRITES, 0, 0);
        sim_launch(sim, &(struct kernel){1, .duration = 7 * MILLISECOND,
                                         .uses = {{data, WRITES, .is_hidden = true}}});
        sim_wait(sim);
    }
    assert_int_equal(ACCOUNT(PREFETCHES), 0);
}

static struct {
    uint64_t bytes;
    bool is_hidden;
    int rounds, cpu_writes_from, gpu_writes_from, writes_until;
    enum access write;
    int64_t other_faults;
} table;

static void shared_table(struct sim *on)
{
    struct buffer *data = sim_allocate(on, table.bytes);
    sim_cpu(on, data, WRITES, 0, 0);
    for (int round = 1; round <= table.rounds; round++) {
        enum access write = table.writes_until && round >= table.writes_until ? READS : table.write;
        run_kernel(on, (struct use){data,
                                    table.gpu_writes_from && round >= table.gpu_writes_from ? write
                                                                                            : READS,
                                    .is_hidden = table.is_hidden});
        sim_cpu(on, data, table.cpu_writes_from && round >= table.cpu_writes_from ? write : READS,
                0, 0);
        sim_compute(on, MILLISECOND, table.other_faults);
    }
}

static void start_again(void)
{
    end(NULL);
    begin(NULL);
}

TEST(what_both_sides_only_read_is_shared)
{
    const uint64_t sizes[] = {MIB, 6 * MIB, 64 * MIB};
    for (size_t i = 0; i < 2 * LENGTH_OF(sizes); i++, start_again()) {
        table = (__typeof__(table)){sizes[i / 2], .is_hidden = i % 2, .rounds = 60,
                                    .other_faults = 300};
        sim->booster.control->keeps_lessons = true;
        assert_true(speedup(shared_table) > 1.2);
        assert_int_equal(sim_read_mostly(sim->buffers), table.bytes);
        assert_int_equal(ACCOUNT(UNSHARED_BYTES), 0);
        assert_int_equal(sim->booster.control->lessons[0].rule.treatment.advice,
                         POLICY_READ_MOSTLY);
    }
}

/* The rest of the gain is that of the prefetches, which rounds without the advice have too. */
static void late_table(struct sim *on)
{
    sim_compute(on, 200 * MILLISECOND, 0); /* a long run can afford more rounds without it */
    shared_table(on);
}

TEST(a_measured_gain_is_that_of_the_advice)
{
    table = (__typeof__(table)){MIB, .rounds = 400};
    double ratio = speedup(late_table), saved = (ratio - 1) * (double)sim->now;
    assert_in_range(ACCOUNT(MEASURED_NS), 0.6 * saved, 1.2 * saved);
}

TEST(a_write_by_either_side_ends_the_sharing_at_little_cost)
{
    for (int i = 0; i < 8; i++, start_again()) {
        int from = i & 4 ? 1 : 50;
        table = (__typeof__(table)){32 * MIB, .rounds = 60, .cpu_writes_from = i & 1 ? from : 0,
                                    .gpu_writes_from = i & 1 ? 0 : from,
                                    .write = i & 2 ? WRITES : WRITES_THE_SAME};
        assert_true(speedup(shared_table) > 1);
        assert_true(sim_read_mostly(sim->buffers) <= UVM_BLOCK);
    }
}

TEST(it_looks_again_when_the_writing_stops)
{
    table = (__typeof__(table)){16 * MIB, .rounds = 120, .cpu_writes_from = 20, .writes_until = 30,
                                .write = WRITES};
    shared_table(sim);
    assert_int_equal(ACCOUNT(UNSHARED_BYTES), table.bytes);
    assert_int_equal(sim_read_mostly(sim->buffers), table.bytes);
}

TEST(a_plan_that_has_become_wrong_is_taken_back)
{
    sim->booster.control->otherwise.advice = POLICY_READ_MOSTLY;
    table = (__typeof__(table)){32 * MIB, .rounds = 10, .cpu_writes_from = 1, .write = WRITES};
    assert_true(speedup(shared_table) > 1);
    assert_true(ACCOUNT(UNSHARED_BYTES) >= (int64_t)table.bytes);
}

TEST(the_programs_own_hint_ends_ours)
{
    table = (__typeof__(table)){16 * MIB, .rounds = 12};
    shared_table(sim);
    assert_int_equal(sim_read_mostly(sim->buffers), table.bytes);
    sim_prefetch(sim, sim->buffers);
    assert_int_equal(sim_read_mostly(sim->buffers), 0);
}

/* An implicit solver: kernels clear the arrays, the CPU assembles, and each step has many waits. */
TEST(a_solver_shares_its_coefficients_from_the_third_step)
{
    struct buffer *matrix = sim_allocate(sim, 160 * MIB), *result = sim_allocate(sim, 32 * MIB),
                  *source = sim_allocate(sim, 32 * MIB), *capacity = sim_allocate(sim, 32 * MIB);
    for (struct buffer *each = matrix; each <= capacity; each++) {
        sim_launch(sim, &(struct kernel){9, 4 * MIB, .uses = {{each, .access = WRITES}}});
        sim_wait(sim);
    }
    sim_cpu(sim, matrix, WRITES, 0, 0);
    sim_cpu(sim, capacity, WRITES, 0, 0);
    for (int step = 0; step < 12; step++) {
        uint64_t faulted = sim->gpu_faulted_blocks;
        sim_cpu(sim, source, WRITES, 0, 0);
        sim_launch(sim, &(struct kernel){1, .uses = {{capacity, READS, .is_hidden = true},
                                                     {source, READS, .is_hidden = true},
                                                     {result, READS, .is_hidden = true}}});
        for (int pass = 0; pass < 75; pass++) {
            for (int i = 0; i < 3; i++)
                sim_launch(sim, &(struct kernel){4, .duration = 10 * MICROSECOND});
            if (pass > 0)
                sim_launch(sim, &(struct kernel){2, .duration = 40 * MICROSECOND,
                                                 .uses = {{matrix, .access = READS},
                                                          {result, .access = WRITES}}});
            sim_wait(sim);
        }
        sim_cpu(sim, capacity, READS, 0, 0);
        sim_cpu(sim, result, READS, 0, 0);
        print_message("step %d: %ju blocks faulted, %ju MiB shared\n", step,
                      (uintmax_t)(sim->gpu_faulted_blocks - faulted),
                      (uintmax_t)(sim_read_mostly(capacity) / MIB));
        assert_true(step < 2 || sim_read_mostly(capacity) == capacity->bytes);
        assert_true(step < 2 || sim->gpu_faulted_blocks - faulted <= 2);
    }
    assert_int_equal(ACCOUNT(UNUSED_BYTES) + ACCOUNT(UNSHARED_BYTES), 0);
}

/* A particle code: each launch reaches one of many vaults, which the CPU has filled beforehand. */
TEST(many_hidden_buffers_that_mostly_stay_cost_little_to_watch)
{
    for (int i = 0; i < 24; i++)
        sim_allocate(sim, 2176 * KIB);
    for (int cycle = 0; cycle < 5; cycle++) {
        for (int i = 0; i < 24; i++)
            sim_cpu(sim, &sim->buffers[i], WRITES, 0, 0);
        for (int i = 0; i < 20; i++) {
            sim_launch(sim,
                       &(struct kernel){1, .duration = 5 * MILLISECOND,
                                        .uses = {{&sim->buffers[i], WRITES, .is_hidden = true}}});
            uint64_t before = sim->reads;
            sim_wait(sim);
            assert_true(i == 0 || cycle == 0 || sim->reads - before < 100);
            sim_cpu(sim, &sim->buffers[i], READS, 0, 0);
        }
    }
    assert_in_range(ACCOUNT(PREFETCHED_BYTES), 0, 64 * MIB);
}

static void tiny_launches(struct sim *on)
{
    struct buffer *data = sim_allocate(on, 4 * KIB);
    sim_cpu(on, data, WRITES, 0, 0);
    for (int i = 0; i < 100000; i++) {
        on->faults += i % 100 == 0; /* as an interpreter does */
        sim_launch(on, &(struct kernel){1, 32, .uses = {{data, .access = WRITES}}});
    }
}

/* A lasting allocation keeps their block, so each finds the pages of the one before it. */
static void temporaries_in_an_old_block(struct sim *on)
{
    struct buffer *block = sim_take_block(on);
    sim_allocate_within(on, block, 0, 384 * KIB);
    for (int i = 0; i < 5000; i++) {
        struct use data = sim_allocate_within(on, block, 384 * KIB, 512 * KIB);
        on->faults++;
        sim_launch(on, &(struct kernel){1, .uses = {data}});
        sim_free_within(on, data);
    }
}

TEST(launches_that_need_nothing_are_soon_left_alone)
{
    assert_true(speedup(tiny_launches) > 0.99);
    assert_in_range(sim->hooked_launches, 1, 1000);
    start_again();
    assert_true(speedup(temporaries_in_an_old_block) > 0.99);
    assert_in_range(sim->hooked_launches, 1, 1000);
    assert_int_equal(ACCOUNT(PREFETCHES), 1);
}

/* As a trace of PyTorch's decoding shows: two of each layer's tensors get a block of their own. */
static void temporaries_in_new_blocks(struct sim *on)
{
    for (int layer = 0; layer < 1000; layer++) {
        struct buffer *block = sim_take_block(on);
        for (uint64_t i = 0; i < 2; i++)
            sim_launch(on, &(struct kernel){1, .uses = {sim_allocate_within(
                                                   on, block, i * 384 * KIB, 384 * KIB)}});
        sim_free(on, block);
        for (int i = 0; i < 20; i++)
            sim_launch(on, &(struct kernel){2, .duration = 5 * MICROSECOND});
    }
}

TEST(a_temporary_in_a_new_block_is_populated_and_only_its_launch_is_followed)
{
    assert_true(speedup(temporaries_in_new_blocks) > 1.2);
    assert_int_equal(sim->gpu_faulted_blocks, 0);
    assert_int_equal(ACCOUNT(UNTOUCHED_BYTES), 384 * KIB * 2000);
    assert_in_range(sim->hooked_launches, 2000, 3000);
}

TEST(a_temporary_that_the_cpu_has_begun_on_or_no_kernel_is_given_is_not_populated)
{
    tiny_launches(sim);
    struct buffer *begun = sim_allocate(sim, MIB);
    sim_cpu(sim, begun, WRITES, 512 * KIB, 516 * KIB);
    sim_launch(sim, &(struct kernel){1, .uses = {{begun, .is_idle = true}}});
    uint64_t hooked = sim->hooked_launches;
    sim_allocate(sim, MIB);
    for (int i = 0; i < 50; i++)
        sim_launch(sim, &(struct kernel){.id = 2});
    assert_int_equal(ACCOUNT(UNTOUCHED_BYTES), 0);
    assert_int_equal(sim->hooked_launches - hooked, 4);
}

/* As CloverLeaf starts: each kernel is given all the arrays, and loading it takes page faults. */
TEST(many_arrays_that_stay_on_the_gpu_cost_a_launch_little)
{
    struct kernel kernel = {1, .duration = 20 * MICROSECOND};
    for (size_t i = 0; i < 25; i++)
        kernel.uses[i] = (struct use){sim_allocate(sim, 14 * MIB), .access = WRITES};
    sim_launch(sim, &kernel);
    sim_wait(sim);
    sim->most_reads_in_a_launch = 0;
    for (int i = 0; i < 40; i++) {
        sim_compute(sim, 100 * MICROSECOND, 5);
        sim_launch(sim, &kernel);
    }
    assert_in_range(sim->most_reads_in_a_launch, 1, 60);

    /* One that the CPU then goes through is still prefetched at once. */
    sim_wait(sim);
    sim_cpu(sim, kernel.uses[11].buffer, WRITES, 0, 14 * MIB);
    uint64_t faulted = sim->gpu_faulted_blocks;
    sim_launch(sim, &kernel);
    assert_in_range(sim->gpu_faulted_blocks - faulted, 0, 1);
}

TEST(the_sweep_slows_down_while_the_cpu_has_never_come)
{
    sim_allocate(sim, 64 * MIB);
    for (int i = 0; i < 1000; i++)
        sim_compute(sim, MILLISECOND, 1);
    /* Each look reads its 32 blocks. */
    assert_in_range(sim->reads / 2 / 32, 50, 200);
}

TEST(a_pool_is_not_populated_and_its_size_costs_a_launch_nothing)
{
    const uint64_t sizes[] = {GIB, 64 * GIB};
    uint64_t reads[2];
    for (size_t i = 0; i < 2; i++, start_again()) {
        struct buffer *pool = sim_allocate(sim, sizes[i]);
        for (int round = 0; round < 4; round++) {
            sim_cpu(sim, pool, WRITES, 0, 4 * MIB);
            run_kernel(sim, (struct use){pool, WRITES, .to = 4 * MIB});
        }
        assert_in_range(sim_wasted(sim, SIDE_GPU) + sim_wasted(sim, SIDE_CPU), 0, 48 * MIB);
        reads[i] = sim->most_reads_in_a_launch;
    }
    assert_in_range(reads[1], 1, reads[0] + 40);
}

TEST(prefetching_stops_when_the_gpu_is_too_small_or_full)
{
    sim->gpu_bytes = 256 * MIB;
    struct buffer *data = sim_allocate(sim, 32 * MIB), *rest = sim_allocate(sim, 300 * MIB);
    rewrite((struct use){data, .access = READS}, 3);
    assert_int_equal(ACCOUNT(PREFETCHES), 0);
    sim_free(sim, rest);
    sim_compute(sim, 2 * SECOND, 0);
    rewrite((struct use){data, .access = READS}, 3);
    int64_t prefetches = ACCOUNT(PREFETCHES);
    assert_true(prefetches > 0);
    sim->neighbour_bytes = 250 * MIB;
    rewrite((struct use){data, .access = READS}, 3);
    assert_int_equal(ACCOUNT(PREFETCHES), prefetches);
}

TEST(helpers_bring_nothing_without_room_on_the_host)
{
    sim->booster.host_room = 50 * MIB;
    stream(sim);
    assert_int_equal(ACCOUNT(FILLED_BYTES) + ACCOUNT(FETCHED_BYTES), 0);
}

TEST(helpers_keep_off_cpus_that_the_program_uses_itself)
{
    booster_note_load(&sim->booster, sim->now, 15.5);
    stream(sim);
    assert_int_equal(ACCOUNT(FILLED_BYTES) + ACCOUNT(FETCHED_BYTES), 0);
    assert_true(ACCOUNT(PREFETCHED_BYTES) > 0);
    sim_compute(sim, SECOND, 0);
    booster_note_load(&sim->booster, sim->now, 10);
    stream(sim);
    assert_true(ACCOUNT(FILLED_BYTES) > 0);
}

/* As a multigrid solver does, whose set-up reads a coarse level on both sides. */
static void small_table_then_many_launches(struct sim *on)
{
    struct buffer *data = sim_allocate(on, 512 * KIB);
    sim_cpu(on, data, WRITES, 0, 0);
    for (int round = 0; round < 2; round++) {
        run_kernel(on, (struct use){.buffer = data, .access = READS});
        sim_cpu(on, data, READS, 0, 0);
    }
    for (int launch = 0; launch < 10000; launch++)
        sim_launch(on, &(struct kernel){1, .duration = 5 * MICROSECOND,
                                        .uses = {{.buffer = data, .access = READS}}});
    sim_wait(on);
}

TEST(a_trial_with_little_to_gain_follows_few_launches)
{
    small_table_then_many_launches(sim);
    assert_true(sim->booster.trial.not_before > 0); /* one began, and was given up */
    assert_in_range(sim->hooked_launches, 1, 500);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SIM_TEST(the_simulated_driver_agrees_with_the_real_one),
        SIM_TEST(helpers_keep_ahead_of_a_cpu_that_goes_straight_through),
        SIM_TEST(results_start_back_after_the_last_kernel_of_a_round_and_not_before),
        SIM_TEST(sparse_use_brings_nothing),
        SIM_TEST(short_runs_far_apart_waste_a_bounded_amount),
        SIM_TEST(what_the_cpu_did_not_reach_is_not_brought_again),
        SIM_TEST(filling_at_once_waits_for_the_cpu),
        SIM_TEST(what_keeps_coming_back_is_prefetched_but_for_a_sample),
        SIM_TEST(it_learns_which_part_a_kernel_needs),
        SIM_TEST(a_buffer_that_a_kernel_reaches_through_another_is_prefetched_too),
        SIM_TEST(a_little_that_a_long_kernel_reaches_is_left_to_its_faults),
        SIM_TEST(what_both_sides_only_read_is_shared),
        SIM_TEST(a_measured_gain_is_that_of_the_advice),
        SIM_TEST(a_write_by_either_side_ends_the_sharing_at_little_cost),
        SIM_TEST(it_looks_again_when_the_writing_stops),
        SIM_TEST(a_plan_that_has_become_wrong_is_taken_back),
        SIM_TEST(the_programs_own_hint_ends_ours),
        SIM_TEST(a_solver_shares_its_coefficients_from_the_third_step),
        SIM_TEST(many_hidden_buffers_that_mostly_stay_cost_little_to_watch),
        SIM_TEST(launches_that_need_nothing_are_soon_left_alone),
        SIM_TEST(a_temporary_in_a_new_block_is_populated_and_only_its_launch_is_followed),
        SIM_TEST(a_temporary_that_the_cpu_has_begun_on_or_no_kernel_is_given_is_not_populated),
        SIM_TEST(many_arrays_that_stay_on_the_gpu_cost_a_launch_little),
        SIM_TEST(the_sweep_slows_down_while_the_cpu_has_never_come),
        SIM_TEST(a_pool_is_not_populated_and_its_size_costs_a_launch_nothing),
        SIM_TEST(prefetching_stops_when_the_gpu_is_too_small_or_full),
        SIM_TEST(helpers_bring_nothing_without_room_on_the_host),
        SIM_TEST(helpers_keep_off_cpus_that_the_program_uses_itself),
        SIM_TEST(a_trial_with_little_to_gain_follows_few_launches),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
