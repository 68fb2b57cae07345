"""Is the report of a trace of ten million events small, quick to open, and exact?

usage: large.py UMSCOPE BUSY_TRACE
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from figures import Figure, publish, run_json, skip

ROUNDS = 5
BROWSER = Path(__file__).parents[2] / "tests" / "browser"


def seconds_to_run(*command: str) -> float:
    start = time.perf_counter()
    subprocess.run(command, check=True)
    return time.perf_counter() - start


def amount_lost(summary: dict[str, Any]) -> int:
    """Bytes and faults by which the map's cells differ from the trace's own totals."""
    layers = [item for lane in summary["page_map"]["lanes"] for item in lane["layers"].items()]
    keys = {
        "h2d_": "h2d_bytes",
        "d2h_": "d2h_bytes",
        "cpu_faults": "cpu_faults",
        "gpu_fault_instances": "gpu_fault_instances",
    }
    lost = 0
    for prefix, key in keys.items():
        binned = sum(sum(cells[2::3]) for name, cells in layers if name.startswith(prefix))
        lost += abs(binned - summary["totals"][key])
    return lost


def main(umscope: str, busy_trace: str) -> None:
    if not shutil.which("node") or not (BROWSER / "node_modules").is_dir():
        skip("it needs Node.js, Chromium and: npm --prefix tests/browser ci")
    with tempfile.TemporaryDirectory() as scratch:
        trace, page = f"{scratch}/busy.umtrace", f"{scratch}/busy.html"
        with open(trace, "wb") as file:
            subprocess.run([busy_trace], stdout=file, check=True)
        writing = [seconds_to_run(umscope, "report", trace, "-o", page) for _ in range(ROUNDS)]
        summary = run_json(umscope, "report", trace, "--json")["files"][0]["document"]
        opened = [run_json("node", str(BROWSER / "time_report.js"), page) for _ in range(ROUNDS)]
        size = Path(page).stat().st_size
    binning = [run_json(busy_trace, "bin") / 1e6 for _ in range(ROUNDS)]
    figures = [
        Figure("size of the report", [size / 1e6], "MB", at_most=10),
        Figure(
            "open until the map answers the pointer",
            [one["open"] for one in opened],
            "s",
            at_most=2,
        ),
        Figure("CPU time of the page for that", [one["cpu"] for one in opened], "s"),
        Figure("one zoom", [one["zoom"] for one in opened], "s"),
        Figure("bytes and faults lost by binning", [amount_lost(summary)], "", at_most=0),
        Figure("writing the report", writing, "s"),
        Figure("binning alone", binning, "million events/s", at_least=5),
    ]
    notes = {
        "events": summary["events"],
        "trace": "made up, by busy_trace.c",
        "load_average": round(os.getloadavg()[0], 1),
    }
    publish("report-large", umscope, figures, notes)


if __name__ == "__main__":
    main(*sys.argv[1:])
