"""Does an on-demand pass count exactly the buffer's bytes, run after run, from either source?

usage: exactness.py UMSCOPE [RUNS]
"""

import sys
from collections import Counter
from typing import Any

from cases import headline, run_cases
from figures import Figure, publish

CASE = "stream/managed/demand"


def is_exact(case: dict[str, Any], faults: str) -> bool:
    if case["status"] != "passed":
        return False
    phase = headline(case)
    return bool(phase["h2d_bytes"] == case["bytes"] and phase[faults] > 0)


def main(umscope: str, runs: str = "20") -> None:
    exact: Counter[str] = Counter()
    repeated: Counter[str] = Counter()
    options = ["--size", "256M,1G", "--reps", "1", "--warmups", "0"]
    for _ in range(int(runs)):
        for source, faults in (("auto", "gpu_faults"), ("cupti", "gpu_fault_groups")):
            for case in run_cases(umscope, CASE, "--source", source, *options, may_fail=True):
                label = f"{case['bytes'] >> 20} MiB, source {source}"
                exact[label] += is_exact(case, faults)
                repeated[label] += case.get("counted_passes", 1) - 1
    figures = [
        Figure(f"exact runs at {label}", [count], "runs", at_least=int(runs))
        for label, count in exact.items()
    ]
    publish("exactness", umscope, figures, {"counted passes repeated after a loss": dict(repeated)})
    sys.exit(any(count < int(runs) for count in exact.values()))


if __name__ == "__main__":
    main(*sys.argv[1:])
