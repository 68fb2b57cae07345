from support import CommandTest


class Usage(CommandTest):
    def test_version(self):
        self.assertRegex(self.umscope("--version").stdout, r"^umscope \d+\.\d+\.\d+\n$")

    def test_an_unknown_command_is_shown_as_text(self):
        self.assert_refused(r"no command '\x1b[2J\xff'", b"\x1b[2J\xff")
