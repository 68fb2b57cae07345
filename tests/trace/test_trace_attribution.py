"""The real injection library, following a program whose every move is known."""

import shlex
import unittest

from scripted import HAVE_LIBDW, HAVE_NVTX, MIB, PROGRAM, ScriptedTest, by_name, script
from support import SOURCE


def line_of(comment):
    lines = (SOURCE / "tests" / "guest" / "cuda_steps.c").read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if f"/* {comment} */" in line)


def moved(row):
    return row["h2d_bytes"] // MIB, row["d2h_bytes"] // MIB


class Attribution(ScriptedTest):
    def test_a_reused_address_is_another_allocation(self):
        summary = self.trace("start managed=8 launch=a write free managed=4 launch=a")
        first, second = summary["allocations"]
        self.assertEqual(first["address"], second["address"])
        self.assertEqual((first["id"], moved(first)), (1, (8, 8)))
        self.assertEqual((second["id"], moved(second)), (2, (4, 0)))
        self.assertLessEqual(first["end_ns"], second["begin_ns"])
        self.assertIsNone(second["end_ns"])
        self.assertEqual(moved(summary["totals"]), (12, 8))
        self.assertEqual(moved(summary["unattributed"]), (0, 0))
        self.assertEqual(self.saved()["allocations"], summary["allocations"])

    def test_kernels_are_demangled_and_get_their_own_bytes(self):
        summary = self.trace(
            "start managed=8 launch=_Z3sumIfEvPT_ managed=2 launch=plain launch=plain"
        )
        kernels = by_name(summary["kernels"])
        self.assertEqual(kernels["void sum<float>(float*)"]["short_name"], "sum")
        self.assertEqual(moved(kernels["void sum<float>(float*)"]), (8, 0))
        self.assertEqual((kernels["plain"]["launches"], moved(kernels["plain"])), (2, (2, 0)))
        self.assertEqual(kernels["plain"]["allocations"], [{"id": 2, "launches": 1}])

    @unittest.skipUnless(HAVE_LIBDW, "built without libdw")
    def test_source_lines(self):
        summary = self.trace("start managed=8 launch=a write")
        site = f"take (cuda_steps.c:{line_of('the allocation')})"
        self.assertEqual(summary["allocations"][0]["site"], site)
        (fault,) = summary["cpu_fault_sites"]
        self.assertEqual((fault["function"], fault["line"]), ("cpu_write", line_of("the write")))
        self.assertEqual((fault["cpu_faults"], fault["d2h_bytes"]), (1, 8 * MIB))

    @unittest.skipUnless(HAVE_LIBDW, "built without libdw")
    def test_a_wrapper_is_named_by_its_callers(self):
        left, right = self.trace("start wrapped=8 launch=a")["allocations"]
        self.assertEqual([row["site"].split()[0] for row in (left, right)], ["wrapped"] * 2)
        self.assertEqual({left["variable"], right["variable"]}, {"left", "right"})

    @unittest.skipUnless(HAVE_LIBDW, "built without libdw")
    def test_a_finding_gives_a_command_then_the_line_and_a_call_with_placeholders(self):
        text = self.umscope("trace", *script("start managed=8 launch=a")).stderr
        self.assertRegex(
            text,
            r"(?s)Allocation #1 take \S+, address\n.*\n    umscope boost -- .*"
            r"before the first launch at launch \(cuda_steps.c:\d+\).*Async\(POINTER, BYTES,",
        )

    @unittest.skipUnless(HAVE_NVTX, "this toolkit has no NVTX headers")
    def test_ranges_include_what_is_within_them(self):
        summary = self.trace(
            "push=all start managed=8 push=step launch=a pop write pop managed=2 domain=late"
        )
        ranges = {name: moved(row) for name, row in by_name(summary["ranges"]).items()}
        self.assertEqual(ranges, {"all": (8, 8), "step": (8, 0), "late": (2, 0)})

    def test_calls_are_timed_and_the_rest_is_the_programs(self):
        summary = self.trace("start managed=8 device=30 copy=1 sleep=40 use=0 launch=a sync free")
        spent = {row["kind"]: row["time_ns"] for row in summary["time_spent"]}
        self.assertEqual(sum(spent.values()), summary["working_time_ns"])
        self.assertGreater(spent["copies"], 29e6)
        self.assertGreater(spent["program"], 39e6)
        for kind in (
            "managed_allocations",
            "managed_frees",
            "managed_copies",
            "gpu_faults",
            "tracer",
        ):
            self.assertGreater(spent[kind], 0, kind)
        self.assertEqual(summary["gpu_memory"]["capacity_bytes"], 8192 * MIB)
        self.assertNotIn("slow_copy", [finding["kind"] for finding in summary["findings"]])

    def test_a_copy_to_where_managed_memory_was_is_an_ordinary_one(self):
        summary = self.trace("start managed=8 free device=8 system=anonymous copy=1")
        spent = {row["kind"]: row["time_ns"] for row in summary["time_spent"]}
        self.assertGreater(spent["copies"], 0)
        self.assertEqual(spent.get("managed_copies", 0), 0)

    def test_slow_copies_name_their_file_and_line(self):
        (self.dir / "weights").write_bytes(bytes(MIB))
        for source, title in (("weights", "a mapped file"), ("anonymous", "pageable memory")):
            (finding,) = self.trace(f"start device=1 system={source} copy=16")["findings"]
            self.assertEqual(finding["title"], f"Copies of {title} are slow")
            self.assertIn(source, finding["allocation_name"])
            self.assertIn("16 MiB crossed", finding["evidence"])
            if HAVE_LIBDW:
                self.assertRegex(finding["used_at"], r"^copy \(cuda_steps.c")

    def test_threads(self):
        summary = self.trace("start threads")
        self.assertEqual([moved(row) for row in summary["allocations"]], [(2, 0)] * 4)
        self.assertEqual(by_name(summary["kernels"])["threaded"]["launches"], 4)

    def test_child_processes_share_one_trace_but_no_addresses(self):
        program = shlex.quote(str(PROGRAM))
        line = f"{program} start managed=8 launch=a fork & {program} start managed=2 launch=a; wait"
        summary = self.json("trace", "--json", "--", "sh", "-c", line)
        self.assertEqual([moved(row) for row in summary["allocations"]], [(8, 0), (2, 0)])
        self.assertEqual({row["process"] for row in summary["allocations"]}, {1, 2})
        self.assertEqual((len(summary["processes"]), summary["cut_short"]), (2, False))
        self.assertEqual(moved(summary["totals"]), (10, 0))

    def test_graphs(self):
        summary = self.trace("start managed=8 capture=a graph write graph")
        kernel = by_name(summary["kernels"])["a"]
        self.assertEqual(
            (kernel["in_graph"], kernel["launches"], moved(kernel)), (True, 2, (16, 0))
        )

    def test_under_hmm_system_memory_goes_to_its_mapping(self):
        (self.dir / "table data").write_bytes(bytes(MIB))
        steps = ["start", "system=heap", "system=anonymous", "system=table data"]
        steps += [step for at in range(3) for step in (f"use={at}", "launch=a")]
        summary = self.trace(steps, env={"FAKE_HMM": "1"})
        self.assertEqual(summary["memory_mode"], "hmm")
        kinds = {row["kind"]: moved(row) for row in summary["allocations"]}
        self.assertEqual(kinds, {"heap": (1, 0), "anonymous": (1, 0), "file": (1, 0)})
        file = next(row for row in summary["allocations"] if row["kind"] == "file")
        self.assertEqual(file["site"], str(self.dir.resolve() / "table data"))
        self.assertEqual(summary["unattributed"]["h2d_bytes"], 0)

    def test_a_program_without_managed_memory_is_told_so(self):
        text = self.umscope("trace", *script("start device=64 free device=16")).stderr
        self.assertIn("The program used no managed memory.", text)
        self.assertRegex(text, r"device +2 +80 MiB +64 MiB")

    def test_names_stay_text(self):
        text = self.umscope("trace", *script(["start", "managed=8", b"launch=\x1b[2J\xff"])).stderr
        self.assertIn(r"\x1b[2J\xff", text)
        self.assertNotIn("\x1b", text)
