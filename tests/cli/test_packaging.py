"""The manual and the completions, made from --help and tried in man, bash and zsh."""

import os
import re
import shutil
import subprocess
import sys
import unittest
from pathlib import Path

from support import BUILD, SOURCE, UMSCOPE, CommandTest


class Generated(CommandTest):
    def generate(self, script, name):
        subprocess.run(
            [sys.executable, SOURCE / "packaging" / script, UMSCOPE, self.dir / name], check=True
        )
        return self.dir / name

    def output_of(self, *command):
        env = {**os.environ, "PATH": f"{Path(UMSCOPE).parent}:{os.environ['PATH']}"}
        env["UMSCOPE_HELPER_DIR"] = str(BUILD / "tests" / "double")  # lists cases without CUDA too
        done = subprocess.run(
            command, cwd=self.dir, env=env, capture_output=True, text=True, timeout=120
        )
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        return done.stdout

    def commands(self):
        return re.findall(r"^  (\w+) ", self.umscope("--help").stdout, re.MULTILINE)


@unittest.skipUnless(shutil.which("groff"), "groff is not installed")
class Manual(Generated):
    def read(self, page):
        return self.output_of("groff", "-man", "-ww", "-Tascii", "-rLL=2000n", "-P-cbou", page)

    def test_each_page_says_every_word_of_the_help(self):
        pages = self.generate("manual.py", "man1")
        overview = self.read(pages / "umscope.1")
        for command in self.commands():
            self.assertIn(f"umscope-{command}(1)", overview)
            help_text = re.sub(
                "Usage:|Options:|Examples:", "", self.umscope(command, "--help").stdout
            )
            page = re.sub(
                "SYNOPSIS|DESCRIPTION|OPTIONS|EXAMPLES",
                "",
                self.read(pages / f"umscope-{command}.1"),
            )
            self.assertIn(" ".join(help_text.split()), " ".join(page.split()))

    def test_the_library_s_page_has_every_declaration(self):
        header, page = SOURCE / "include/umscope/umscope.h", self.dir / "libumscope.3"
        subprocess.run(
            [sys.executable, SOURCE / "packaging/library_manual.py", header, "1", page], check=True
        )
        text = self.read(page)
        for name in set(re.findall(r"\b(?:umscope|UMSCOPE)_\w+", header.read_text())) - {
            "UMSCOPE_UMSCOPE_H"
        }:
            self.assertIn(name, text)
        self.assertIn("Frees the region, even on failure.", text)


class Bash(Generated):
    def setUp(self):
        super().setUp()
        self.script = self.generate("bash_completion.py", "completion")
        (self.dir / "my results").mkdir()
        (self.dir / "my result.json").touch()

    def offers(self, *words):
        program = """source "$1"; COMP_WORDS=(umscope "${@:2}"); COMP_CWORD=$(($# - 1))
            _umscope; for word in "${COMPREPLY[@]}"; do echo "$word"; done"""
        return sorted(
            self.output_of("bash", "-c", program, "bash", self.script, *words).splitlines()
        )

    def test_commands_and_their_options(self):
        self.assertEqual(self.offers("do"), ["doctor"])
        for command in self.commands():
            listed = re.findall(
                r"^  (?:-\w,|   ) (--[\w-]+)", self.umscope(command, "--help").stdout, re.MULTILINE
            )
            self.assertEqual(self.offers(command, "--"), sorted(listed))

    def test_values(self):
        self.assertEqual(self.offers("doctor", "--require", "n"), ["no-hmm"])
        self.assertEqual(self.offers("doctor", "--require", "=", "h"), ["hmm"])
        self.assertEqual(self.offers("doctor", "--timeout", ""), [])
        self.assertEqual(self.offers("doctor", "--sysroot", "my"), ["my results"])

    def test_operands(self):
        self.assertEqual(self.offers("report", "my"), ["my result.json", "my results"])
        self.assertEqual(self.offers("run", "stream/managed/dem"), ["stream/managed/demand"])
        self.assertIn("bash", self.offers("trace", "--", "bas"))
        self.assertEqual(self.offers("trace", "--", "cat", "--lev"), [])


@unittest.skipUnless(shutil.which("zsh"), "zsh is not installed")
class Zsh(Generated):
    def test_a_tab_completes(self):
        self.generate("zsh_completion.py", "_umscope")
        (self.dir / "saved.json").touch()
        for typed, completed in [
            ("doc", "doctor"),
            ("doctor --req", "doctor --require="),
            ("doctor --require n", "doctor --require no-hmm"),
            ("report sav", "report saved.json"),
            ("run stream/managed/dem", "run stream/managed/demand"),
            ("trace -- cat sav", "trace -- cat saved.json"),
        ]:
            line = self.output_of(
                "zsh", "-f", Path(__file__).with_name("complete.zsh"), self.dir, f"umscope {typed}"
            )
            self.assertEqual(line.strip(), f"umscope {completed}")
