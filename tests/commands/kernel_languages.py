"""What the tests of Triton and of Numba share. Their scripts are in kernel_scripts/."""

import re

from clients import ClientCase
from harness import ROOT

SCRIPTS = ROOT / "tests/commands/kernel_scripts"
# The parts of NVIDIA's toolkit that come in wheels.
TOOLKIT = r"-packages/nvidia/|/backends/nvidia/(bin|include|lib)/|/numba/cuda/include/"


class LanguageCase(ClientCase):
    def assert_sound(self, script, stdout):
        """It passes its own tests and draws no finding, and nothing of NVIDIA's is run or opened."""
        strace = "strace", "-fzo", "calls", "--seccomp-bpf", "-e", "trace=execve,openat"
        self.assert_clean(self.run_python(SCRIPTS / script, under=strace), stdout)
        calls = (self.folder / "calls").read_text(errors="replace").splitlines()
        self.assertTrue(any("libdevice.bc" in call for call in calls))
        self.assertEqual([call for call in calls if re.search(TOOLKIT, call) and "O_DIRECTORY" not in call], [])

    def assert_faulty(self, script, *phrases):
        """Its findings are those that it marks, and are shown with these words."""
        lines = enumerate((SCRIPTS / script).read_text().splitlines(), 1)
        marks = [(line.partition("# expect: ")[2], number) for number, line in lines if "# expect: " in line]
        result = self.run_python(SCRIPTS / script)
        self.assert_status(result, 66)
        self.assertCountEqual(result.findings, marks, result.stderr)
        for phrase in phrases:
            self.assertIn(phrase, result.stderr)
