"""Asynchronous copies, barriers for part of a block, and shuffles that reach too far."""

import re
from pathlib import Path

from harness import GPU_EMULATED, SharedFolderCase

PROGRAMS = Path(__file__).with_name("order")


class Mistakes(SharedFolderCase):
    def expect_marks(self, name, *options):
        """Clean as it is. With an argument, one finding on each marked line."""
        source = PROGRAMS / name
        right = self.run_file(source, *options, env={"HEDDLE_PRINT_PROOFS": "1"})
        self.assert_prints(right, "0 wrong\n")
        self.assertIn("; no findings\n", right.stderr)
        marks = {"in flight": "data-race", "races": "data-race", "too far": "warp-mask"}
        wanted = [
            (marks[mark[1]], number, mark[1] == "in flight")
            for number, line in enumerate(source.read_text(encoding="utf-8").splitlines(), 1)
            if (mark := re.search(f"// ({'|'.join(marks)})$", line))
        ]
        wrong = self.run_file(source, *options, arguments=["bug"])
        found = [(f["kind"], f["line"], "in flight" in f["message"]) for f in wrong.report["findings"]]
        self.assertEqual(found, wanted, wrong.stderr)
        return right.stderr

    def test_a_copy_lasts_until_its_wait(self):
        proofs = self.expect_marks("copies.cu")
        for kernel in ["last_stage", "group_stages", "thread_pipeline"]:
            self.assertIn(f"proof of {kernel}: whole", proofs)

    def test_hoppers_checks_find_the_same(self):
        self.expect_marks("copies.cu", "-arch=sm_90")

    def test_a_gpu_follows_copies_that_no_mbarrier_ends(self):
        right = self.run_file(PROGRAMS / "copies.cu", env=GPU_EMULATED)
        self.assert_prints(right, "0 wrong\n")
        self.assertEqual(right.findings, [], right.stderr)
        wrong = self.run_file(PROGRAMS / "copies.cu", arguments=["bug"], env=GPU_EMULATED)
        kernels = "own_element barrier_before_wait last_stage only_one_waits producers_return reused_for_output"
        kernels += " cut_short group_stages thread_pipeline"
        self.assertEqual([finding["kernel"] for finding in wrong.report["findings"]], kernels.split(), wrong.stderr)

    def test_only_participants_are_ordered(self):
        self.expect_marks("participants.cu")

    def test_atomic_builtins_keep_their_orders_and_scopes(self):
        self.expect_marks("builtins.hip")
