"""How much does each level of observation slow an on-demand read?

usage: observer.py UMSCOPE OBSERVED_READS
"""

import sys

from cases import headline, run_cases
from figures import Figure, publish, ratios, run_json

TARGETS = {"counts": 1.02, "faults": 1.05, "full": None, "cupti": None, "plain-cupti": None}
RUN_PAIRS = 10


def reported_times(umscope: str) -> list[float]:
    """What `umscope run` reports, over the same with no collector. Each goes first in turn."""
    times: dict[str, list[float]] = {"auto": [], "none": []}
    for pair in range(RUN_PAIRS):
        for source in sorted(times, reverse=pair % 2 == 1):
            (case,) = run_cases(
                umscope, "stream/managed/demand", "--size", "64M", "--reps", "9", "--source", source
            )
            times[source].append(headline(case)["time_ns"]["median"])
    return ratios(times["auto"], times["none"])


def main(umscope: str, observed_reads: str) -> None:
    reads = run_json(observed_reads)
    times = {name: [read["time_ns"] for read in rounds] for name, rounds in reads.items()}
    figures = [Figure("unobserved", [time / 1e6 for time in times["none"]], "ms")]
    figures += [
        Figure(f"{name} / unobserved", ratios(times[name], times["none"]), at_most=most)
        for name, most in TARGETS.items()
    ]
    figures.append(
        Figure("full / plain-cupti", ratios(times["full"], times["plain-cupti"]), at_most=1)
    )
    figures.append(
        Figure("umscope run: source auto / source none", reported_times(umscope), at_most=1.03)
    )
    whole = {
        name: f"{sum(read['seen'] == 1 for read in reads[name])} of {len(reads[name])}"
        for name in ("full", "cupti", "plain-cupti")
    }
    figures.append(
        Figure(
            "share of the bytes that plain CUPTI saw",
            [read["seen"] for read in reads["plain-cupti"]],
        )
    )
    publish("observer", umscope, figures, {"reads with every migration seen": whole})


if __name__ == "__main__":
    main(*sys.argv[1:])
