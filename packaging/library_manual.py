"""Write libumscope.3 from the public header's comments and declarations.

usage: library_manual.py HEADER VERSION OUTPUT
"""

import re
import sys
from pathlib import Path

from manual import roff, title

BLOCK = re.compile(r"(?:/\*(.*?)\*/\n)?(.*)", re.DOTALL)


def prose(comment: str) -> str:
    text = re.sub(r"^ \*", "", comment, flags=re.MULTILINE)
    return "\n.PP\n".join(roff(" ".join(part.split())) for part in text.strip().split("\n\n"))


def entry(comment: str, declaration: str) -> list[str]:
    code = [".PP", ".EX", *map(roff, declaration.splitlines()), ".EE"]
    return code + ([".RS", prose(comment), ".RE"] if comment else [])


def main(header: str, version: str, output: str) -> None:
    introduction, rest = Path(header).read_text().removeprefix("/*").split("*/", 1)
    summary, description = introduction.split("libumscope: ", 1)[1].split("\n *\n", 1)
    body = rest.split('extern "C" {\n#endif\n\n')[1].split("\n\n#ifdef __cplusplus")[0]
    lines = [
        *title("libumscope", 3, f"umscope {version}", summary),
        ".SH SYNOPSIS",
        ".EX",
        "#include <umscope/umscope.h>",
        "",
        roff("cc program.c $(pkg-config --cflags --libs umscope)"),
        ".EE",
        ".SH DESCRIPTION",
        prose(description),
        ".SH INTERFACE",
    ]
    for block in body.split("\n\n"):
        comment, declaration = BLOCK.findall(block)[0]
        lines += entry(comment, declaration)
    Path(output).write_text("\n".join([*lines, ".SH SEE ALSO", ".BR umscope (1)"]) + "\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
