"""The programs in corpus/bugs and bench/, scored as docs/performance.md scores them."""

import os
import shutil
import sys
import unittest

from harness import GPU_EMULATED, HEDDLE, ROOT, SharedFolderCase

CORPUS = ROOT / "corpus"
BUGS = [CORPUS / "bugs", CORPUS / "bugs/silent", CORPUS / "bugs/wider"]
PLAIN = {"HEDDLE_PLAIN": "1"}


class Scored(SharedFolderCase):
    def score(self, *words, env=None):
        words = [*words, "--heddle", HEDDLE]
        result = self.execute(sys.executable, CORPUS / "score", *words, env=env, seconds=800)
        self.assert_status(result, 0)
        return result


class Corpus(Scored):
    def test_every_bug_is_found_and_no_twin_is_blamed(self):
        self.score("bugs", *BUGS)

    def test_the_same_in_plain_mode(self):
        self.score("bugs", *BUGS, env=PLAIN)

    def test_the_bugs_in_kernels_with_a_gpus_checks(self):
        self.score(
            "bugs", CORPUS / "bugs", "--only", "^(?!deadlock|bad_|launch_|leak|device_|missing)", env=GPU_EMULATED
        )

    def test_the_wider_bugs_that_a_gpu_can_see(self):
        seen = "^(nan_|uninit_|divide|warp_|shared_two|race_async|race_readonly)"
        right = "^(async_|half_|dynamic_|local_|partly_|restrict_called|shuffle_|unset_)"
        self.score("bugs", CORPUS / "bugs/wider", "--only", f"{seen}|{right}", env=GPU_EMULATED)

    @unittest.skipUnless(shutil.which("nvcc"), "nvcc is not on the PATH")
    def test_verdicts(self):
        result = self.score("scenarios", CORPUS / "scenarios/verdicts", env={"PATH": os.environ["PATH"]})
        if "skipped" in result.stdout:
            self.skipTest(result.stdout)

    def test_what_the_builds_of_large_projects_ask(self):
        self.score("scenarios", CORPUS / "scenarios/production")

    def test_advice(self):
        self.score("scenarios", CORPUS / "scenarios/advice")

    def test_benchmarks_get_the_right_answers(self):
        for source in sorted(
            p for folder in (".", "applied", "checked") for p in (ROOT / "bench" / folder).glob("*.cu")
        ):
            for check in ("none", "all"):
                with self.subTest(source.name, check=check):
                    result = self.run_file(source, "--check", check, arguments=["tiny", "1"])
                    self.assert_status(result, 0)
                    self.assertRegex(result.stdout, r" ok\n$")
                    self.assertEqual(result.findings, [])
