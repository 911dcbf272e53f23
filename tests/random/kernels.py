"""Whole random kernels, and a program that launches them. A seed decides a kernel and its launch."""

import math

from statements import FOLDED, FULL, Place, Statements, indented

BLOCKS = [(32, 1, 1), (64, 1, 1), (128, 1, 1), (16, 16, 1), (16, 6, 1), (8, 4, 3), (32, 3, 1), (24, 4, 1), (64, 2, 1)]
ODD_BLOCKS = [(1, 1, 1), (7, 1, 1), (33, 1, 1), (50, 1, 1), (5, 7, 2), (1, 40, 1), (8, 3, 3), (16, 3, 1), (48, 3, 1)]
GRIDS = [(1, 1, 1), (2, 1, 1), (3, 1, 1), (2, 2, 1), (1, 2, 2)]
TYPES = ["u8", "i8", "u16", "i16", "u32", "u32", "u32", "u64"]


class Kernel(Statements):
    def __init__(self, seed):
        super().__init__(seed)
        self.name, self.names = f"k{seed}", 0
        self.block = (1024, 1, 1) if self.chance(0.01) else self.pick(*BLOCKS, *BLOCKS, *ODD_BLOCKS)
        self.size = math.prod(self.block)
        self.grid = self.pick(*(grid for grid in GRIDS if math.prod(grid) * self.size <= 2048))
        self.input, self.note, self.cell = (self.pick(*TYPES) for _ in range(3))
        # Few features to a kernel, since one of them can hide the path that another takes alone.
        self.has_barriers, self.has_collectives = self.chance(0.5), self.chance(0.5)
        self.has_exits, self.has_atomics = self.chance(0.4), self.chance(0.35)
        self.has_array, self.has_calls = self.chance(0.25), self.chance(0.1)
        self.board = self.pick("static", "static", "dynamic", "global") if self.has_barriers else None
        self.has_tally = self.has_barriers and self.has_atomics
        self.slot = self.pick("{}", "{}", f"{self.size - 1} - ({{}})", "({}) * 2 + 1", "({}) ^ 1")
        self.note_slot = self.pick("g * NOTES + {}", "g + MOST_THREADS * ({})")
        self.is_in_function = False
        self.statements_left = self.random.randint(4, 11)

    def variables(self, first):
        return [
            "u32 t = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x, lane = t % 32;",
            "u32 block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;",
            "u32 g = block * (blockDim.x * blockDim.y * blockDim.z) + t, u = n + block;",
            f"u32 a = {first}, b = {self.pick('n', 't', '7', 'threadIdx.x')}, c = {self.pick('g', '1', 'block')};",
            f"u8 q = {self.pick('t', '200')};",
            f"i16 h = {self.pick('-3', 'n')};",
            f"u64 w = {self.pick('g', '0x123456789abcull')};",
        ]

    def functions(self):
        """One that recurses, and so stays a call, and another of its type."""
        function = Kernel(self.random.random())
        function.is_in_function, function.statements_left = True, 3
        function.has_atomics = function.has_calls = False
        heading = f"__device__ __noinline__ u32 {self.name}_{{}}(const {self.input} *in, u32 n, u32 x, u32 depth) {{{{"
        recursion = f"if (depth) c += {self.name}_f(in, n, b + a, depth - 1) * a;"
        body = [*function.body(Place(whole_block=False), most=2), *indented([recursion, f"return {FOLDED};"])]
        first = [heading.format("f"), *indented(function.variables("x")), *body, "}"]
        return [*first, heading.format("g"), "    return x * 3 + depth;", "}"]

    def storage(self):
        lines = [f"{self.cell} array[6] = {{1, 2, 3, 4, 5, ({self.cell})t}};"] * self.has_array
        if self.board:
            lines += {
                "static": [f"__shared__ {self.cell} board[{2 * self.size}];"],
                "dynamic": ["DYNAMIC_SHARED(dynamic);", f"{self.cell} *board = ({self.cell} *)dynamic;"],
                "global": [f"{self.cell} *board = boards + block * {2 * self.size};"],
            }[self.board]
            lines.append(f"{self.cell_of('t')} = ({self.cell})(g * 77);")
        if self.has_tally:
            clearing = f"for (u32 i = t; i < CELLS; i += {self.size}) tally[i] = i;"
            lines += ["__shared__ u32 tally[CELLS];", clearing, "__syncthreads();"]
        return lines

    def source(self):
        """Call it once. It also chooses the argument `n`."""
        lines = [*self.variables(self.pick("t", "g", "(u32)in[g]", "(u32)in[g]")), *self.storage()]
        mask = FULL if self.has_collectives else None
        if mask and self.size % 32:
            mask = "lanes"
            lines.append(f"u32 lanes = t < {self.size // 32 * 32} ? {FULL} : {(1 << self.size % 32) - 1}u;")
        while self.statements_left > 0:
            lines += self.statement(Place(mask=mask))
        lines.append(f"out[g] ^= {FOLDED}{' ^ (u32)array[a % 6]' * self.has_array};")
        parameters = f"const {self.input} *in, u32 *out, {self.note} *notes, {self.cell} *boards, Totals *totals, u32 n"
        heading = f"__global__ void __launch_bounds__({self.size}) {self.name}({parameters}) {{"
        functions = self.functions() if self.has_calls else []
        self.n = self.random.randint(4, 24)
        return [*functions, heading, *indented(lines), "}"]

    def launch(self):
        shared = 16 * self.size if self.board == "dynamic" else 0
        arguments = f"ARGUMENTS({self.input}, {self.note}, {self.cell}, {self.n})"
        return f"RUN({self.name}, dim3{self.grid}, dim3{self.block}, {shared}, {arguments});"


def program(seeds):
    kernels = [Kernel(seed) for seed in seeds]
    lines = ['#include "program.h"', *(line for kernel in kernels for line in ["", *kernel.source()])]
    return "\n".join([*lines, "", "static void run_kernels() {", *indented(k.launch() for k in kernels), "}\n"])
