"""How the scripts get missing packages, with stand-ins for pkg-config, apt-get and sudo."""

import shutil
import subprocess

from support import SOURCE, CommandTest


class Packages(CommandTest):
    def setUp(self):
        super().setUp()
        for name in ["dirname", "env", "grep", "realpath", "sort"]:
            (self.dir / name).symlink_to(shutil.which(name))
        for name in ["cc", "c++", "meson", "ninja", "python3"]:
            self.program(name, "")
        self.program("pkg-config", '! grep -qx "$2" absent')
        self.program("sudo", 'shift; exec "$@"')
        self.program("apt-get", 'echo "$*" >>apt.log; case $* in *install*) : >absent;; esac')

    def program(self, name, body):
        (self.dir / name).write_text(f"#!/bin/sh\n{body}\n")
        (self.dir / name).chmod(0o755)

    def provide(self, absent, *wanted):
        (self.dir / "absent").write_text("\n".join(absent) + "\n")
        script = 'set -eu; source "$1"; provide "${@:2}"'
        return subprocess.run(
            [shutil.which("bash"), "-c", script, "script", SOURCE / "scripts/common.bash", *wanted],
            cwd=self.dir,
            env={"PATH": str(self.dir)},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )

    def test_what_is_missing_is_installed(self):
        self.assertEqual(self.provide(["jansson", "libdw"]).returncode, 0)
        self.assertRegex(
            (self.dir / "apt.log").read_text(), r"install .* libdw-dev libjansson-dev\n$"
        )

    def test_with_all_that_is_needed_no_network_is_used(self):
        done = self.provide(["libdw"])
        self.assertEqual(done.returncode, 0)
        self.assertIn("without these optional packages: libdw-dev", done.stderr)
        self.assertFalse((self.dir / "apt.log").exists())

    def test_when_installing_fails_it_says_what_to_install(self):
        self.program("apt-get", "exit 100")
        done = self.provide(["numa"])
        self.assertEqual(done.returncode, 2)
        self.assertIn("apt-get install libnuma-dev\n", done.stderr)
        self.assertEqual(self.provide(["cmocka"], "cmocka.pc:libcmocka-dev").returncode, 0)
