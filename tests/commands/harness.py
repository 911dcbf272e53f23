"""Runs the built heddle as a user would, for the tests beside this file.

    HEDDLE_BUILD=build python3 tests/commands/harness.py test_run [test_cache.Class.test_name ...]

HEDDLE_BUILD is the build folder; the default is build/. With HEDDLE_NO_SKIPS=1, as in CI, a test that is skipped
for anything but the lack of a GPU fails.
"""

import functools
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import textwrap
import unittest
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("HEDDLE_BUILD", ROOT / "build")).resolve()
HEDDLE = BUILD / "bin" / "heddle"
ALL_SKIPPED = 77
NO_GPU = "no NVIDIA GPU"
# The checks as a GPU gets them, run on the CPU. Their code is long and runs once, so it gets the baseline tier.
GPU_EMULATED = {"HEDDLE_GPU_CHECKS": "1", "HEDDLE_HASTY": "1"}


@dataclass
class Result:
    status: int
    stdout: str
    stderr: str
    report: dict | None = None

    @property
    def findings(self):
        """(kind, line) of each finding in the report, in order."""
        return [(finding["kind"], finding.get("line")) for finding in self.report["findings"]]


def line_of(source, marker):
    """The number of the one line that holds `marker`, once Case.write has saved `source`."""
    (number,) = [n for n, line in enumerate(source.lstrip("\n").splitlines(), 1) if marker in line]
    return number


def path_without_nvcc():
    folders = os.environ.get("PATH", os.defpath).split(os.pathsep)
    # A system folder stays even if a distribution put nvcc there: the linker is in it too.
    return os.pathsep.join(f for f in folders if Path(f, "ld").exists() or not Path(f, "nvcc").exists())


@functools.cache
def why_no_gpu():
    """None if programs can be built for a GPU and run on it."""
    if not shutil.which("nvcc"):
        return "nvcc is not on the PATH"
    if not shutil.which("nvidia-smi"):
        return NO_GPU
    listed = subprocess.run(["nvidia-smi", "-L"], capture_output=True, text=True, check=False)
    return None if listed.returncode == 0 and "GPU" in listed.stdout else NO_GPU


class Case(unittest.TestCase):
    """Each test gets an empty folder to work in; the tests of a class share a private cache."""

    device = "cpu"
    maxDiff = None

    @classmethod
    def setUpClass(cls):
        if cls.device == "gpu" and why_no_gpu():
            raise unittest.SkipTest(why_no_gpu())
        if cls.device == "cpu" and not (BUILD / "libexec/heddle/heddle-ptxgen").exists():
            raise unittest.SkipTest("this heddle was built without LLVM")
        cls.cache = Path(tempfile.mkdtemp(prefix="heddle-cache-"))
        cls.addClassCleanup(shutil.rmtree, cls.cache)

    def setUp(self):
        self.folder = Path(tempfile.mkdtemp(prefix="heddle-test-")).resolve()
        self.addCleanup(shutil.rmtree, self.folder)

    def write(self, name, text):
        """Saves `text` in the test's folder, less its indentation and leading empty lines. Returns `name`."""
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
        return name

    def environment(self, changes=None):
        """The user's environment less heddle's settings. None in `changes` removes a variable."""
        env = {name: value for name, value in os.environ.items() if not name.startswith("HEDDLE_")}
        env["HEDDLE_CACHE"] = str(self.cache)
        env["HEDDLE_VERIFY_IR"] = "1"
        env["HEDDLE_FEW_KERNELS"] = "1"
        env["LANGUAGE"] = "en"
        if self.device == "cpu":
            env["PATH"] = path_without_nvcc()
        env.update(changes or {})
        return {name: str(value) for name, value in env.items() if value is not None}

    def start(self, *argv, env=None):
        """Starts a program in the test's folder, in a process group of its own."""
        return subprocess.Popen(
            [str(word) for word in argv],
            cwd=self.folder,
            env=self.environment(env),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
            start_new_session=True,
        )

    def finish(self, child, stdin="", seconds=120):
        try:
            stdout, stderr = child.communicate(stdin, timeout=seconds)
        except subprocess.TimeoutExpired:
            os.killpg(child.pid, signal.SIGKILL)
            self.fail(f"no end in {seconds} s: {child.args}\n{child.communicate()[1]}")
        return Result(child.returncode, stdout, stderr)

    def execute(self, *argv, env=None, stdin="", seconds=120):
        return self.finish(self.start(*argv, env=env), stdin, seconds)

    def heddle(self, *words, **keywords):
        return self.execute(HEDDLE, *words, **keywords)

    def run_file(self, path, *options, arguments=(), **keywords):
        """`heddle run` on this class's device, with the JSON report read back."""
        report = self.folder / "report.json"
        report.unlink(missing_ok=True)
        words = ["run", "--device", self.device, "--report", report, *options, path, "--", *arguments]
        result = self.heddle(*words, **keywords)
        if report.exists():
            result.report = json.loads(report.read_text(encoding="utf-8"))
        return result

    def run_source(self, source, *options, name="program.cu", **keywords):
        return self.run_file(self.write(name, source), *options, **keywords)

    def assert_status(self, result, status):
        self.assertEqual(result.status, status, f"\n--- stdout\n{result.stdout}--- stderr\n{result.stderr}")

    def assert_prints(self, result, stdout):
        """The program ended with status 0, having printed exactly this."""
        self.assert_status(result, 0)
        self.assertEqual(result.stdout, stdout)


class SharedFolderCase(Case):
    """Its tests work in one folder. A build depends on the folder, so they can then share built programs."""

    def setUp(self):
        self.folder = self.cache.resolve() / "work"
        self.folder.mkdir(exist_ok=True)


class GpuCase(Case):
    """Skipped, with the reason, where there is no GPU."""

    device = "gpu"


def main():
    outcome = unittest.main(module=None, argv=[sys.argv[0], "-v", *sys.argv[1:]], exit=False).result
    if not outcome.wasSuccessful():
        return 1
    if os.environ.get("HEDDLE_NO_SKIPS") and (reasons := {why for _, why in outcome.skipped} - {NO_GPU}):
        print("Only a missing GPU may skip a test here:", *sorted(reasons), sep="\n  ", file=sys.stderr)
        return 1
    skipped_tests = sum(isinstance(test, unittest.TestCase) for test, _ in outcome.skipped)
    return ALL_SKIPPED if outcome.skipped and outcome.testsRun == skipped_tests else 0


if __name__ == "__main__":
    sys.exit(main())
