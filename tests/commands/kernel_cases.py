"""Small programs for the tests of the checks inside kernels.

Each test carries its own CUDA text in `@program`. The texts of a class are joined into one source, so that it is
compiled once, and the program's argument picks the MAIN to run. Names must therefore differ within a class.
BUG(wrong, right) is `right` in the correct twin.
"""

import textwrap

from harness import SharedFolderCase

PRELUDE = """\
#include <cassert>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#ifdef FIXED
#define BUG(wrong, right) right
#else
#define BUG(wrong, right) wrong
#endif
__device__ int id() { return blockIdx.x * blockDim.x + threadIdx.x; }
template <class T> T *fresh(int count) {
    T *memory;
    cudaMalloc(&memory, count * sizeof(T));
    return memory;
}
template <class T> T *zeros(int count) {
    T *memory = fresh<T>(count);
    cudaMemset(memory, 0, count * sizeof(T));
    return memory;
}
// 0, 1, 2, ...
template <class T> T *ramp(int count) {
    T *host = new T[count], *memory = fresh<T>(count);
    for (int i = 0; i < count; i++) host[i] = T(i);
    cudaMemcpy(memory, host, count * sizeof(T), cudaMemcpyHostToDevice);
    delete[] host;
    return memory;
}
// Copies the elements back, frees them and prints one.
template <class T> void show(T *memory, int count, int which = 0) {
    T *host = new T[count]();
    cudaMemcpy(host, memory, count * sizeof(T), cudaMemcpyDeviceToHost);
    cudaFree(memory);
    printf("%g\\n", double(host[which]));
    delete[] host;
}
"""

# Neither more workers nor treating every value as varying may change the report.
OTHER_WAYS = [(("--threads", "4"), {}), (("--threads", "4"), {"HEDDLE_PLAIN": "1"})]


def program(text):
    def attach(test):
        test.program = textwrap.dedent(text).lstrip("\n")
        return test

    return attach


def join(programs):
    """One source from {name: text}, and the line on which each text starts."""
    source, starts = PRELUDE, {}
    for name, text in programs.items():
        starts[name] = source.count("\n") + 1
        source += text.replace("MAIN", f"void main_{name}()")
    calls = "".join(f'    if (!strcmp(argv[1], "{name}")) return main_{name}(), 0;\n' for name in programs)
    return source + "int main(int, char **argv) {\n" + calls + "    return 2;\n}\n", starts


class KernelCase(SharedFolderCase):
    @classmethod
    def programs(cls):
        return {name: test.program for name, test in vars(cls).items() if hasattr(test, "program")}

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.texts = cls.programs()
        source, cls.starts = join(cls.texts)
        cls.source = cls.cache / "cases.cu"
        cls.source.write_text(source, encoding="utf-8")

    def setUp(self):
        super().setUp()
        self.name = self._testMethodName

    def line(self, words):
        """The number of the one line of this test's program that holds `words`."""
        lines = enumerate(self.texts[self.name].splitlines(), self.starts[self.name])
        (number,) = [n for n, line in lines if words in line]
        return number

    def run_program(self, *options, env=None):
        return self.run_file(self.source, "--fail-on", "warning", *options, arguments=[self.name], env=env)

    def run_every_way(self, *options):
        result = self.run_program("--threads", "1", *options)
        self.assertIsNotNone(result.report, result.stderr)
        for way, env in OTHER_WAYS:
            other = self.run_program(*way, *options, env=env)
            self.assertEqual(other.report, result.report, f"with {way} {env}")
        return result

    def assert_clean(self, result, number):
        """No finding, and this number printed."""
        self.assertEqual(result.findings, [], result.stderr)
        self.assert_prints(result, f"{number:g}\n")

    def assert_says(self, result, phrases):
        for phrase in phrases:
            self.assertIn(phrase, result.stderr)

    def expect_clean(self, number):
        self.assert_clean(self.run_every_way(), number)

    def expect_clean_twin(self, number):
        self.assert_clean(self.run_program("--threads", "4", "-DFIXED"), number)

    def expect(self, kind, *phrases, twin, first=None, count=None, related=(), never=()):
        """One finding, on the line marked `// here`; the twin is clean and prints `twin`.

        `first` is (block, thread) of the first thread at fault, each an x or a tuple. `related` has pairs of words
        in the program and words in the note that points to their line.
        """
        result = self.run_every_way()
        self.assertEqual(result.findings, [(kind, self.line("// here"))], result.stderr)
        self.assert_status(result, 66)
        (finding,) = result.report["findings"]
        self.assertEqual(finding["severity"], "warning" if kind == "nan" else "error")
        if first is not None:
            self.assertEqual([finding["block"], finding["thread"]], [xyz(index) for index in first], result.stderr)
        if count is not None:
            self.assertEqual(finding["count"], count, result.stderr)
        self.assert_says(result, phrases)
        for phrase in never:
            self.assertNotIn(phrase, result.stderr)
        for place, words in related:
            notes = [note["message"] for note in finding["related"] if note["line"] == self.line(place)]
            self.assertIn(words, "\n".join(notes), result.stderr)
        self.expect_clean_twin(twin)
        return result

    def expect_race(self, *phrases, twin):
        """One race, which names every line marked `// here` or `// and here`; either may be the one blamed."""
        result = self.run_every_way()
        self.assertEqual([kind for kind, _ in result.findings], ["data-race"], result.stderr)
        self.assert_status(result, 66)
        (finding,) = result.report["findings"]
        sides = {self.line(mark) for mark in ("// here", "// and here") if mark in self.texts[self.name]}
        self.assertIn(finding["line"], sides, result.stderr)
        self.assertLessEqual(sides, {finding["line"], *(note["line"] for note in finding["related"])}, result.stderr)
        self.assert_says(result, phrases)
        self.expect_clean_twin(twin)

    def expect_only_with(self, group, kind):
        """The group finds it alone, and the other groups together do not."""
        alone = self.run_program("--check", group)
        self.assertEqual(alone.report["checks"], [group])
        self.assertEqual(alone.findings, [(kind, self.line("// here"))], alone.stderr)
        others = [name for name in ("api", "memory", "init", "race", "sync", "numeric") if name != group]
        without = self.run_program("--check", ",".join(others))
        self.assertEqual(without.findings, [], without.stderr)


def xyz(index):
    parts = list(index) if isinstance(index, tuple) else [index]
    return parts + [0] * (3 - len(parts))
