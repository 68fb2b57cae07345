"""What the booster does with no plan, on the fake driver's real memory."""

import json
import signal

from scripted import MIB, SANITIZED, ScriptedTest, script

ROUND = "write,launch={},sync"


def walk(end):
    """The CPU goes straight through so many MiB, and never overtakes the helpers."""
    return "touch=0:2 " + " ".join(f"await={at} touch={at}:{at + 2}" for at in range(2, end, 2))


class Boosting(ScriptedTest):
    def boost(self, steps, *options, **keywords):
        """The program's lines, and the account."""
        done = self.umscope("boost", "-o", "account.json", *options, *script(steps), **keywords)
        return done.stdout.splitlines(), json.loads((self.dir / "account.json").read_text())


class Passing(Boosting):
    def test_input_output_status_and_signal(self):
        done = self.umscope("boost", *script("start read print=out exit=7"), input="in\n", status=7)
        self.assertEqual(done.stdout, "in\nout\n")
        self.assertIn("it allocated no managed memory", done.stderr)
        self.umscope("boost", *script("start raise=15"), status=-signal.SIGTERM)
        self.assertIn("never started CUDA", self.umscope("boost", "true").stderr)

    def test_results_are_the_same(self):
        steps = f"start managed=32 repeat=6:{ROUND.format('a')},sum "
        steps += f"managed=4K repeat=40:{ROUND.format('b')} sum"
        plain = self.umscope("trace", "-q", *script(steps)).stdout.splitlines()
        lines, account = self.boost(steps)
        self.assertEqual(lines, plain)
        self.assertGreater(min(account["prefetches"], account["spot_moves"]), 0)

    def test_the_account_opens_in_report(self):
        self.boost("start managed=8 write launch=a")
        self.assertIn("Prefetched 8 MiB", self.umscope("report", "account.json").stdout)

    def test_where_it_is_not_safe_the_program_runs_untouched(self):
        for env, cause in (
            ({"FAKE_PLATFORM": "limited"}, "no concurrent managed access"),
            ({"FAKE_PLATFORM": "mps"}, "under MPS"),
            ({"FAKE_PLATFORM": "ats"}, "ATS"),
            ({"FAKE_PLATFORM": "future"}, "CUDA 14.0"),
            ({"FAKE_PROFILER": "1"}, "another profiler"),
        ):
            steps = "start managed=16 touch=0:2 sleep=50 resident launch=a calls"
            lines, account = self.boost(steps, "--force", env=env)
            self.assertEqual(lines, [f"resident {2 * MIB}", "prefetches 0, advice 0, mistakes 0"])
            self.assertIn(cause, account["headline"])

    def test_threads_that_free_reallocate_and_fork(self):
        work = "managed=8,touch=0:3,launch=a,sync,touch=0:3,free,other=6,touch=0:1,free"
        forks = "" if SANITIZED == "thread" else ",fork=exec=start"
        lines, account = self.boost(f"start threads=25:{work}{forks} calls")
        self.assertRegex(lines[0], "mistakes 0$")
        self.assertEqual(account["allocations"], 200)

    def test_a_reset_takes_its_allocations_and_a_release_does_not(self):
        self.boost("start repeat=30:managed=32,touch=0:2,context=reset")
        lines, _ = self.boost("start managed=8 write context=release launch=a faults")
        self.assertEqual(lines, ["faulted 0"])


class AheadOfTheCpu(Boosting):
    def test_helpers_keep_ahead_of_a_cpu_that_goes_straight_through(self):
        _, account = self.boost(f"start managed=64 {walk(64)} sleep=20")
        self.assertGreater(account["filled_bytes"], 48 * MIB)
        self.assertEqual(account["unused_bytes"], 0)

    def test_results_come_back_ahead_and_then_as_soon_as_the_kernel_ends(self):
        steps = f"start managed=16 launch=a sync {walk(16)} "
        steps += "sleep=20 launch=a sync await=0 await=4"
        self.assertGreater(self.boost(steps)[1]["fetched_bytes"], 12 * MIB)

    def test_results_stay_until_the_last_kernel_of_a_round(self):
        """As in Altis's srad, which waits for two kernels before the CPU reads."""
        steps = f"start managed=16 launch=a sync launch=b sync {walk(16)} sleep=20 "
        steps += "launch=a sync sleep=50 resident launch=b sync await=0 await=4"
        self.assertEqual(self.boost(steps)[0], ["resident 0"])

    def test_what_a_prefetch_has_yet_to_move_is_not_taken_for_the_cpus(self):
        """Altis's bfs had its inputs brought back for nothing."""
        steps = f"start managed=32 {walk(32)} sleep=20 repeat=2:launch=a,sync sleep=50"
        _, account = self.boost(steps, env={"FAKE_SLOW_PREFETCH": "1"})
        self.assertEqual((account["prefetches"], account["fetched_bytes"]), (1, 0))

    def test_a_long_last_window_that_the_cpu_never_reached_is_noticed(self):
        _, account = self.boost(f"start managed=128 {walk(96)} await=126 sleep=20 launch=a")
        self.assertGreater(account["unused_bytes"], 16 * MIB)

    def test_sparse_use_brings_nothing(self):
        pages = " ".join(f"touch={at * 1024}K:{at * 1024 + 4}K sleep=1" for at in range(0, 128, 2))
        self.assertEqual(self.boost(f"start managed=128 {pages} sleep=20")[1]["filled_bytes"], 0)

    def test_short_runs_far_apart_waste_a_bounded_amount(self):
        runs = " ".join(f"touch={at}:{at + 1} sleep=10" for at in range(0, 256, 16))
        lines, _ = self.boost(f"start managed=256 {runs} resident")
        self.assertLessEqual(int(lines[0].split()[1]), (16 + 6 * 11) * MIB)

    def test_what_the_cpu_did_not_reach_is_not_brought_again(self):
        first = "touch=0:2 await=12 sleep=20 launch=a sync"
        lines, account = self.boost(
            f"start managed=64 launch=a {first} touch=0:2 await=4 sleep=50 resident"
        )
        self.assertEqual(lines, [f"resident {6 * MIB}"])
        self.assertGreater(account["unused_bytes"], 0)

    def test_advised_memory_is_left_alone(self):
        lines, account = self.boost(
            "start managed=16 advise touch=0:2 sleep=50 resident launch=a calls"
        )
        self.assertEqual(lines[1:], [f"resident {2 * MIB}", "prefetches 0, advice 1, mistakes 0"])
        self.assertEqual(account["hinted_allocations"], 1)


class BeforeLaunches(Boosting):
    def test_arguments_are_prefetched_once(self):
        lines, account = self.boost(
            "start managed=8 write launch=a many=9 managed=4 launch=b faults calls"
        )
        self.assertEqual(lines, ["faulted 0", "prefetches 2, advice 0, mistakes 0"])
        self.assertEqual(account["prefetched_bytes"], 12 * MIB)

    def test_what_keeps_coming_back_is_prefetched_but_for_a_sample(self):
        lines, _ = self.boost(f"start managed=16 repeat=17:{ROUND.format('a')} faults")
        self.assertLess(int(lines[0].split()[1]), 17 * 8 // 4)

    def test_what_kernels_do_not_use_is_left_after_a_while(self):
        _, account = self.boost(f"start managed=16 repeat=20:{ROUND.format('idle')}")
        self.assertLessEqual(account["prefetched_bytes"], 2 * 16 * MIB)

    def test_it_learns_which_part_a_kernel_needs(self):
        rounds = f"repeat=20:{ROUND.format('half')}"
        lines, _ = self.boost(f"start managed=16 {rounds} faults write launch=half resident faults")
        # A launch does not wait for helpers, so each may still take the fault that it had begun.
        self.assertEqual((int(lines[1].split()[1]) // MIB, lines[2]), (8, "faulted 0"))

    def test_memory_that_was_used_sparsely_is_prefetched_once_it_is_used_densely(self):
        sparsely = "repeat=3:touch=0:4K,launch=a,sync"
        lines, _ = self.boost(
            f"start managed=256 {sparsely} faults {walk(32)} sleep=20 launch=a faults"
        )
        self.assertLessEqual(int(lines[1].split()[1]), 1)  # the sample

    def test_few_threads_on_much_memory_get_no_prefetch(self):
        _, account = self.boost("start managed=64 write grid=8 launch=idle")
        self.assertEqual(account["prefetches"], 0)

    def test_the_programs_own_prefetch_is_not_repeated(self):
        lines, _ = self.boost("start managed=8 write prefetch=gpu launch=a write launch=a calls")
        self.assertEqual(lines, ["prefetches 1, advice 0, mistakes 0"])

    def test_a_capture_is_left_alone_and_the_graph_gets_the_prefetch(self):
        lines, _ = self.boost("start managed=8 write capture=a calls graph faults calls")
        self.assertEqual(
            lines,
            [
                "prefetches 0, advice 0, mistakes 0",
                "faulted 0",
                "prefetches 1, advice 0, mistakes 0",
            ],
        )

    def test_it_keeps_to_half_of_the_free_memory(self):
        _, account = self.boost(
            "start managed=8 launch=a managed=8 launch=a", env={"FAKE_FREE_BYTES": str(20 * MIB)}
        )
        self.assertEqual((account["prefetched_bytes"], account["over_budget"]), (10 * MIB, 1))

    def test_freed_memory_leaves_the_budget(self):
        _, account = self.boost(
            "start repeat=5:managed=8,launch=a,free", env={"FAKE_FREE_BYTES": str(20 * MIB)}
        )
        self.assertEqual((account["prefetched_bytes"], account["over_budget"]), (40 * MIB, 0))

    def test_a_refused_call_is_not_repeated(self):
        lines, account = self.boost(
            f"start managed=8 repeat=4:{ROUND.format('a')} calls", env={"FAKE_FAIL_HINTS": "1"}
        )
        self.assertEqual(
            (lines, account["failed_calls"]), (["prefetches 1, advice 0, mistakes 0"], 1)
        )

    def test_a_second_gpu_ends_the_prefetching(self):
        _, account = self.boost("start managed=8 launch=a gpu=1 managed=8 launch=a")
        self.assertEqual(account["prefetches"], 1)

    def test_a_small_value_is_moved_with_each_launch_where_that_is_faster(self):
        """On the fake driver a kernel that faults sleeps for 5 ms."""
        lines, _ = self.boost(
            f"start managed=4K repeat=50:{ROUND.format('a')} faults "
            f"repeat=20:{ROUND.format('a')} faults"
        )
        self.assertEqual(lines[1], "faulted 0")

    def test_launches_that_need_nothing_are_not_hooked_for_long(self):
        lines, _ = self.boost("start hooked managed=64K launch=a hooked many=100000 hooked")
        self.assertEqual(lines[:2], ["not hooked", "hooked"])
        if not SANITIZED:
            self.assertEqual(lines[2], "not hooked")
