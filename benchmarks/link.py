"""Do the probes' best cases reach the link's limit?

usage: link.py UMSCOPE [NVBANDWIDTH]   (or set UMSCOPE_NVBANDWIDTH to the peer's path)
"""

import os
import sys
from collections import defaultdict

from cases import gigabytes_per_second, run_cases
from figures import Figure, publish, ratios, run_json

ROUNDS = 5
MEBIBYTES = 256

PEER_TESTS = {
    "copy/pinned/to-gpu-sustained": "host_to_device_memcpy_ce",
    "copy/pinned/to-cpu-sustained": "device_to_host_memcpy_ce",
    "copy/pinned/to-gpu-kernel": "host_to_device_memcpy_sm",
    "copy/pinned/to-cpu-kernel": "device_to_host_memcpy_sm",
}

# Case, what it is measured against, and the least ratio aimed for.
COMPARISONS = [
    ("stream/managed/accessed-by", "stream/pinned/copy", 0.95),
    ("stream/managed/prefetch", "stream/pinned/copy", None),
    ("stream/managed/prefetch-streams", "stream/pinned/copy", 0.95),
    ("stream/managed/scout", "stream/managed/demand", 1.5),
]
# Case, and the least GB/s aimed for.
WAYS_BACK = [
    ("readback/managed/in-place", 26.0),
    ("readback/managed/copy-out", 26.0),
    ("readback/managed/prefetch", None),
]
RESIDENT, DEVICE_COPY = "stream/device/resident", "copy/device/on-gpu"


def run_peer(path: str) -> dict[str, float]:
    output = run_json(path, "--json", "-b", str(MEBIBYTES), "-i", "1", "-t", *PEER_TESTS.values())
    tests = output["nvbandwidth"]["testcases"]
    return {test["name"]: float(test["bandwidth_matrix"][0][0]) for test in tests}


def measure(umscope: str, peer: str) -> dict[str, list[float]]:
    names = {*PEER_TESTS, *(name for name, _ in WAYS_BACK)}
    names |= {name for comparison in COMPARISONS for name in comparison[:2]}
    options = ["--size", f"{MEBIBYTES}M", "--reps", "1", "--source", "none"]
    speeds: dict[str, list[float]] = defaultdict(list)
    for _ in range(ROUNDS):
        cases = run_cases(umscope, *sorted(names), *options)
        # Larger, since at 256 MiB a launch and a wait are a tenth of their time.
        cases += run_cases(umscope, RESIDENT, DEVICE_COPY, "--size", "1G", "--source", "none")
        for case in cases:
            speeds[case["name"]].append(gigabytes_per_second(case))
        for name, speed in (run_peer(peer) if peer else {}).items():
            speeds[name].append(speed)
    return speeds


def main(umscope: str, peer: str = os.environ.get("UMSCOPE_NVBANDWIDTH", "")) -> None:
    speeds = measure(umscope, peer)
    comparisons = [(ours, theirs, 0.98) for ours, theirs in PEER_TESTS.items() if peer]
    figures = [
        Figure(f"{ours} / {theirs}", ratios(speeds[ours], speeds[theirs]), at_least=least)
        for ours, theirs, least in [*comparisons, *COMPARISONS]
    ]
    copy_traffic = [2 * speed for speed in speeds[DEVICE_COPY]]  # it reads and writes each byte
    figures.append(
        Figure(
            f"{RESIDENT} / a device copy's traffic",
            ratios(speeds[RESIDENT], copy_traffic),
            at_least=0.9,
        )
    )
    targets = dict(WAYS_BACK)
    figures += [
        Figure(name, values, "GB/s", at_least=targets.get(name)) for name, values in speeds.items()
    ]
    publish("link", umscope, figures, {} if peer else {"nvbandwidth": "skipped: no path was given"})


if __name__ == "__main__":
    main(*sys.argv[1:])
