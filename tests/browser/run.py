"""Construct files to report on, and run the given *.test.js files, which drive Chromium."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).parent
sys.path.insert(0, str(HERE.parent / "cli"))
import constructed as made  # noqa: E402

SKIPPED = 77


def missing(tests):
    if not shutil.which("node"):
        return "Node.js is not installed"
    if not (HERE / "node_modules" / "playwright-core").is_dir():
        return "playwright-core is not installed: npm --prefix tests/browser ci"
    if not any(map(shutil.which, [os.environ.get("CHROMIUM", "chromium"), "chromium-browser"])):
        return "there is no chromium on PATH, and $CHROMIUM names none"
    if any("perfetto" in Path(test).name for test in tests) and not os.environ.get("PERFETTO_UI"):
        return "$PERFETTO_UI names no build of the Perfetto UI"
    return None


def construct(directory):
    lossy = made.stream("demand", made.MS, complete=False, loss="records were dropped")
    made.save(directory / "lossy.json", made.result(lossy, made.skipped("a/b/c", "HMM is off")))
    made.save(directory / "hostile.json", made.hostile_result())
    (directory / "hostile.umtrace").write_bytes(made.trace(made.HOSTILE_NAMES))
    (directory / "ping-pong.umtrace").write_bytes(made.trace([b"add"]))
    (directory / "idle.umtrace").write_bytes(made.trace([b"add"], rounds=3, pause=200 * made.MS))
    (directory / "fast-ping-pong.umtrace").write_bytes(made.trace([b"add"], rounds=3000))
    kernels = [b"kernel%d" % number for number in range(100)]
    (directory / "many-kernels.umtrace").write_bytes(made.trace(kernels, rounds=50))


def main(tests):
    if cause := missing(tests):
        print("skipped:", cause)
        return SKIPPED
    with tempfile.TemporaryDirectory() as scratch:
        construct(Path(scratch))
        env = {**os.environ, "UMSCOPE_SCRATCH": scratch}
        return max(subprocess.call(["node", test], env=env) for test in tests)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
