"""Whole random kernels, and a program that launches them. A seed decides a kernel and its launches."""

import math

from statements import FOLDED, FULL, Place, Statements, indented

BLOCKS = [(32, 1, 1), (64, 1, 1), (128, 1, 1), (16, 16, 1), (16, 6, 1), (8, 4, 3), (32, 3, 1), (24, 4, 1), (64, 2, 1)]
ODD_BLOCKS = [(1, 1, 1), (7, 1, 1), (33, 1, 1), (50, 1, 1), (5, 7, 2), (1, 40, 1), (8, 3, 3), (16, 3, 1), (48, 3, 1)]
GRIDS = [(1, 1, 1), (2, 1, 1), (3, 1, 1), (2, 2, 1), (1, 2, 2)]
TYPES = ["u8", "i8", "u16", "i16", "u32", "u32", "u32", "u64"]
CROWD = 1 << 14  # as in program.h
OFFSETS = [0, 0, -1, -1, -8, -1000, 5, 2048, 5000]  # of a pointer from its buffer, in elements
# How a second pointer reaches the kernel: its parameter, the kernel's way to it, and the host's argument.
VIEWS = [
    ("u32 *given", "given", "{}"),
    ("u32 *given", "given", "{}"),
    ("View given", "given.at", "(View{{0, {}}})"),
    ("const View *given", "given->at", "table"),
    ("u64 given", "(u32 *)given", "(u64){}"),
]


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
        self.note_slot = self.pick("g * NOTES + {}", "g + MAX_THREADS * ({})")
        self.has_ballots, self.has_contest = self.chance(0.2), self.chance(0.2)
        self.has_ballots &= not self.has_calls  # a GPU may leave lanes apart after a recursive call
        self.viewed = self.pick(None, None, None, "OUT", "COUNTS")
        self.view, self.offset = self.pick(*VIEWS), self.pick(*OFFSETS)
        self.note_offset = self.pick(*OFFSETS) if self.chance(0.2) else 0
        self.rounds = self.pick(1, 1, 2, 3)
        self.blocks = math.prod(self.grid)
        # More blocks, which only compete and then leave, make it a large launch.
        if (self.has_contest or self.viewed == "COUNTS") and self.size >= 32 and self.chance(0.6):
            self.grid = (*self.grid[:2], -(-CROWD // (self.size * self.grid[0] * self.grid[1])))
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
        function.has_atomics = function.has_calls = function.has_ballots = function.viewed = False
        heading = f"__device__ __noinline__ u32 {self.name}_{{}}(const {self.input} *in, u32 n, u32 x, u32 depth) {{{{"
        recursion = f"if (depth) c += {self.name}_f(in, n, b + a, depth - 1) * a;"
        body = [*function.body(Place(whole_block=False), most=2), *indented([recursion, f"return {FOLDED};"])]
        first = [heading.format("f"), *indented(function.variables("x")), *body, "}"]
        return [*first, heading.format("g"), "    return x * 3 + depth;", "}"]

    def contest(self):
        """What a thread stores depends on whether it came first."""
        won = self.pick("atomicCAS({}, 0u, 1u) == 0", "atomicExch({}, 1u) == 0", "atomicInc({}, 99999u) == 0")
        prize = self.pick("key + 1", "1")
        lines = [f"prizes[round * (CROWD + MAX_THREADS) + g] = {prize};"]
        lines += ["contest->has_winner = 1;"] * self.chance(0.6)
        lines += ["list[atomicAdd(&contest->length, 1u)] = key + 1;"] * self.chance(0.4)
        return [
            f"u32 key = {self.pick('(u32)in[g]', '(g * 2654435761u >> 9)', 't')} % KEYS;",
            f"if ({won.format('&contest->owners[round][key]')}) {{",
            *indented(lines),
            "}",
        ]

    def storage(self):
        lines = [f"{self.cell} array[6] = {{1, 2, 3, 4, 5, ({self.cell})t}};"] * self.has_array
        lines.append(f"{self.cell} kept[4] = {{7, ({self.cell})t, 8}};")  # only counters index it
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

    def viewed_place(self):
        return f"AT(u32, {self.viewed}, {'half + ' * (self.viewed == 'OUT')}{self.offset})"

    def arguments(self):
        """(parameter, argument). Launches take turns at the halves of one buffer, and read the other half."""
        pairs = [
            (f"const {self.input} *in", f"AT({self.input}, IN, 0)"),
            ("u32 *out", "AT(u32, OUT, half)"),
            ("const u32 *earlier", "AT(u32, OUT, MAX_THREADS - half)"),
            (f"{self.note} *notes", f"AT({self.note}, NOTE, {self.note_offset})"),
            (f"{self.cell} *boards", f"AT({self.cell}, BOARD, 0)"),
            ("Totals *totals", "AT(Totals, TOTALS, 0)"),
            ("u32 n", "n"),
        ]
        pairs += [("u32 *masks", "AT(u32, MASKS, 0)")] * self.has_ballots
        pairs += [("u32 *counts", "AT(u32, COUNTS, 0)")] * (self.viewed == "COUNTS")
        pairs += [(self.view[0], self.view[2].format(self.viewed_place()))] if self.viewed else []
        contest = [(f"u32 *{name}", f"AT(u32, {name.upper()}, 0)") for name in ("prizes", "list")]
        contest += [("Contest *contest", "AT(Contest, CONTEST, 0)"), ("u32 round", "round")]
        return pairs + contest * self.has_contest

    def source(self):
        """Call it once. It also chooses the argument `n`."""
        lines = self.variables(self.pick("t", "g", "(u32)in[g]", "(u32)in[g]"))
        lines += self.contest() if self.has_contest else []
        lines += [f"if (block >= {self.blocks}) return;"] * (math.prod(self.grid) > self.blocks)
        lines += [f"notes -= {self.note_offset};"] * bool(self.note_offset)
        lines += [f"u32 *view = {self.view[1]};"] * bool(self.viewed)
        if self.rounds > 1:
            self.readable.append(lambda: f"earlier[{self.pick('g', self.small)} % MAX_THREADS]")
            lines.append(self.update(self.pick(*self.readable)))
        lines += self.storage()
        mask = FULL if self.has_collectives else None
        if mask and self.size % 32:
            mask = "lanes"
            lines.append(f"u32 lanes = t < {self.size // 32 * 32} ? {FULL} : {(1 << self.size % 32) - 1}u;")
        while self.statements_left > 0:
            lines += self.statement(Place(mask=mask))
        lines.append(f"out[g] ^= {FOLDED}{' ^ (u32)array[a % 6]' * self.has_array};")
        lines.append("for (int i = 0; i < 4; i++) out[g] += (u32)kept[i] << i;")
        parameters = ", ".join(parameter for parameter, _ in self.arguments())
        heading = f"__global__ void __launch_bounds__({self.size}) {self.name}({parameters}) {{"
        functions = self.functions() if self.has_calls else []
        self.n = self.random.randint(4, 24)
        return [*functions, heading, *indented(lines), "}"]

    def launch(self):
        shared = 16 * self.size if self.board == "dynamic" else 0
        arguments = ", ".join(argument for _, argument in self.arguments())
        lines = ["i32 half = round % 2 * MAX_THREADS;", f"u32 n = {self.n} - round / 2;"]
        if self.viewed and self.view[2] == "table":
            lines.append(f"const View *table = in_memory({{0, {self.viewed_place()}}});")
        lines.append(f"LAUNCH({self.name}, dim3{self.grid}, dim3{self.block}, {shared}, {arguments});")
        rounds = [f"for (u32 round = 0; round < {self.rounds}; round++) {{", *indented(lines), "}"]
        return ["clear_results();", *rounds, f'print_results("{self.name}");']


def program(seeds):
    kernels = [Kernel(seed) for seed in seeds]
    lines = ['#include "program.h"', *(line for kernel in kernels for line in ["", *kernel.source()])]
    launches = [line for kernel in kernels for line in kernel.launch()]
    return "\n".join([*lines, "", "static void run_kernels() {", *indented(launches), "}\n"])
