"""What `heddle exec` does to every Python: the start-up hook, clients' versions, and the blame for a call."""

import json
import sys
import textwrap
from pathlib import Path

from harness import BUILD, Case, line_of

# The one that runs the tests, and whichever others pyenv has.
PYTHONS = [sys.executable, *sorted(Path.home().glob(".pyenv/versions/*/bin/python"))]
EXTENSION = """
    __global__ void fill(int *x) { x[threadIdx.x] = 1; }
    extern "C" void launch(int *x, int n) { fill<<<1, n>>>(x); }
"""
FRAMEWORK = """
    import ctypes
    runtime = ctypes.CDLL("libcudart.so.13")
    def empty(count):
        pointer = ctypes.c_void_p()
        runtime.cudaMalloc(ctypes.byref(pointer), ctypes.c_size_t(4 * count))
        return pointer
"""
SCRIPT = """
    import ctypes, sys
    sys.path.append("site-packages")
    import framework
    def main():
        x, = map(framework.empty, [4])
        ctypes.CDLL("./extension.so").launch(x, int(sys.argv[1]))
        framework.runtime.cudaMalloc(ctypes.byref(ctypes.c_void_p()), ctypes.c_size_t(8))
        framework.runtime.cudaDeviceSynchronize()
    main()
"""


class PythonCase(Case):
    def run_python(self, python, *words, **keywords):
        result = self.heddle("exec", "--device", "cpu", "--report", "report.json", python, *words, **keywords)
        result.report = json.loads((self.folder / "report.json").read_text(encoding="utf-8"))
        return result


class Start(PythonCase):
    def test_every_python_starts_quietly_and_leaves_nothing_in_heddles_folder(self):
        for python in PYTHONS:
            with self.subTest(python):
                result = self.run_python(python, "-c", "print(42)", env={"PYTHONDONTWRITEBYTECODE": None})
                self.assert_prints(result, "42\n")
                self.assertNotIn("sitecustomize", result.stderr)
        self.assertEqual(list((BUILD / "libexec").rglob("*.pyc")), [])

    def test_the_users_own_sitecustomize_runs_once(self):
        self.write("own/sitecustomize.py", "import sys; print('mine'); sys.path.append('added'); answer = 42")
        script = "import sys, sitecustomize; print('%d %s' % (sitecustomize.answer, sys.path[-1]))"
        for python in PYTHONS:
            with self.subTest(python):
                result = self.run_python(python, "-B", "-c", script, env={"PYTHONPATH": self.folder / "own"})
                self.assert_prints(result, "mine\n42 added\n")

    def test_an_error_in_it_is_still_shown(self):
        self.write("own/sitecustomize.py", "import lacking")
        result = self.run_python(sys.executable, "-c", "print(42)", env={"PYTHONPATH": self.folder / "own"})
        self.assert_prints(result, "42\n")
        self.assertIn("No module named 'lacking'", result.stderr)


class Versions(PythonCase):
    def with_version(self, version):
        self.write("loom-1.dist-info/METADATA", f"Name: loom\nVersion: {version}\n")
        script = """
            from heddle_clients import versions
            try:
                versions.require("Loom", "2.9", "2.11", "loom-gpu", "loom")
            except ImportError as error:
                print(error)
        """
        return self.run_python(sys.executable, "-c", textwrap.dedent(script))

    def test_those_in_the_range_draw_no_word(self):
        for version in "2.9", "2.10.0rc1", "2.11.3+cu130":
            self.assert_prints(result := self.with_version(version), "")
            self.assertNotIn("Loom", result.stderr)

    def test_an_older_one_is_refused_and_named_as_a_gap(self):
        result = self.with_version("2.8.1")
        self.assert_prints(result, "heddle works with Loom 2.9 to 2.11, and cannot run the 2.8.1 that is installed\n")
        self.assertIn("Loom 2.8.1", result.report["unchecked"][0]["message"])

    def test_a_newer_one_is_tried(self):
        self.assert_prints(result := self.with_version("2.12.0"), "")
        self.assertEqual(result.stderr.count("works with Loom 2.9 to 2.11, and will try the 2.12.0"), 1)


class Blame(PythonCase):
    def setUp(self):
        super().setUp()
        source = self.write("extension.cu", EXTENSION)
        built = self.heddle("cc", "--device", "cpu", "-shared", "-Xcompiler", "-fPIC", source, "-o", "extension.so")
        self.assert_status(built, 0)
        self.write("site-packages/framework.py", FRAMEWORK)
        self.script = self.write("脚本.py", SCRIPT)

    def test_a_finding_names_the_users_lines(self):
        for python in PYTHONS:
            if self.execute(python, "-c", "import sys, ctypes; assert sys.version_info >= (3, 9)").status:
                continue
            with self.subTest(python):
                result = self.run_python(python, self.script, 5)
                self.assertEqual(result.findings[0], ("out-of-bounds", 1), result.stderr)
                notes = [(Path(note["file"]).name, note["line"]) for note in result.report["findings"][0]["related"]]
                expected = [(self.script, line_of(SCRIPT, "empty")), ("extension.cu", 2)]
                self.assertEqual(notes, [*expected, (self.script, line_of(SCRIPT, ".launch"))])

    def test_only_the_scripts_own_allocation_is_a_leak(self):
        result = self.run_python(sys.executable, self.script, 4)
        self.assertEqual(result.findings, [("leak", line_of(SCRIPT, "cudaMalloc"))], result.stderr)
