"""A build keeps the user's files, keeps away from NVIDIA's headers, and names what a GPU would print wrongly."""

from harness import Case

FILES = {
    "main.c": '#include "size.h"\n#include "table.def"\nint main(void) { return N; }\n',
    "size.h": "#define N 0\n",
    "table.def": "int table;\n",
    "other.cu": "int main() {}\n",
    "unused.cuh": "#pragma once\n",
    "flags.rsp": "-O1\n",
    "data.json": "[1]\n",
    "known.json": "# nothing yet\n",
    "reader.c": 'int main(void) { int a[2]; a\n#include "data.json"\n= 0; }\n',
}


class InputsSurvive(Case):
    def setUp(self):
        super().setUp()
        for name, text in FILES.items():
            self.write(name, text)
        (self.folder / "link").symlink_to("other.cu")

    def assert_refused(self, *words):
        with self.subTest(words):
            result = self.heddle(words[0], "--device", "cpu", *words[1:])
            self.assert_status(result, 125)
            self.assertIn("would overwrite", result.stderr)
            self.assertEqual({name: (self.folder / name).read_text() for name in FILES}, FILES)

    def test_a_build(self):
        for victim in ("main.c", "size.h", "table.def", "other.cu", "unused.cuh", "flags.rsp", "link"):
            for flags in (["-o"], ["-c", "-o"], ["-E", "-o"], ["-lib", "-o"], ["-M", "-MF"]):
                self.assert_refused("cc", "@flags.rsp", "main.c", *flags, victim)

    def test_a_report(self):
        self.assert_refused("run", "--suppress", "known.json", "--report", "./known.json", "main.c")
        self.assert_refused("run", "--report", "data.json", "reader.c")
        self.assert_refused("run", "--report", "data.json", "main.c", "--", "--input=data.json")
        self.assert_refused("exec", "--report", "data.json", "cat", "data.json")

    def test_an_earlier_output_is_replaced(self):
        for flags in (["-o", "main"], ["-E", "-o", "whole.c"], ["-M", "-MF", "main.d"]):
            for _ in range(2):
                self.assert_status(self.heddle("cc", "--device", "cpu", "main.c", *flags), 0)


class ToolkitHeaders(Case):
    def test_those_in_the_search_path_are_not_read(self):
        for name in ("crt/host_config.h", "cudaVDPAU.h", "cudnn_graph.h"):
            self.write(f"prefix/{name}", "#error this was read\n")
        self.write("prefix/cuda_helpers.h", "int mine;\n")
        for header, status in [("cudaVDPAU.h", 125), ("cudnn_graph.h", 125), ("cuda_helpers.h", 0)]:
            source = self.write("a.cpp", f"#include <{header}>\n")
            for words in (["cc", "--device", "cpu"], ["exec", "--device", "cpu", "c++"]):
                with self.subTest(header=header, command=words[0]):
                    result = self.heddle(*words, "-c", source, env={"CPATH": self.folder / "prefix"})
                    self.assertEqual(result.status != 0, status != 0, result.stderr)
                    self.assertEqual(
                        "heddle does not support" in result.stderr and header in result.stderr, status != 0
                    )
                    self.assertNotIn("this was read", result.stderr)


class DevicePrintf(Case):
    def test_formats_that_cuda_lacks_are_named(self):
        formats = ["%zu", "%hhd", "%5jd", "%Lf", "%F", "%d" * 33, "%-*.3lld %hu %lf %p 100%%"]
        calls = "".join(f'printf("{text}", 1);\n' for text in formats)
        source = (
            f'#include <cstdio>\n__global__ void k() {{\n{calls}}}\nvoid host() {{ printf("%zu", sizeof(int)); }}\n'
        )
        result = self.heddle("cc", "--device", "cpu", "-ptx", self.write("a.cu", source))
        said = [line for line in result.stderr.splitlines() if "printf on an NVIDIA GPU" in line]
        self.assertEqual([int(line.split(":")[1]) for line in said], [3, 4, 5, 6, 7, 8])
        for text, line in zip(formats[:5], said, strict=False):
            self.assertIn(f"`{text}`", line)
