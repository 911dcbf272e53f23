"""PyTorch's headers are parsed once for all extensions. A small header stands for them here."""

from harness import Case

HEADER = "#pragma once\n#ifndef VALUE\n#define VALUE {}\n#endif\ninline int value() {{ return VALUE; }}\n"
MAIN = 'int main() { printf("%d\\n", value()); }\n'
INCLUDES = "// a comment\n#include <stdio.h>\n#include <torch/extension.h>\n"


class LargeHeaders(Case):
    def build(self, start, *flags, name="main.cu"):
        """What the program prints, whether it read a precompiled header, and whether one had to be made."""
        self.write(name, start + MAIN)
        built = self.heddle("cc", "-v", "-Ilibrary/include", "-Xcompiler", "-fPIC", *flags, name, "-o", "program")
        self.assert_status(built, 0)
        printed = self.execute(self.folder / "program").stdout
        return int(printed), "host.pch -" in built.stderr, "-include torch/extension.h" in built.stderr

    def test_it_is_shared_unless_something_could_change_its_meaning(self):
        self.write("library/include/torch/extension.h", HEADER.format(1))
        self.write("own/common.h", f"#ifndef COMMON_H\n#define COMMON_H\n{INCLUDES}#endif\n")
        self.write("own/settings.h", "#define VALUE 3\n")
        self.assertEqual(self.build(INCLUDES, "-DTORCH_EXTENSION_NAME=one"), (1, True, True))
        self.assertEqual(self.build('#include "common.h"\n', "-DTORCH_EXTENSION_NAME=two", "-Iown"), (1, True, False))
        self.assertEqual(self.build("#define VALUE 2\n" + INCLUDES), (2, False, False))
        self.assertEqual(self.build("#include <settings.h>\n" + INCLUDES, "-Iown"), (3, False, False))
        self.assertEqual(self.build(INCLUDES, "-DVALUE=4", name="main.cpp"), (4, True, True))
        self.assertEqual(self.build(INCLUDES, name="main.cpp"), (1, True, True))
        self.write("library/include/torch/extension.h", HEADER.format(5))
        self.assertEqual(self.build(INCLUDES, name="main.cpp"), (5, True, True))

    def test_host_and_device_overloads_stay_apart_in_cxx20(self):
        self.write("library/include/torch/extension.h", HEADER.format(1))
        start = INCLUDES + "#include <new>\n__global__ void make(int *x) { new (x) int(1); }\n"
        self.assertEqual(self.build(start, "-std=c++20"), (1, True, True))

    def test_cutlass_finds_the_types_of_the_drivers_functions(self):
        source = """
            #include <cudaTypedefs.h>
            PFN_cuTensorMapEncodeIm2col plain = cuTensorMapEncodeIm2col;
            PFN_cuTensorMapEncodeTiled_v12000 versioned = cuTensorMapEncodeTiled;
            PFN_cuInit start = cuInit;
        """
        self.assert_status(self.heddle("cc", "-c", self.write("types.cpp", source)), 0)
