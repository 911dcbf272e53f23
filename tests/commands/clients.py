"""Runs Python scripts under `heddle exec`, with the interpreters that `./dev test` installs in build/python."""

import json
import sys
import unittest

from harness import BUILD, HEDDLE, ROOT, Case

STOCK = BUILD / "python/stock/bin/python"  # PyPI's torch, Triton, CuPy, Numba and cuda.core
CPU_ONLY = BUILD / "python/cpu/bin/python"  # a torch built without CUDA, and Triton
CACHES = "TORCH_EXTENSIONS_DIR", "TORCHINDUCTOR_CACHE_DIR", "TRITON_CACHE_DIR", "CUPY_CACHE_DIR", "XDG_CACHE_HOME"


class ClientCase(Case):
    python = STOCK

    @classmethod
    def setUpClass(cls):
        if not cls.python.exists():
            raise unittest.SkipTest(f"there is no {cls.python}; ./dev test installs it")
        super().setUpClass()

    def environment(self, changes=None):
        caches = {name: self.cache / name.lower() for name in CACHES}
        return super().environment({"PYTHONPATH": None, "TMPDIR": self.cache, **caches, **(changes or {})})

    def run_python(self, *words, options=(), under=(), seconds=300, **keywords):
        """`heddle exec python WORDS`, with the JSON report read back. `under` is a command such as strace."""
        report = self.folder / "report.json"
        report.unlink(missing_ok=True)
        command = [*under, HEDDLE, "exec", "--device", self.device, "--report", report, *options, self.python, *words]
        result = self.execute(*command, seconds=seconds, **keywords)
        if report.exists():
            result.report = json.loads(report.read_text(encoding="utf-8"))
        return result

    def run_script(self, source, *options, name="script.py", **keywords):
        return self.run_python(self.write(name, source), options=options, **keywords)

    def assert_clean(self, result, stdout):
        """It printed exactly this, and drew no finding."""
        self.assert_prints(result, stdout)
        self.assertEqual(result.findings, [], result.stderr)

    def score(self, pattern):
        """The scripts of corpus/clients whose names match are all judged rightly."""
        options = ["--python", self.python, "--heddle", HEDDLE, "--device", self.device, "--only", pattern]
        command = [sys.executable, ROOT / "corpus/score", "clients", ROOT / "corpus/clients", *options]
        self.assert_status(self.execute(*command, "--jobs", "1", "--seconds", "300", seconds=800), 0)
