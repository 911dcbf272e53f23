"""What `heddle run --gdb` adds to gdb: each stop in a kernel names its block and thread, and `heddle` picks another.

Breakpoints, variables and stepping need none of this; see twin.h.
"""

from __future__ import annotations

import gettext
import os
import re
import struct
from pathlib import Path

import gdb

HOME = Path(__file__).resolve().parents[2]
LANGUAGES = {"zh": ["zh_CN"], "en": ["en"]}.get(os.environ.get("HEDDLE_LANG", ""))
_ = gettext.translation("heddle", HOME / "share/locale", LANGUAGES, fallback=True).gettext

# The parts of Control in view.h.
REQUEST = struct.Struct("7q")
STATE = struct.Struct("3Q")
STUB = "__device_stub__"
Point = tuple[int, ...]
ANY: Point = (-1, -1, -1)
POSITION = r"\(?\s*(\d{1,10})(?:\s*,\s*(\d{1,10}))?(?:\s*,\s*(\d{1,10}))?\s*\)?"
IS_CRASH = "$_siginfo.si_code != 2"  # SEGV_ACCERR


def control_address() -> int:
    return int(gdb.parse_and_eval("(unsigned long) &heddle_debug_control"))


def read_state() -> tuple[int, ...]:
    return STATE.unpack(gdb.selected_inferior().read_memory(control_address() + REQUEST.size, STATE.size))


def run_to(location: str) -> bool:
    """Whether the program got there before it stopped for another reason."""
    point = gdb.Breakpoint(location, internal=True)
    point.silent = True
    try:
        gdb.execute("continue")
        return point.hit_count > 0
    finally:
        point.delete()


def is_running() -> bool:
    return gdb.selected_inferior().pid != 0


def shown_position() -> tuple[Point, ...] | None:
    """The block and the thread that gdb has stopped in, or None outside kernels."""
    try:
        begin, end, _next_stop = read_state()
        frame = gdb.newest_frame()
        if not begin <= int(frame.read_register("sp")) < end:
            return None
        return tuple(tuple(int(frame.read_var(name)[axis]) for axis in "xyz") for name in ("blockIdx", "threadIdx"))
    except (gdb.error, ValueError):
        return None


def was_raised() -> bool:
    """gdb's events name neither a SIGTRAP nor a signal that a catchpoint took."""
    try:
        return bool(gdb.parse_and_eval("$_siginfo.si_code <= 0"))
    except gdb.error:
        return False


def describe(block: Point, thread: Point) -> str:
    return _("block %s, thread %s") % tuple(_("(any)") if part == ANY else part for part in (block, thread))


def is_users(frame: gdb.Frame) -> bool:
    source = frame.find_sal().symtab
    if source is None or STUB in (frame.name() or ""):
        return False
    if "/libheddle" in (gdb.solib_name(frame.pc()) or ""):
        return False
    path = Path(source.fullname())
    return path.exists() and not path.is_relative_to("/usr") and not path.resolve().is_relative_to(HOME / "include")


def select_users_frame() -> None:
    """After a signal, the innermost frames are heddle's or the C library's."""
    stopped = gdb.selected_thread()
    for thread in [stopped, *sorted(gdb.selected_inferior().threads(), key=lambda each: each.num)]:
        thread.switch()
        frame: gdb.Frame | None = gdb.newest_frame()
        while frame is not None and not is_users(frame):
            frame = frame.older()
        if frame is not None:
            frame.select()
            if frame.level() or thread != stopped:
                gdb.execute("frame")
            return
    stopped.switch()


class Focus(gdb.Command):
    """Choose the thread of a kernel that gdb looks at.
    Usage: heddle [block X[,Y[,Z]]] [thread X[,Y[,Z]]]
           heddle all

    From then on, breakpoints in kernels stop only that thread, until `heddle all`.
    In a kernel, gdb goes to the thread at once, or runs until it reaches this line.
    With no arguments, say where gdb is."""

    def __init__(self) -> None:
        super().__init__("heddle", gdb.COMMAND_RUNNING)
        self.block = self.thread = ANY
        self.announced: tuple[Point, ...] | None = None
        self.was_interrupted = self.showed_line = False
        gdb.events.stop.connect(self.on_stop)

    def send(self, switch: bool = False) -> None:
        gdb.selected_inferior().write_memory(control_address(), REQUEST.pack(*self.block, *self.thread, switch))

    def on_stop(self, event: gdb.StopEvent) -> None:
        signal = getattr(event, "stop_signal", None)
        breakpoints = getattr(event, "breakpoints", [])
        self.was_interrupted = signal == "SIGINT"
        self.showed_line = any(point.visible for point in breakpoints)
        position = shown_position()
        if position is None and (signal or was_raised()):
            select_users_frame()
        if position and (signal or breakpoints or position != self.announced):
            print(f"[{describe(*position)}]")
        self.announced = position

    def report(self) -> None:
        position = shown_position() if is_running() else None
        print(f"[{describe(*position)}]" if position else _("gdb has not stopped in a kernel."))

    def switch(self) -> None:
        self.send(switch=True)
        if run_to("*heddle_debug_switching") and run_to(f"*{read_state()[2]}") and not self.showed_line:
            gdb.execute("frame")
        if is_running():
            self.send()

    def choose(self, argument: str) -> bool:
        part = rf"\s*(block|thread)\s*{POSITION}"
        if not re.fullmatch(f"(?:{part})+", argument):
            raise gdb.GdbError(_("Try `heddle block 3 thread 232`, `heddle thread 4,7` or `heddle all`."))
        asked = {name: tuple(int(n or 0) for n in numbers) for name, *numbers in re.findall(part, argument)}
        position = shown_position() if is_running() else None
        block, thread = position or (self.block, self.thread)
        self.block, self.thread = asked.get("block", block), asked.get("thread", thread)
        return position is not None or (is_running() and self.was_interrupted)

    def invoke(self, argument: str, from_tty: bool) -> None:
        self.dont_repeat()
        if not argument:
            self.report()
        elif argument == "all":
            self.block = self.thread = ANY
        elif self.choose(argument):
            self.switch()
            return
        if is_running():
            self.send()
        print(_("Breakpoints in kernels stop %s.") % describe(self.block, self.thread))

    def complete(self, text: str, word: str | None) -> list[str]:
        return [name for name in ("block", "thread", "all") if name.startswith(word or "")]


def catch_crashes() -> None:
    """The checks protect pages, and go on after the fault. A real crash on such a page is raised a second time."""
    if not is_running() or any(point.condition == IS_CRASH for point in gdb.breakpoints()):
        return
    gdb.execute("handle SIGSEGV nostop noprint pass", to_string=True)
    gdb.execute("catch signal SIGSEGV", to_string=True)
    gdb.breakpoints()[-1].condition = IS_CRASH


def avoid_stubs() -> None:
    """The host function that launches a kernel has the kernel's first and last lines too."""
    for point in gdb.breakpoints():
        places = getattr(point, "locations", [])  # since gdb 13
        stubs = [place for place in places if STUB in (place.function or "")]
        for stub in stubs if len(stubs) < len(places) else []:
            stub.enabled = False


def before_prompt(_event: None = None) -> None:
    catch_crashes()  # `delete` takes the catchpoint too
    avoid_stubs()


def on_library(event: gdb.NewObjFileEvent) -> None:
    if "/libheddle" in (event.new_objfile.filename or "") and is_running():
        FOCUS.send()
        before_prompt()


FOCUS = Focus()
gdb.events.new_objfile.connect(on_library)
gdb.events.before_prompt.connect(before_prompt)
gdb.execute("set print inferior-events off")
gdb.execute("set print thread-events off")
gdb.execute("set breakpoint pending on")
