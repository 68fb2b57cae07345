"""umscope's --help, parsed: the one source of the manual and the completions."""

import re
import subprocess
from dataclasses import dataclass

# After "umscope", a shell pipeline that prints the cases' names.
LIST_CASES = r"""list --json 2>/dev/null | sed -n 's|^ *"name": "\(.*/.*\)",$|\1|p'"""
OPTION = re.compile(r"  (?:-(\w), |    )--([\w-]+)(?: (\S+))?(.*)", re.DOTALL)


@dataclass
class Option:
    letter: str | None
    name: str
    value: str | None  # FILE, DIR, another word, or choices as a|b|c
    help: str

    @property
    def spellings(self) -> list[str]:
        return ([f"-{self.letter}"] if self.letter else []) + [f"--{self.name}"]

    @property
    def choices(self) -> list[str]:
        return self.value.split("|") if self.value and "|" in self.value else []


@dataclass
class Command:
    name: str
    summary: str
    usage: str  # what follows the command's name
    paragraphs: list[str]
    options: list[Option]
    examples: list[str]

    @property
    def operand(self) -> str:
        """What the operands are: "program", "case", "file" or "none"."""
        words = self.usage.replace("[OPTION...]", "")
        if "--" in words:
            return "program"
        if "GLOB" in words:
            return "case"
        return "file" if words.strip() else "none"


@dataclass
class Program:
    version: str
    purpose: str
    exit_status: str
    commands: list[Command]


def output_of(*command: str) -> str:
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


def unwrapped(text: str) -> str:
    return " ".join(text.split())


def parse_option(entry: str) -> Option:
    match = OPTION.fullmatch(entry)
    if not match:
        raise ValueError(f"not an option's entry: {entry!r}")
    return Option(match[1], match[2], match[3], unwrapped(match[4]))


def read_command(umscope: str, name: str, summary: str) -> Command:
    prose, rest = output_of(umscope, name, "--help").split("\n\nOptions:\n")
    options, examples = rest.split("\n\nExamples:\n")
    usage, *paragraphs = prose.split("\n\n")
    return Command(
        name,
        summary,
        usage.removeprefix(f"Usage: umscope {name} "),
        [unwrapped(paragraph) for paragraph in paragraphs],
        [parse_option(entry) for entry in re.split(r"\n(?= {2,6}-)", options)],
        [line.strip() for line in examples.splitlines()],
    )


def read_program(umscope: str) -> Program:
    _usage, purpose, commands, footer = output_of(umscope, "--help").split("\n\n")
    return Program(
        output_of(umscope, "--version").strip(),
        unwrapped(purpose),
        unwrapped(footer.split("Exit status:")[1]),
        [read_command(umscope, *line.split(maxsplit=1)) for line in commands.splitlines()[1:]],
    )
