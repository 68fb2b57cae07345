"""How far are the bytes that level faults estimates from those that level full records?

usage: estimates.py UMSCOPE SUMMARISE DIRECTORY

Each trace of level full in the directory is analysed twice, once with its migrations left out, so
both answers are about the same run. Needs no GPU.
"""

import sys
from pathlib import Path
from typing import Any

from figures import Figure, publish, run_json, skip
from programs import summary_in

DIRECTIONS = ("h2d_bytes", "d2h_bytes")


def moved(row: Any) -> int:
    return sum(int(row[key]) for key in DIRECTIONS)


def misplaced(recorded: Any, estimated: Any) -> int:
    """The sum, over allocations and directions, of the differences in bytes."""
    truth, guess = (
        {row["id"]: row for row in each["allocations"]} for each in (recorded, estimated)
    )
    nothing = dict.fromkeys(DIRECTIONS, 0)
    return sum(
        abs(truth.get(number, nothing)[key] - guess.get(number, nothing)[key])
        for number in truth.keys() | guess.keys()
        for key in DIRECTIONS
    )


def main(umscope: str, summarise: str, directory: str) -> None:
    figures = []
    for trace in map(str, sorted(Path(directory).glob("*.umtrace"))):
        recorded, estimated = (
            summary_in(run_json(umscope, "report", "--json", trace)),
            run_json(summarise, trace),
        )
        if recorded["level"] != "full" or "queue" not in recorded["processes"][0]["sources"]:
            continue
        name, total = Path(trace).stem, max(moved(recorded["totals"]), 1)
        figures.append(
            Figure(f"{name}: error", [100 * misplaced(recorded, estimated) / total], "%")
        )
        figures.append(
            Figure(f"{name}: unattributed", [100 * moved(estimated["unattributed"]) / total], "%")
        )
    if not figures:
        skip("none of the traces is of level full, from the driver's queue")
    publish("trace-estimates", umscope, figures, {})


if __name__ == "__main__":
    main(*sys.argv[1:])
