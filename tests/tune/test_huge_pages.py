"""tune tries huge pages for malloc, and refuses them where they take more memory."""

import os
import sys
import unittest
from pathlib import Path

from scripted import ScriptedTest, script

SETTING = Path("/sys/kernel/mm/transparent_hugepage/enabled")
GLIBC = tuple(map(int, os.confstr("CS_GNU_LIBC_VERSION").split()[1].split(".")[:2]))
WORK = script("start managed=8 repeat=4:write,launch=a,sync")[1:]
SLOWER_WITHOUT = '[ -n "$GLIBC_TUNABLES" ] || set -- "$@" sleep=300; exec "$@"'
# Against the real glibc and Linux: 128 pages, or 256 MiB if they are huge.
SPARSE = """
import ctypes
malloc = ctypes.CDLL(None).malloc
malloc.restype = ctypes.c_void_p
start = malloc(256 << 20)
for at in range(0, 256 << 20, 2 << 20):
    ctypes.memset(start + at, 1, 1)
"""


@unittest.skipUnless(
    SETTING.exists() and "[madvise]" in SETTING.read_text() and GLIBC >= (2, 35),
    "huge pages are not given on request here",
)
class HugePages(ScriptedTest):
    def tune(self, shell, *options):
        command = ["sh", "-c", shell, sys.executable, *WORK]
        return self.json("tune", "--json", "--rounds", "3", *options, "--", *command)

    def test_they_join_the_plan_where_they_help(self):
        self.assertTrue(self.tune(SLOWER_WITHOUT)["plan"]["huge_pages"])

    def test_they_cannot_win_by_taking_more_memory(self):
        (self.dir / "sparse.py").write_text(SPARSE)
        ranking = self.tune(f'MALLOC_PERTURB_=0 "$0" sparse.py; {SLOWER_WITHOUT}')
        (trial,) = (each for each in ranking["policies"] if "huge pages" in each["name"])
        self.assertEqual(trial["verdict"], "failed")
        self.assertRegex(trial["failure"], "MiB more host memory")

    def test_they_are_not_tried_for_one_allocation(self):
        ranking = self.tune(SLOWER_WITHOUT, "--allocation", "1")
        self.assertEqual([t["name"] for t in ranking["policies"] if "huge" in t["name"]], [])
