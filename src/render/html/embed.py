"""Join the report's page, styles and script modules, and write them out as two C strings.

usage: embed.py PAGE STYLES MAIN_MODULE OUTPUT DEPFILE

Each file follows those it imports. The modules become one, so their top-level names must not clash.
"""

import base64
import hashlib
import re
import sys
from pathlib import Path

IMPORT = re.compile(r'^(?:import \{[^}]*\} from|@import) "([^"]+)";\n', re.MULTILINE)
EXPORT = re.compile(r"^export ", re.MULTILINE)


def gather(module: Path, joined: dict[Path, str]) -> None:
    if module in joined:
        return
    source = module.read_text(encoding="utf-8")
    for imported in IMPORT.findall(source):
        gather((module.parent / imported).resolve(), joined)
    joined[module] = EXPORT.sub("", IMPORT.sub("", source))


def policy_hash(text: str) -> str:
    """How a Content-Security-Policy names the one script, or style sheet, that it allows."""
    return "sha256-" + base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()


def as_c_string(name: str, text: str) -> str:
    """An array, since C promises string literals only up to 4,095 characters."""
    data = text.encode() + b"\0"
    lines = (",".join(map(str, data[at : at + 32])) for at in range(0, len(data), 32))
    return f"const unsigned char {name}[] = {{\n" + ",\n".join(lines) + "\n};\n"


def main(page: str, styles: str, main_module: str, output: str, depfile: str) -> None:
    modules: dict[Path, str] = {}
    sheets: dict[Path, str] = {}
    gather(Path(main_module).resolve(), modules)
    gather(Path(styles).resolve(), sheets)
    parts = {"script": "\n".join(modules.values()), "styles": "\n".join(sheets.values())}
    parts.update({name + "_hash": policy_hash(text) for name, text in parts.items()})
    before, after = (
        re.sub(r"\{\{(\w+)\}\}", lambda field: parts[str(field[1])], half)
        for half in Path(page).read_text("utf-8").split("{{data}}")
    )
    Path(output).write_text(
        as_c_string("html_before_data", before) + as_c_string("html_after_data", after)
    )
    names = (str(module).replace(" ", "\\ ") for module in [*modules, *sheets])
    Path(depfile).write_text(f"{output}: {' '.join(names)}\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
