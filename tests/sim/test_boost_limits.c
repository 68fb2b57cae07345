/* What a job was given, from saved /proc and /sys files; and the order of the guest's locks. */
#include "support/unit.h"

#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/base/limits.h"
#include "common/base/macros.h"
#include "guest/collect/locks.h"

#define ROOT(name) SOURCE_DIR "/tests/fixtures/cgroups/" name

TEST(the_tightest_limit_of_any_group_above_counts)
{
    const struct {
        const char *root;
        unsigned cpus;
        uint64_t room;
    } cases[] = {
        {ROOT("slurm-v2"), 3, 768 * MIB},
        {ROOT("docker-v1"), 1, 100 * MIB},
        {ROOT("no-such-directory"), 32, 64 * GIB},
    };
    for (size_t i = 0; i < LENGTH_OF(cases); i++) {
        struct limits limits;
        limits_read(&limits, cases[i].root, 32, 64);
        assert_int_equal(limits.cpus, cases[i].cpus);
        assert_int_equal(limits_memory_room(&limits, 64 * GIB), cases[i].room);
    }
}

TEST(asking_for_the_room_takes_no_descriptor)
{
    struct limits limits;
    struct rlimit usual;
    limits_read(&limits, ROOT("slurm-v2"), 32, 64);
    assert_int_equal(getrlimit(RLIMIT_NOFILE, &usual), 0);
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, usual.rlim_max}), 0);
    uint64_t room = limits_memory_room(&limits, 64 * GIB);
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &usual), 0);
    assert_int_equal(room, 768 * MIB);
}

TEST(ranks_share_the_host_unless_they_are_bound_to_less)
{
    struct limits limits;
    setenv("SLURM_STEP_TASKS_PER_NODE", "8(x2),3", 1);
    limits_read(&limits, ROOT("no-such-directory"), 64, 64);
    assert_int_equal(limits.cpus, 8);
    assert_int_equal(limits_memory_room(&limits, 64 * GIB), 8 * GIB);
    limits_read(&limits, ROOT("no-such-directory"), 2, 64);
    assert_int_equal(limits.cpus, 2);
    unsetenv("SLURM_STEP_TASKS_PER_NODE");
}

static bool may_take(enum guest_lock first, enum guest_lock second)
{
    int status;
    pid_t child = fork();
    if (child == 0) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0});
        signal(SIGILL, SIG_DFL);
        lock_order_enter(first);
        lock_order_enter(second);
        _exit(0);
    }
    return waitpid(child, &status, 0) == child && status == 0;
}

TEST(a_lock_out_of_order_is_caught)
{
    assert_true(may_take(LOCK_BOOST_OUTSIDE, LOCK_BOOST_POLICY));
    assert_false(may_take(LOCK_BOOST_POLICY, LOCK_BOOST_OUTSIDE));
    assert_false(may_take(LOCK_UVM_QUEUE, LOCK_UVM_QUEUE));
    assert_false(may_take(LOCK_MAPPINGS, LOCK_BOOST_POLICY));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_tightest_limit_of_any_group_above_counts),
        cmocka_unit_test(asking_for_the_room_takes_no_descriptor),
        cmocka_unit_test(ranks_share_the_host_unless_they_are_bound_to_less),
        cmocka_unit_test(a_lock_out_of_order_is_caught),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
