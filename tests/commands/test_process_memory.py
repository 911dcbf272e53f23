"""Each of the runtime's requests for memory, a mapping or a thread fails in turn.

Requests with the same innermost frames count once. With EVERY_ALLOCATION=1 all do, which takes minutes.
"""

import itertools
import os
from pathlib import Path

from harness import Case, line_of

PROGRAMS = Path(__file__).resolve().parent / "runtime"
DEPTH = None if os.environ.get("EVERY_ALLOCATION") else 6
OUTPUT = "kernel 16384 "


class FailingInTurn(Case):
    def setUp(self):
        super().setUp()
        self.assert_status(self.heddle("cc", "--device", "cpu", PROGRAMS / "victim.cu", "-o", "victim"), 0)
        flags = ["-shared", "-fPIC", "-o", "failing.so", "-ldl"]
        self.assert_status(self.execute("cc", PROGRAMS / "failing.c", *flags), 0)

    def ending_of(self, result, findings):
        if result.status == 125:
            self.assertRegex(result.stderr, "heddle: (out of host memory|cannot |.*no room on the device)")
            return "refused"
        if result.report["program_status"] == 3:
            self.assertRegex(result.stdout, "^cudaErrorMemoryAllocation")
            return "error"
        self.assertEqual((result.stdout, result.findings), (OUTPUT, findings), result.stderr)
        self.assertEqual((result.status, result.report["program_status"]), (66 if findings else 0, 0))
        return "right"

    def fail_each(self, checks, arguments, findings):
        def run(**env):
            return self.run_file("./victim", "--check", checks, "--threads", "2", arguments=arguments, env=env)

        self.assertEqual(self.ending_of(run(), findings), "right")
        endings = set()
        for rest in [None, 1]:
            for number in itertools.count(1):
                (self.folder / "failed").unlink(missing_ok=True)
                result = run(LD_PRELOAD=self.folder / "failing.so", FAIL_AT=number, FAIL_REST=rest, FAIL_DEPTH=DEPTH)
                if not (self.folder / "failed").exists():
                    break
                with self.subTest(number=number, rest=rest):
                    endings.add(self.ending_of(result, findings))
        print(f"{number - 1} requests", end=" ", flush=True)
        self.assertEqual(endings, {"refused", "error", "right"})

    def test_unchecked(self):
        self.fail_each("none", [], [])

    def test_no_finding_is_lost_or_invented(self):
        line = line_of((PROGRAMS / "victim.cu").read_text(), "// gather")
        self.fail_each("all", ["overrun"], [("out-of-bounds", line)])
