"""The host's side of copies: blocks of the heap, locals and static variables, as each compiler lays them out."""

import re
from pathlib import Path

from harness import HEDDLE, Case

SOURCE = Path(__file__).parent / "runtime" / "host_side.cu"
MARKS = [
    (mark[1], number)
    for number, line in enumerate(SOURCE.read_text().splitlines(), 1)
    if (mark := re.search(r"; +// ([a-z-]+)$", line))
]
OWN_ALLOCATOR = """
#include <cstring>
alignas(16) static char arena[1 << 28];
static size_t used;
extern "C" {
void *malloc(size_t n) noexcept { return arena + __atomic_fetch_add(&used, (n + 31) / 16 * 16, __ATOMIC_RELAXED); }
void *calloc(size_t count, size_t n) noexcept { return malloc(count * n); }
void *realloc(void *old, size_t n) noexcept { return old ? memmove(malloc(n), old, n) : malloc(n); }
void free(void *) noexcept {}
}
int main() {
    char *d, *h = (char *)malloc(64);
    cudaMalloc(&d, 64), cudaMemcpy(d, h, 64, cudaMemcpyHostToDevice), cudaFree(d);
}
"""
DEEP_LIBRARY = "void *malloc(unsigned long); void *make(unsigned long n) { return malloc(n); }"
DEEP_PROGRAM = """
#include <dlfcn.h>
int main() {
    auto make = (void *(*)(size_t))dlsym(dlopen("./deep.so", RTLD_LAZY | RTLD_DEEPBIND), "make");
    void *d, *volatile h = malloc(600);
    cudaMalloc(&d, 600), free(h), h = make(600);
    cudaMemcpy(d, h, 600, cudaMemcpyHostToDevice), cudaFree(d);
}
"""


class HostSide(Case):
    def check(self, result):
        self.assertCountEqual(result.findings, MARKS, result.stderr)
        self.assertEqual(result.stdout, "done\n")
        self.assertIn("`pointer` is a pointer already", result.stderr)
        self.assertIn("`grid` holds 64 bytes, declared", result.stderr)

    def test_clang(self):
        for level in "-O0", "-O2":
            with self.subTest(level):
                self.check(self.run_file(SOURCE, level, "-lcublas", "-lcuda"))

    def test_gcc(self):
        include = Path(HEDDLE).resolve().parents[1] / "include"
        flags = "-x c++ -c -g -O2 -w -fno-optimize-sibling-calls -fno-crossjumping -o host.o".split()
        self.assert_status(self.execute("g++", *flags, f"-I{include}", SOURCE), 0)
        self.check(self.run_file("host.o", "-lcublas", "-lcuda"))

    def test_own_allocator(self):
        self.assert_status(self.run_source(OWN_ALLOCATOR), 0)

    def test_a_block_of_a_deeply_bound_library_is_not_taken_for_the_freed_one_in_its_place(self):
        self.assert_status(self.execute("gcc", "-shared", "-fPIC", self.write("deep.c", DEEP_LIBRARY), "-odeep.so"), 0)
        result = self.run_source(DEEP_PROGRAM)
        self.assert_status(result, 0)
        self.assertIn("unchecked: copies of the host's heap", result.stderr)
