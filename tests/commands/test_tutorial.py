"""Follows the tutorial in both languages: saves its programs, makes its changes, and compares what is printed."""

import re
import shlex
import subprocess

from harness import HEDDLE, ROOT, SharedFolderCase

BLOCK = re.compile(r"^```(\w+)\n(.*?)^```$", re.DOTALL | re.MULTILINE)


class Tutorial(SharedFolderCase):
    def changed(self, program, diff):
        removed, added = ("".join(line[1:] for line in diff.splitlines(True) if line[0] == sign) for sign in "-+")
        self.assertEqual(program.count(removed), 1, diff)
        return program.replace(removed, added)

    def follow(self, session, lang):
        status = None
        for step in re.split(r"^\$ ", session, flags=re.MULTILINE)[1:]:
            command, _, expected = step.partition("\n")
            if command == "echo $?":
                printed = f"{status}\n"
            else:
                program, *words = shlex.split(command)
                self.assertEqual(program, "heddle")
                done = subprocess.run(
                    [HEDDLE, *words],
                    cwd=self.folder,
                    env=self.environment({"HEDDLE_DEVICE": "cpu", "HEDDLE_LANG": lang}),
                    stdout=subprocess.PIPE,
                    stderr=subprocess.STDOUT,
                    encoding="utf-8",
                    timeout=120,
                    check=False,
                )
                printed, status = done.stdout, done.returncode
            # A line of … alone stands for any lines; elsewhere it stands for part of one.
            pattern = "".join(
                r"(?:.*\n)*?" if line == "…\n" else ".*".join(map(re.escape, line.split("…")))
                for line in expected.splitlines(True)
            )
            with self.subTest(command):
                self.assertTrue(re.fullmatch(pattern, printed), f"\n--- the tutorial\n{expected}--- heddle\n{printed}")

    def follow_page(self, page, lang):
        blocks = BLOCK.findall((ROOT / "docs" / page).read_text(encoding="utf-8"))
        self.assertEqual({language for language, _ in blocks}, {"cuda", "diff", "console"})
        for language, text in blocks:
            if language == "cuda":
                name, program = text.split()[1], text
                self.write(name, program)
            elif language == "diff":
                self.write(name, self.changed(program, text))
            else:
                self.follow(text, lang)

    def test_every_command_prints_what_the_tutorial_shows(self):
        self.follow_page("tutorial.md", "en")

    def test_so_does_the_chinese_one(self):
        self.follow_page("tutorial.zh.md", "zh")
