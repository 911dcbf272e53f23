"""The programs in corpus/conformance print what they printed on a GPU."""

from harness import GPU_EMULATED
from test_corpus import CORPUS, PLAIN, Scored

FOLDERS = [CORPUS / "conformance" / name for name in ("core", "hip", "wide", "dialect", "edges", "names")]


class Conformance(Scored):
    def test_outputs_match_a_gpus(self):
        self.score("outputs", *FOLDERS)

    def test_outputs_match_under_every_check(self):
        self.score("outputs", *FOLDERS, "--check", "all")

    def test_outputs_match_in_plain_mode(self):
        self.score("outputs", *FOLDERS, env=PLAIN)

    def test_outputs_match_with_every_guard_of_a_gpus(self):
        names = "calls_rec|symbols|shuffle|kernel_par|vector_ty|indirect|inline_ptx|half_bf|grid_sync|warp_spin"
        self.score("outputs", FOLDERS[0], FOLDERS[2], "--check", "all", "--only", names, env=GPU_EMULATED | PLAIN)
