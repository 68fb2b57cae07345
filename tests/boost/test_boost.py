"""What the booster does with no plan, on the fake driver's real memory."""

import json
import os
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
            steps = "start managed=16 write launch=a calls"
            lines, account = self.boost(steps, "--force", env=env)
            self.assertEqual(lines, ["prefetches 0, advice 0, mistakes 0"])
            self.assertIn(cause, account["headline"])

    def test_the_account_leads_with_time(self):
        _, account = self.boost("start managed=256 write launch=a")
        self.assertRegex(
            account["headline"], r"^Boost saved about \d+\.?\d* ms, which is an estimate"
        )
        _, account = self.boost("start managed=4K launch=a")
        self.assertRegex(account["headline"], "^Boost found nothing to gain")
        self.assertEqual((account["gain_ns"], account["gain_is_measured"]), (0, False))

    def test_the_programs_own_profiler_gets_cupti(self):
        lines, account = self.boost("start managed=8 launch=a subscribe managed=8 launch=a calls")
        self.assertEqual(lines, ["subscribed", "prefetches 1, advice 0, mistakes 0"])
        self.assertIn("a profiler of its own", account["warnings"][0])

    def test_helpers_keep_within_the_jobs_cpus_whatever_a_plan_says(self):
        plan = {"format": "umscope-plan", "format_version": 1, "helpers": 12, "sites": []}
        (self.dir / "plan.json").write_text(json.dumps(plan))
        one_cpu = {"preexec_fn": lambda: os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])}
        for env, options in (({}, one_cpu), ({"LOCAL_WORLD_SIZE": "4096"}, {})):
            done = self.umscope(
                "boost",
                "--plan",
                "plan.json",
                *script("start managed=8 sleep=300"),
                env={"UMSCOPE_DEBUG": "1", **env},
                **options,
            )
            self.assertIn(" 0 helper threads", done.stderr)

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
    """The runtime's part. tests/sim has the policy's, where nothing needs to be waited for."""

    def test_helpers_keep_ahead_of_a_cpu_that_goes_straight_through(self):
        _, account = self.boost(f"start managed=64 {walk(64)}")
        self.assertGreater(account["filled_bytes"], 40 * MIB)

    def test_results_come_back_ahead_and_then_as_soon_as_the_kernel_ends(self):
        steps = (
            f"start managed=32 {walk(32)} launch=a sync {walk(32)} launch=a sync await=0 await=4"
        )
        self.assertGreater(self.boost(steps)[1]["fetched_bytes"], 12 * MIB)

    def test_advised_memory_is_left_alone(self):
        lines, account = self.boost("start managed=16 advise write launch=a calls")
        self.assertEqual(lines[1:], ["prefetches 0, advice 1, mistakes 0"])
        self.assertEqual(account["hinted_allocations"], 1)


class BeforeLaunches(Boosting):
    def test_arguments_are_prefetched_once(self):
        lines, account = self.boost(
            "start managed=8 write launch=a many=9 managed=4 launch=b faults calls"
        )
        self.assertEqual(lines, ["faulted 0", "prefetches 2, advice 0, mistakes 0"])
        self.assertEqual(account["prefetched_bytes"], 12 * MIB)

    def test_a_buffer_that_a_kernel_is_not_given_is_learnt(self):
        rounds = "repeat=12:write,sleep=10,launch=hidden,sync"
        self.assertGreater(self.boost(f"start managed=32 {rounds}")[1]["prefetches"], 0)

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

    def test_a_pool_that_prefers_the_host_is_not_overridden(self):
        for env, prefetches in (({}, 1), ({"FAKE_POOL_ON_HOST": "1"}, 0)):
            _, account = self.boost("start pooled=8 launch=a", env=env)
            self.assertEqual(account["prefetches"], prefetches)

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

    def test_hooks_come_back_after_each_rest(self):
        _, account = self.boost("start repeat=8:managed=8,launch=a,many=1000,free")
        self.assertEqual(account["prefetches"], 8)

    def test_a_small_temporary_is_populated_during_a_rest_unless_it_is_from_a_pool(self):
        rest = "managed=64K launch=a many=1000"
        for allocator, prefetches in (("managed", 8), ("pooled", 0)):
            _, account = self.boost(f"start {rest} repeat=8:{allocator}=1,launch=a,many=100")
            self.assertEqual(account["prefetches"], prefetches)

    def test_a_launch_is_followed_although_the_sweeper_is_still_turning_hooks_on(self):
        rest = "managed=8 launch=a many=200 sync"
        _, account = self.boost(
            f"start {rest} write sleep=50 managed=4 launch=b", env={"FAKE_SLOW_HOOKS": "1"}
        )
        self.assertEqual(account["prefetched_bytes"], 12 * MIB)

    def test_launches_that_need_nothing_are_not_hooked_for_long(self):
        lines, _ = self.boost("start hooked managed=64K launch=a hooked many=100000 hooked")
        self.assertEqual(lines[:2], ["not hooked", "hooked"])
        if not SANITIZED:
            self.assertEqual(lines[2], "not hooked")
