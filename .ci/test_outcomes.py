"""Print "passed", "failed" or "skipped" and a name for each test that `meson test` ran.

Meson sees a cmocka, unittest or TAP program as one test; the tests inside are counted instead, so
that one skipped there does not pass.

usage: test_outcomes.py LABEL TESTLOG_JSON EXIT_STATUS
"""

import json
import re
import sys
from collections import Counter
from pathlib import Path


def counts_inside(output: str) -> Counter[str]:
    def total(pattern: str) -> int:
        return sum(map(int, re.findall(pattern, output, re.MULTILINE)))

    ran = total(r"^Ran (\d+) tests? in ") + total(r"(\d+) test\(s\) run\.$")
    ran += total(r"^(?:#|ℹ) tests (\d+)$")
    skipped = total(r"^(?:OK|FAILED) \(.*skipped=(\d+)") + total(r"^(?:#|ℹ) skipped (\d+)$")
    skipped += total(r"^\[  SKIPPED \] (?:\w+: )?(\d+) test\(s\)")
    return Counter(passed=max(ran - skipped, 0), skipped=skipped)


def outcomes_of(test: dict[str, str]) -> list[str]:
    if test["result"] == "SKIP":
        return ["skipped"]
    if test["result"] != "OK":
        return ["failed"]
    inside = counts_inside(test.get("stdout", "") + "\n" + test.get("stderr", ""))
    return list(inside.elements()) or ["passed"]


def main(label: str, log: str, status: str) -> None:
    lines = Path(log).read_text().splitlines() if Path(log).exists() else []
    results = [
        (each, test["name"]) for test in map(json.loads, lines) for each in outcomes_of(test)
    ]
    if not results or (status != "0" and all(outcome != "failed" for outcome, _ in results)):
        results.append(("failed", f"the build or the test runner (exit status {status})"))
    for outcome, name in results:
        print(f"{outcome} {label}: {name}")


if __name__ == "__main__":
    main(*sys.argv[1:])
