"""Running probe cases from a benchmark."""

import os
from typing import Any

from figures import run_json


def run_cases(umscope: str, *arguments: str) -> list[dict[str, Any]]:
    cases: list[dict[str, Any]] = run_json(umscope, "run", "--json", "-o", os.devnull, *arguments)["cases"]
    return cases


def headline(case: dict[str, Any]) -> dict[str, Any]:
    phases: list[dict[str, Any]] = case["phases"]
    return next(phase for phase in phases if phase["name"] == case["headline_phase"])


def gigabytes_per_second(case: dict[str, Any]) -> float:
    phase = headline(case)
    return float(phase["bytes"] / phase["time_ns"]["median"])
