"""Print the CUDA Toolkit that NVCC belongs to, then the command that compiles with it.

usage: locate.py NVCC

The nvcc on PATH is often a script, a link or a compiler cache, whose own path says nothing about
the toolkit. So it is asked where it runs from. On failure the output is the cause.
"""

import os
import re
import subprocess
import sys
from pathlib import Path


def locate(nvcc: str) -> tuple[Path, str]:
    command = [nvcc, "--dryrun", "-E", "-x", "cu", os.devnull]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    here = re.search(r"^#\$ _HERE_=(.+)$", done.stderr, re.MULTILINE)
    if not here:
        said = " ".join((done.stderr or done.stdout).split())
        raise OSError(f"a dry run gave exit status {done.returncode} and no toolkit: {said}")
    directory = Path(here[1]).resolve()
    if (directory / "nvcc.profile").exists():
        return directory.parent, nvcc
    # nvcc does not follow a link to itself, and compiles nothing without its profile.
    target = (directory / "nvcc").resolve()
    return target.parent.parent, str(target)


def main(nvcc: str) -> int:
    try:
        print(*locate(nvcc), sep="\n")
    except OSError as error:
        print(error)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
