"""Random statements that are well defined by construction: they end, have no race, and keep the rules of barriers and
masks."""

from contextlib import contextmanager
from dataclasses import dataclass, replace

from expressions import OTHERS, WORDS, Expressions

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


class Statements(Expressions):
    """Each method for a statement returns its lines. The subclass in kernels.py decides which features there are."""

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

    def through_view(self, index):
        return f"view[(i32)({index}) - {self.offset}]"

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
        targets += [lambda: f"kept[{self.pick('0', '3', *self.uniform_counters[-1:] * 4)} % 4]"] * 2
        targets += [self.cell_of("t")] * 3 * bool(self.board and not place.shares)
        if self.has_array and self.board and not place.shares and self.chance(0.4):
            return [f"*({self.condition(0)} ? &array[{self.small()} % 6] : &{self.cell_of('t')}) ^= {self.value(1)};"]
        target = self.pick(*targets)
        return [self.pick(lambda: f"{target} {self.pick('=', '^=')} {self.value(1)};", self.update(f"(u32){target}"))]

    def alias(self, place):
        """The thread's own word, by either of two ways to it."""
        seen = self.update(self.through_view("g"))
        if self.viewed == "COUNTS":
            return [f"atomicAdd(&counts[g], {self.value(1)});", seen]
        first, second = self.random.sample(["out[g]", self.through_view("g")], 2)
        store = f"{first} {self.pick('=', '+=')} {self.value(1)};"
        return [self.pick(store, lambda: f"if ({self.condition(0)}) {store}"), self.update(second)]

    def active_lanes(self, place):
        """Which lanes are together is not defined, so it goes nowhere but `masks`. How many vote in all is defined."""
        voting = [
            f"u32 ayes = __ballot_sync(__activemask(), {self.condition(0)});",
            "if (ayes && lane == __ffs(ayes) - 1) atomicAdd(&totals->voters, (u32)__popc(ayes));",
            "masks[g] = masks[g] * 3 + ayes;",
        ]
        return self.pick(["masks[g] = masks[g] * 3 + __activemask();"], ["{", *indented(voting), "}"])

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
        is_brief &= not self.has_ballots  # which lanes leave these loops together is a matter of timing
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
        writes = [f"{self.cell_of('t')} ^= {self.value(1)};"]
        if self.viewed == "COUNTS":
            writes.append(f"atomicAdd(&counts[MAX_THREADS + block], {self.value(0)});")
            reads += [self.through_view("MAX_THREADS + block")] * 2
        with self.adding(self.readable, *reads):
            body = [self.update(self.pick(*reads)), *self.body(replace(place, shares=True, jumps=()))]
        return [*writes, "__syncthreads();", "{", *indented(body[:1]), *body[1:], "}", "__syncthreads();"]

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
        lines += self.active_lanes(place) if self.has_ballots and self.chance(0.6) else []
        return ["{", *indented(head + lines), "}"] if head else lines

    def loop(self, place):
        i, after = self.fresh("j"), self.fresh("after")
        is_uniform = self.chance(0.45)
        uniform = [("0", f"{i} < n", f"{i} += 5"), ("0", f"{i} < 3", f"{i}++"), ("16", f"{i} > 0", f"{i} >>= 1")]
        varying = [
            ("t", f"{i} < {2 * self.size} + n", f"{i} += {max(self.size, 8)}"),
            ("threadIdx.x", f"{i} < 3 * n", f"{i} += 16"),
            ("0", f"{i} < {self.value(0)} % 7", f"{i}++"),
            ("threadIdx.x", f"{i} < {2 * self.size + 3}", f"{i} += {max(self.size, 8)}"),
            ("t", f"{i} <= t + 2", f"{i}++"),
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
            self.alias: 3 * bool(self.viewed),
            self.active_lanes: 2 * self.has_ballots,
            self.call: 3 * self.has_calls,
            self.jump: 3 * bool(place.jumps),
            self.exit: 1.5 * self.has_exits,
            self.collective: 5 * bool(place.mask),
            self.barrier: 5 * (place.whole_block and self.has_barriers),
            self.branch: 4 * may_nest,
            self.loop: 4 * may_nest,
            self.tangle: 1.5 * (may_nest and not self.has_ballots),  # these have no one place to meet again
            self.switch: 0.5 * may_nest,
        }
        return self.random.choices(list(weights), list(weights.values()))[0](place)

    def body(self, place, most=3):
        lines = self.statement(replace(place, depth=place.depth - 1))
        for _ in range(self.random.randrange(most)):
            lines += self.statement(replace(place, depth=place.depth - 1)) if self.statements_left > 0 else []
        return indented(lines)
