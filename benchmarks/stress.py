"""Do totals stay exact, and is loss reported, with many faulting threads and a starved reader?

usage: stress.py UMSCOPE STRESS_COLLECTOR
"""

import sys

from figures import Figure, publish, run_json


def main(umscope: str, stress_collector: str) -> None:
    trials = run_json(stress_collector)
    figures = []
    for name, trial in trials.items():
        moved = trial["expected_bytes"]
        if trial["totals_exact"]:
            error = abs(trial["h2d_bytes"] - moved) + abs(trial["d2h_bytes"] - moved)
            figures.append(Figure(f"{name}: error in the totals", [error], "bytes", at_most=0))
        unreported = 0 if trial["complete"] is False else moved - trial["delivered_h2d_bytes"]
        figures.append(
            Figure(f"{name}: detail lost unreported", [abs(unreported)], "bytes", at_most=0)
        )
    kept = ("expected_bytes", "delivered_h2d_bytes", "gpu_faults", "complete", "loss")
    publish(
        "stress",
        umscope,
        figures,
        {name: {key: trial[key] for key in kept} for name, trial in trials.items()},
    )
    sys.exit(not all(figure.describe()["met"] for figure in figures))


if __name__ == "__main__":
    main(*sys.argv[1:])
