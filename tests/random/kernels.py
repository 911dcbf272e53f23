"""Random kernels that are well defined by construction: they end, have no race, and keep the rules of barriers and
masks. A seed decides the whole kernel and its launch."""

import math
from contextlib import contextmanager
from dataclasses import dataclass, replace

from expressions import OTHERS, WORDS, Expressions

BLOCKS = [(32, 1, 1), (64, 1, 1), (128, 1, 1), (16, 16, 1), (16, 6, 1), (8, 4, 3), (32, 3, 1), (24, 4, 1), (64, 2, 1)]
ODD_BLOCKS = [(1, 1, 1), (7, 1, 1), (33, 1, 1), (50, 1, 1), (5, 7, 2), (1, 40, 1), (8, 3, 3), (16, 3, 1), (48, 3, 1)]
GRIDS = [(1, 1, 1), (2, 1, 1), (3, 1, 1), (2, 2, 1), (1, 2, 2)]
TYPES = ["u8", "i8", "u16", "i16", "u32", "u32", "u32", "u64"]
FULL = "0xffffffffu"
FOLDED = "a ^ b * 3 ^ c * 5 ^ q * 7u ^ h * 9u ^ (u32)(w ^ w >> 32) ^ u"


@dataclass(frozen=True)
class Place:
    """Which threads come to a statement together, and so what it may do."""

    depth: int = 3
    whole_block: bool = True  # all threads that have not returned: it may hold a barrier
    mask: str | None = None  # the warp's lanes that come, and maybe some that have returned: it may hold a collective
    jumps: tuple = ()  # those that skip no barrier or collective that another thread comes to
    shares: bool = False  # between two barriers where all may read the board, and none may write it

    def apart(self, mask=None):
        """The place for some of these threads. With a mask, its lanes still come together."""
        keeps_jumps = not (self.whole_block or self.mask)
        return replace(self, whole_block=False, mask=mask, jumps=self.jumps if keeps_jumps else ())


def indented(lines):
    return ["    " + line for line in lines]


class Kernel(Expressions):
    """Each method for a statement returns its lines."""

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

    def fresh(self, stem):
        self.names += 1
        return f"{stem}{self.names}"

    @contextmanager
    def adding(self, items, *more):
        items.extend(more)
        yield
        del items[len(items) - len(more) :]

    def update(self, value):
        return f"{self.pick(*WORDS)} {self.pick('+=', '^=', '+=', '=')} {value};"

    def cell_of(self, thread):
        return f"board[{self.slot.format(thread)}]"

    def own_note(self):
        return f"notes[{self.note_slot.format(self.pick(0, 1, lambda: f'{self.value(0)} % NOTES'))}]"

    # Statements of one thread.

    def assignment(self, place):
        name = self.pick(*OTHERS)
        if self.chance(0.7):
            return [self.update(self.value())]
        return [f"w ^= {self.wide()};" if name == "w" else f"{name} = ({OTHERS[name]})({name} + {self.value(1)});"]

    def access(self, place):
        targets = [self.own_note]
        targets += [lambda: f"array[{self.value(0)} % 6]"] * 3 * self.has_array
        targets += [self.cell_of("t")] * 3 * bool(self.board and not place.shares)
        if self.has_array and self.board and not place.shares and self.chance(0.4):
            return [f"*({self.condition(0)} ? &array[{self.small()} % 6] : &{self.cell_of('t')}) ^= {self.value(1)};"]
        target = self.pick(*targets)
        return [self.pick(lambda: f"{target} {self.pick('=', '^=')} {self.value(1)};", self.update(f"(u32){target}"))]

    def atomic(self, place):
        x, i = self.value(1), self.pick("0", lambda: f"{self.value(0)} % CELLS")
        own = self.pick("Add", "Sub", "Exch", "And", "Min", "Inc", "Dec")
        swapping = [
            f"u32 *at = &totals->swapped[{i}], more = {x}, seen = 0, expected;",
            "do expected = seen, seen = atomicCAS(at, expected, expected + more);",
            "while (seen != expected);",
        ]
        locking = [
            "while (atomicCAS(&totals->lock, 0u, 1u)) {}",
            "__threadfence();",
            f"*(volatile u32 *)&totals->locked = *(volatile u32 *)&totals->locked + {x};",
            "__threadfence();",
            "atomicExch(&totals->lock, 0u);",
        ]
        is_brief = place.depth >= 2 and self.size <= 128  # a GPU takes microseconds for each turn at one word
        return self.pick(
            [f"atomicAdd(&totals->add[{i}], {x});"],
            [f"atomic{self.pick('Max(&totals->max', 'Or(&totals->any', 'Xor(&totals->odd')}[{i}], {x});"],
            [f"atomicMin(&totals->min[{i}], (i32){x});"],
            [f"atomicAdd(&totals->wide[{i}], {self.wide()});"],
            [f"atomicAdd(&totals->real[{i}], (float)({x} & 1));"],
            ["atomicAdd(&totals->ticket_sum, atomicAdd(&totals->tickets, 1u));"],
            [self.update(f"atomic{own}(&out[g], {x})")],
            *[[f"atomicAdd(&tally[{i}], {x});"]] * 3 * (self.has_tally and not place.shares),
            *[["{", *indented(swapping), "}"], locking] * is_brief,
        )

    def call(self, place):
        callee = self.pick(f"{self.name}_f", lambda: f"({self.condition(0)} ? {self.name}_f : {self.name}_g)")
        return [self.update(f"{callee}(in, n, {self.value(1)}, {self.small()} % 3)")]

    def jump(self, place):
        condition = self.uniform_condition() if place.whole_block or place.mask else self.condition()
        return [f"if ({condition}) {self.pick(*place.jumps)};"]

    def exit(self, place):
        condition = f"{self.condition(0)} && {self.condition(0)}" if place.depth == 3 else self.condition()
        if self.is_in_function:
            return [f"if ({condition}) return {self.value(1)};"]
        if place.depth and self.chance(0.25):
            return [f"if ({condition}) {{", *self.body(replace(place.apart(), jumps=()), most=1), "    return;", "}"]
        return [f"if ({condition}) " + self.pick("return;", f"{{ out[g] = {FOLDED}; return; }}")]

    # Statements of a warp or a block.

    def shuffle(self, mask):
        width = self.pick(32, 32, 16, 8)
        delta, kind = self.pick(1, 2, 5, width // 2), self.pick("", "_up", "_down", "_xor")
        operand = self.pick(delta, lambda: f"{self.value(0)} % {width}") if kind in ("", "_xor") else delta
        source = {
            "": f"lane / {width} * {width} + by",
            "_up": f"lane % {width} >= by ? lane - by : lane",
            "_down": f"lane % {width} + by < {width} ? lane + by : lane",
            "_xor": "lane ^ by",
        }[kind]
        type, value = ("u64", self.wide()) if self.chance(0.2) else ("u32", self.value(1))
        use = "w += got;" if type == "u64" else self.update("got")
        return [
            f"u32 by = {operand};",
            f"{type} got = __shfl{kind}_sync({mask}, {value}, by, {width});",
            use if mask == FULL else f"if ({mask} >> ({source}) & 1) {use}",
        ]

    def warp_exchange(self, mask):
        return [
            f"u32 from = {self.value(0)} % 32;",
            f"__syncwarp({mask});",
            f"if ({mask} >> from & 1) {self.update('(u32)' + self.cell_of('t - lane + from'))}",
            f"__syncwarp({mask});",
        ]

    def vote(self, kind, mask):
        return self.update(f"(u32)__{kind}_sync({mask}, {self.condition(0)})")

    def collective(self, place):
        kind = self.pick("ballot", "any", "all")
        if self.chance(0.2):
            return [self.vote(kind, place.mask)]
        if self.chance(0.15):
            return [f"if ({self.condition(0)}) {self.vote(kind, place.mask)}", f"else {self.vote(kind, place.mask)}"]
        mask = "here" if self.has_exits else place.mask
        lines = self.pick(
            *[lambda: self.shuffle(mask)] * 4,
            *[lambda: self.warp_exchange(mask)] * 2 * bool(self.board),
            lambda: [self.update(f"__match_any_sync({mask}, {self.value(1)} % 4)")],
            lambda: [self.update(f"(u32)__reduce_{self.pick('add', 'min', 'max')}_sync({mask}, {self.value(1)})")],
        )
        return ["{", *indented([f"u32 here = __ballot_sync({place.mask}, true);"] * self.has_exits + lines), "}"]

    def barrier(self, place):
        if self.chance(0.4) or not place.depth:
            vote = (
                f"u += __syncthreads_{self.pick('count', 'and', 'or')}({self.condition()}) {self.pick('!= 0', '> 9')};"
            )
            return [self.pick(vote, f"u += __syncthreads_count({self.condition()});", f"u ^= {self.uniform()};")]
        reads = [lambda: f"(u32){self.cell_of(f'{self.pick(self.affine, *WORDS)} % {self.size}')}"]
        reads += [lambda: f"tally[{self.small()} % CELLS]"] * self.has_tally
        if place.shares:
            return ["__syncthreads();"]
        write = f"{self.cell_of('t')} ^= {self.value(1)};"
        with self.adding(self.readable, *reads):
            body = [self.update(self.pick(*reads)), *self.body(replace(place, shares=True, jumps=()))]
        return [write, "__syncthreads();", "{", *indented(body[:1]), *body[1:], "}", "__syncthreads();"]

    # Control flow.

    def branch(self, place):
        head = []
        if (place.whole_block or place.mask) and self.chance(0.3):
            condition, ways = self.uniform_condition(), [place, place]
        elif place.mask and self.chance(0.2):
            condition, ways = (
                f"t / 32 {self.comparison()} {self.pick(1, self.small_uniform)}",
                [place.apart(place.mask)] * 2,
            )
        elif place.mask and self.chance(0.25):
            width, mask = self.pick(4, 16), self.fresh("m")
            head = [f"u32 {mask} = {place.mask} & {(1 << width) - 1}u << lane / {width} * {width};"]
            condition, ways = f"t / {width} % 3 != {self.small_uniform()} % 4", [place.apart(mask)] * 2
        elif place.mask and self.chance(0.7):
            condition, mask = self.fresh("p"), self.fresh("m")
            head = [
                f"bool {condition} = {self.condition()};",
                f"u32 {mask} = __ballot_sync({place.mask}, {condition});",
            ]
            ways = [place.apart(mask), place.apart(f"({place.mask} & ~{mask})")]
        else:
            condition, ways = self.condition(), [place.apart()] * 2
        lines = [f"if ({condition}) {{", *self.body(ways[0])]
        lines += ["} else {", *self.body(ways[1]), "}"] if self.chance(0.5) else ["}"]
        return ["{", *indented(head + lines), "}"] if head else lines

    def loop(self, place):
        i, after = self.fresh("j"), self.fresh("after")
        is_uniform = self.chance(0.45)
        uniform = [("0", f"{i} < n", f"{i} += 5"), ("0", f"{i} < 3", f"{i}++"), ("16", f"{i} > 0", f"{i} >>= 1")]
        varying = [
            ("t", f"{i} < {2 * self.size} + n", f"{i} += {max(self.size, 8)}"),
            ("threadIdx.x", f"{i} < 3 * n", f"{i} += 16"),
            ("0", f"{i} < {self.value(0)} % 7", f"{i}++"),
            (f"{self.small()} % 5", f"{i} != 0", f"{i}--"),
        ]
        start, test, step = self.pick(*(uniform if is_uniform else varying))
        head, inner = [f"u32 {i} = {start};"], place
        if is_uniform and self.chance(0.3):
            inner = place.apart()
        elif not is_uniform and place.mask and self.chance(0.6):
            mask = self.fresh("m")
            head.append(f"u32 {mask} = {place.mask};")
            test, inner = f"({mask} = __ballot_sync({mask}, {test})) >> lane & 1", place.apart(mask)
        elif not is_uniform:
            inner = place.apart()
        jumps = ("break", "continue", f"goto {after}", *(jump for jump in inner.jumps if jump.startswith("goto")))
        with self.adding(self.counters, i), self.adding(self.uniform_counters, *[i] * is_uniform):
            body = self.body(replace(inner, jumps=jumps))
        return ["{", *indented([*head, f"for (; {test}; {step}) {{", *body, "}", self.update(i)]), "}", f"{after}:;"]

    def tangle(self, place):
        """Blocks that jump to each other until their fuel is spent, so that loops overlap and have several ways in."""
        is_uniform = (place.whole_block or place.mask) and self.chance(0.4)
        inner, condition = (place, self.uniform_condition) if is_uniform else (place.apart(), self.condition)
        labels, fuel = [self.fresh("to") for _ in range(self.pick(2, 2, 3))], self.fresh("fuel")
        lines = [f"u32 {fuel} = {self.small_uniform() if is_uniform else self.small()} % 4 + 1;"]
        lines.append(f"if ({condition()}) goto {self.pick(*labels[1:])};")
        for label in labels:
            target = labels[0] if label == labels[-1] else self.pick(*labels)
            lines += [f"{label}: {{", *self.body(inner, most=1), "}"]
            lines.append(f"if ({fuel} && {condition()}) {{ {fuel}--; goto {target}; }}")
        return ["{", *indented(lines), "}"]

    def switch(self, place):
        inner = place.apart()
        inner = replace(inner, jumps=tuple(jump for jump in inner.jumps if jump != "break"))
        lines = [f"switch ({self.value(1)} % 5) {{"]
        for label in ("case 0", "case 1", self.pick("case 3", "default")):
            lines += [f"{label}: {{", *self.body(inner, most=1), "} " + self.pick("break;", "")]
        return [*lines, "}"]

    def statement(self, place):
        self.statements_left -= 1
        may_nest = place.depth > 0 and self.statements_left > 0
        weights = {
            self.assignment: 3,
            self.access: 1.5 * (not self.is_in_function),
            self.atomic: 3 * self.has_atomics,
            self.call: 3 * self.has_calls,
            self.jump: 3 * bool(place.jumps),
            self.exit: 1.5 * self.has_exits,
            self.collective: 5 * bool(place.mask),
            self.barrier: 5 * (place.whole_block and self.has_barriers),
            self.branch: 4 * may_nest,
            self.loop: 4 * may_nest,
            self.tangle: 1.5 * may_nest,
            self.switch: 0.5 * may_nest,
        }
        return self.random.choices(list(weights), list(weights.values()))[0](place)

    def body(self, place, most=3):
        lines = self.statement(replace(place, depth=place.depth - 1))
        for _ in range(self.random.randrange(most)):
            lines += self.statement(replace(place, depth=place.depth - 1)) if self.statements_left > 0 else []
        return indented(lines)

    # The whole.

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
