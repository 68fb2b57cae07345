"""Both libraries define just what the header declares, and neither prints nor exits."""

import re
import subprocess
import sys
from pathlib import Path


def symbols(*arguments):
    listing = subprocess.run(["nm", *arguments], capture_output=True, text=True, check=True).stdout
    names = {line.split()[-1].split("@")[0] for line in listing.splitlines() if " " in line}
    return {name for name in names if not name.startswith(("UMSCOPE_", "__odr_asan", "___asan"))}


header, shared, static = sys.argv[1:]
declared = set(re.findall(r"\b(umscope_\w+)\(", Path(header).read_text()))
assert declared
assert symbols("--dynamic", "--defined-only", shared) == declared
assert symbols("--extern-only", "--defined-only", static) == declared
forbidden = {"exit", "_exit", "abort", "stdout", "stderr", "printf", "puts", "perror", "sigaction"}
assert not symbols("--dynamic", "--undefined-only", shared) & forbidden
