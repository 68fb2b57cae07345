"""boost on a real driver. Each program checks its own answer."""

import json

from on_gpu import EXAMPLES, GpuTest
from support import BUILD, SOURCE

PATTERNS = BUILD / "benchmarks" / "boost" / "patterns"


class Boost(GpuTest):
    def boost(self, *command):
        done = self.umscope("boost", "-q", "-o", "account.json", "--", *command)
        return done.stdout, json.loads((self.dir / "account.json").read_text())

    def test_the_examples_print_the_same(self):
        for source in sorted((SOURCE / "examples").glob("*.cu")):
            program = EXAMPLES / source.stem
            with self.subTest(source.stem):
                self.assertEqual(self.boost(program)[0], self.output_of(program))

    def test_frees_and_forks_from_many_threads(self):
        output, account = self.boost(BUILD / "tests" / "gpu" / "stress")
        self.assertEqual((output, account["failed_calls"]), ("0\n", 0))
        for done in ("filled_bytes", "fetched_bytes", "prefetched_bytes"):
            self.assertGreater(account[done], 0, done)

    def test_hooks_come_back_after_each_rest(self):
        _, account = self.boost(PATTERNS, "bursts")
        self.assertGreater(account["prefetched_bytes"], 30 * (8 << 20))

    def test_a_temporary_is_populated_only_if_it_gets_a_new_block(self):
        self.assertGreaterEqual(self.boost(PATTERNS, "temporaries")[1]["prefetches"], 300)
        self.assertEqual(self.boost(PATTERNS, "small-temporaries")[1]["prefetches"], 0)

    def test_a_table_is_shared_until_the_cpu_writes_it(self):
        _, account = self.boost(PATTERNS, "late-writer")
        self.assertGreaterEqual(account["unshared_bytes"], 8 << 20)
        self.assertEqual(
            (account["shared_bytes"], account["failed_calls"]), (account["unshared_bytes"], 0)
        )
