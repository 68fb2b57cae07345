"""Compile NAME.cu to a fat binary and write it out as the C array NAME_image.

usage: embed_kernels.py SOURCE OUTPUT DEPFILE NVCC [FLAG...]
"""

import subprocess
import sys
from pathlib import Path

WORD = 8  # the loader wants the image aligned to 8 bytes


def as_c_array(name: str, image: bytes) -> str:
    words = (
        hex(int.from_bytes(image[at : at + WORD], "little")) for at in range(0, len(image), WORD)
    )
    return f"const unsigned long long {name}[] = {{\n" + ",\n".join(words) + "\n};\n"


def main(source: str, output: str, depfile: str, *nvcc: str) -> int:
    fatbin = Path(output).with_suffix(".fatbin")
    dependencies = ["-MD", "-MF", depfile, "-MT", output]
    status = subprocess.call([*nvcc, "-fatbin", *dependencies, "-o", str(fatbin), source])
    if status == 0:
        Path(output).write_text(as_c_array(Path(output).stem, fatbin.read_bytes()))
    return status


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
