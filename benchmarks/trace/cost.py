"""How much does `umscope trace` slow a program?

usage: cost.py UMSCOPE WORKLOAD [PART...]

The parts are launches, demand and peer. The last needs NVIDIA's UnifiedMemoryPerf in the
directory $UMSCOPE_PEERS. $UMSCOPE_BENCHMARK_ROUNDS sets the number of rounds.
"""

import os
import sys
import tempfile
from pathlib import Path

from figures import Figure, publish, ratios
from programs import Run, peer, run, traced

ROUNDS = int(os.environ.get("UMSCOPE_BENCHMARK_ROUNDS", "9"))
PEER = "UnifiedMemoryPerf"


def interleave(umscope: str, levels: list[str], rounds: int, *command: str) -> dict[str, list[Run]]:
    """Runs of the command untraced ("none") and at each level. Each goes first in turn."""
    order = ["none", *levels]
    runs: dict[str, list[Run]] = {level: [] for level in order}
    with tempfile.TemporaryDirectory() as scratch:
        for turn in range(rounds):
            for level in order[turn % len(order) :] + order[: turn % len(order)]:
                trace = Path(scratch) / f"{level}.umtrace"
                before = [] if level == "none" else traced(umscope, level, trace)
                runs[level].append(run(*before, *command))
    return runs


def printed(runs: dict[str, list[Run]]) -> dict[str, list[float]]:
    return {level: [float(each.output) for each in rounds] for level, rounds in runs.items()}


def launch_figures(umscope: str, workload: str) -> list[Figure]:
    times = printed(interleave(umscope, ["counts", "faults"], ROUNDS, workload, "launches"))
    figures = [Figure("empty launch, untraced", [time / 1e3 for time in times["none"]], "us")]
    for level, most in (("counts", 1), ("faults", None)):
        extra = [(a - b) / 1e3 for a, b in zip(times[level], times["none"], strict=True)]
        figures.append(Figure(f"empty launch, added at {level}", extra, "us", at_most=most))
    return figures


def demand_figures(umscope: str, workload: str) -> list[Figure]:
    times = printed(interleave(umscope, ["faults", "full"], ROUNDS, workload, "demand"))
    return [
        Figure("on-demand read, untraced", [time / 1e6 for time in times["none"]], "ms"),
        Figure(
            "on-demand read, faults / untraced",
            ratios(times["faults"], times["none"]),
            at_most=1.15,
        ),
        Figure("on-demand read, full / untraced", ratios(times["full"], times["none"])),
    ]


def peer_figures(umscope: str, program: str) -> list[Figure]:
    runs = interleave(umscope, ["counts", "faults"], max(3, ROUNDS // 2), program)
    times = {level: [each.seconds for each in rounds] for level, rounds in runs.items()}
    return [
        Figure(f"{PEER}, untraced", times["none"], "s"),
        Figure(f"{PEER}, counts / untraced", ratios(times["counts"], times["none"]), at_most=1.05),
        Figure(f"{PEER}, faults / untraced", ratios(times["faults"], times["none"]), at_most=1.15),
    ]


def main(umscope: str, workload: str, *chosen: str) -> None:
    parts = chosen or ("launches", "demand", "peer")
    figures = launch_figures(umscope, workload) if "launches" in parts else []
    figures += demand_figures(umscope, workload) if "demand" in parts else []
    program = peer(PEER) if "peer" in parts else None
    figures += peer_figures(umscope, program) if program else []
    notes = (
        {}
        if program
        else {"not measured": f"{PEER}: it is not in $UMSCOPE_PEERS, or was not asked for"}
    )
    publish("trace-cost", umscope, figures, notes)


if __name__ == "__main__":
    main(*sys.argv[1:])
