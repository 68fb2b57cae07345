"""How long the doctor takes to judge a machine's saved files, process start included.

usage: sysroot.py UMSCOPE FIXTURES
"""

import sys
import time
from pathlib import Path

from figures import Figure, publish, run_json

MACHINES = ["h100-hmm-off", "h200-snapshot"]
ROUNDS = 50


def milliseconds_to_judge(umscope: str, machine: Path) -> float:
    start = time.perf_counter()
    run_json(umscope, "doctor", "--json", "--sysroot", str(machine))
    return round((time.perf_counter() - start) * 1000, 3)


def main(umscope: str, fixtures: str) -> None:
    figures = [Figure(f"doctor --sysroot {name}", [], "ms", at_most=20) for name in MACHINES]
    for _ in range(ROUNDS):
        for name, figure in zip(MACHINES, figures, strict=True):
            figure.samples.append(milliseconds_to_judge(umscope, Path(fixtures, name)))
    publish("doctor", umscope, figures, {})


if __name__ == "__main__":
    main(*sys.argv[1:])
