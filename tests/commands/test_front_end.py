"""The PTX that `heddle cc -ptx` makes keeps every access, its line, and the names in docs/ptx-notes.md."""

import re

from harness import Case, line_of


class FrontEnd(Case):
    def ptx(self, source, *flags, name="k.cu"):
        result = self.heddle("cc", "--device", "cpu", "-ptx", *flags, self.write(name, source), "-o", "k.ptx")
        self.assert_status(result, 0)
        return (self.folder / "k.ptx").read_text(encoding="utf-8")

    def lines_of(self, ptx, pattern):
        """The (file, line) of each instruction that matches."""
        files = dict(re.findall(r'\.file\s+(\d+) "(.*)"', ptx))
        found, place = [], None
        for line in ptx.splitlines():
            if loc := re.match(r"\s*\.loc\s+(\d+) (\d+)", line):
                place = (files[loc[1]], int(loc[2]))
            elif re.match(rf"\s*{pattern}", line):
                found.append(place)
        return found

    def test_notes_name_kernels_parameters_and_variables(self):
        ptx = self.ptx("""
            struct Image { float4 *pixels; int size[2]; float gamma; };
            __constant__ short weights[3][3];
            extern "C" __global__ void blur(Image image, float scale, const size_t n, void *raw, double **rows) {
                __shared__ unsigned tile[8];
                extern __shared__ float spare[];
                spare[0] = tile[n] + weights[1][1];
            }
        """)
        notes = [line for line in ptx.splitlines() if line.startswith("//@")]
        self.assertCountEqual(
            notes,
            [
                '//@ kernel blur "blur" "k.cu" 3',
                '//@ param blur 0 0 "image.pixels" pointer "float4" 16 dense',
                '//@ param blur 0 8 "image.size[0]" signed 4',
                '//@ param blur 0 12 "image.size[1]" signed 4',
                '//@ param blur 2 0 "n" unsigned 8',
                '//@ param blur 3 0 "raw" pointer "" 0 dense',
                '//@ param blur 4 0 "rows" pointer "double *" 8 dense',
                '//@ variable weights "weights" "k.cu" 2 "short" 2 dense 3',
                '//@ variable _ZZ4blurE4tile "tile" "k.cu" 4 "unsigned int" 4 dense',
                '//@ variable spare "spare" "k.cu" 6 "float" 4 dense',
            ],
        )

    def test_only_arrays_and_structs_that_stay_in_memory_are_marked(self):
        ptx = self.ptx("""
            struct Stack { int items[4]; char top; };
            __global__ void k(int *out, int i) {
                int table[2][3];
                Stack indexed, fixed;
                float4 plain = make_float4(1, 2, 3, i);
                table[1][3] = indexed.items[i] = fixed.items[1] = plain.w;
                *out = table[0][0] + indexed.items[0] + fixed.items[1];
            }
        """)
        self.assertCountEqual(
            re.findall(r"//@ local (.*)", ptx), ['24 "table" 3 "int" 4 dense 3', '20 "indexed" 4 "Stack" 20 padded']
        )

    def test_an_optimiser_would_delete_these(self):
        source = """
            __global__ void k(int *out, const float4 *in) {
                __shared__ int never_written[32];
                int unused = never_written[threadIdx.x];
                out[0] = 1;
                out[0] = 2;
                float4 v = in[threadIdx.x];
                if (v.x > 0) __syncthreads(); // then
                else __syncthreads(); // else
            }
        """
        ptx = self.ptx(source, "-O3")
        self.assertEqual(self.lines_of(ptx, r"ld\.shared"), [("k.cu", line_of(source, "unused"))])
        self.assertEqual(self.lines_of(ptx, r"st\."), [("k.cu", 4), ("k.cu", 5)])
        self.assertEqual(self.lines_of(ptx, r"ld(\.global)?\.v4"), [("k.cu", line_of(source, "float4 v"))])
        self.assertCountEqual(self.lines_of(ptx, r"bar\.sync"), [("k.cu", 7), ("k.cu", 8)])

    def test_lines_are_the_innermost_in_the_users_code(self):
        self.write("lib/count.cuh", "__device__ __noinline__ void count(int *n) {\n    atomicAdd(n, 1);\n}\n")
        source = """
            #include <algorithm>
            #include "lib/count.cuh"
            struct Row { int cells[100]; };
            __global__ void k(int *n, const double *x, double *y, Row *rows) {
                count(n);
                *y = std::max(x[0], x[1]);
                rows[1] = rows[0];
            }
        """
        ptx = self.ptx(source, "-G", "-O0")
        self.assertNotIn("call", ptx)
        self.assertEqual(self.lines_of(ptx, r"atom\."), [("./lib/count.cuh", 2)])
        self.assertEqual(set(self.lines_of(ptx, r"ld(\.global)?\.[fb]64")), {("k.cu", line_of(source, "std::max"))})
        self.assertEqual(self.lines_of(ptx, r"st(\.global)?\.[ub]32"), [("k.cu", line_of(source, "rows[1]"))])

    def test_only_recursion_stays_a_call(self):
        ptx = self.ptx("""
            __device__ int twice(int n) { return 2 * n; }
            __device__ int fibonacci(int n) { return n < 2 ? twice(n) : fibonacci(n - 1) + fibonacci(n - 2); }
            __global__ void k(int *n) { *n = fibonacci(*n); }
        """)
        self.assertEqual(set(re.findall(r"\.func\s+\(.*?\)\s+(\w+)", ptx)), {"_Z9fibonaccii"})

    def test_products_are_fused_unless_fmad_is_false(self):
        source = "__global__ void k(float *x) { x[0] = x[1] * x[2] + x[3]; }"
        self.assertIn("fma.rn.f32", self.ptx(source))
        separate = self.ptx(source, "-fmad=false")
        self.assertNotIn("fma", separate)
        self.assertIn("mul.rn.f32", separate)

    def test_the_c_librarys_builtins_reach_the_back_ends_functions(self):
        ptx = self.ptx("__global__ void k(float *x) { x[0] = __builtin_expf(x[1]) + __builtin_fmodf(x[2], x[3]); }")
        self.assertEqual(set(re.findall(r"\.extern \.func\s+\(.*?\)\s+(\w+)", ptx)), {"__nv_expf", "__nv_fmodf"})

    def test_the_file_is_named_as_the_user_gave_it(self):
        absolute = str(self.folder / "deep/k.cu")
        for name in ["deep/k.cu", absolute]:
            self.assertIn(f'"k" "{name}" 1', self.ptx("__global__ void k() {}", name=name))
