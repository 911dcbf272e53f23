"""The process in which a compiled file runs. Its other end, src/tools/serve/serve.c, declares the same messages."""

from __future__ import annotations

import fcntl
import json
import mmap
import os
import select
import signal
import socket
import struct
import subprocess
import sys
import warnings
import weakref
from collections.abc import Sequence

from .errors import CompileError, Entry, Error, read_inbox
from .home import COMMAND, _

REQUEST = "=IIQQ6I"
ARRAY_ARGUMENT = "QQQ"
_REPLY = struct.Struct("=8sII")
_SPINS = 64  # waking from a sleep takes longer than a small call
_COMPILE_ERROR, _CANNOT_RUN = 65, 125


def _log_file() -> int:
    file = os.memfd_create("heddle-log")
    fcntl.fcntl(file, fcntl.F_SETFL, os.O_APPEND)
    return file


def _take(file: int) -> bytes:
    contents = os.pread(file, os.fstat(file).st_size, 0)
    os.ftruncate(file, 0)
    return contents


def _end(process: subprocess.Popen[bytes], channel: socket.socket, files: list[int], owner: int) -> None:
    if os.getpid() == owner:  # and not its fork
        channel.shutdown(socket.SHUT_RDWR)
        process.wait()
        _staging, inbox, stdout, _closing_line = files
        sys.stdout.write(_take(stdout).decode(errors="replace"))
        finding, lesser = read_inbox(_take(inbox))  # such as a leak
        for each in filter(None, [finding, *lesser]):
            print(each, file=sys.stderr)
    channel.close()
    for file in files:
        os.close(file)


class Worker:
    def __init__(self, words: Sequence[str], text: str | None, folder: str) -> None:
        """`words` are for `heddle run`, where `-` stands for the text."""
        self.owner = os.getpid()
        self._channel, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        poller = select.poll()
        poller.register(self._channel, select.POLLIN)
        self._poll = poller.poll
        self._staging_file = os.memfd_create("heddle-arrays")
        self._inbox, self._stdout, self._stderr = _log_file(), _log_file(), _log_file()
        given = [theirs.fileno(), self._staging_file, self._inbox]
        with theirs, open(os.memfd_create("heddle-source"), "w+b", buffering=0) as source:
            source.write((text or "").encode())
            self._process = subprocess.Popen(
                [COMMAND, "run", *words, "-Wl,--wrap=main", "--", *map(str, given)],
                stdin=source,
                stdout=self._stdout,
                stderr=self._stderr,
                pass_fds=given,
                cwd=folder,
                start_new_session=True,  # Ctrl-C is only for a call that is running
            )
        files = [self._staging_file, self._inbox, self._stdout, self._stderr]
        self._end = weakref.finalize(self, _end, self._process, self._channel, files, self.owner)
        self.is_usable = True
        self.report(self.await_reply(None)[1])
        self.exports: list[Entry] = json.loads(_take(self._staging_file))
        self.staging = self._map_staging(mmap.PAGESIZE)

    def close(self) -> None:
        self.is_usable = False
        self._end()

    def _map_staging(self, size: int) -> mmap.mmap:
        os.posix_fallocate(self._staging_file, 0, size)
        return mmap.mmap(self._staging_file, size, mmap.MAP_SHARED | getattr(mmap, "MAP_POPULATE", 0))

    def make_room(self, size: int) -> None:
        self.staging = self._map_staging(size + size // 8)

    def call(self, request: bytes, seconds: float | None) -> tuple[bytes | None, bool]:
        """The result's bytes, or None if the call failed; and whether there is anything to report."""
        try:
            self._channel.send(request)
        except BrokenPipeError:
            return self._ended()
        return self.await_reply(seconds)

    def await_reply(self, seconds: float | None) -> tuple[bytes | None, bool]:
        if seconds != self._channel.gettimeout():
            self._channel.settimeout(seconds)
        try:
            for _spin in range(_SPINS):
                if self._poll(0):
                    break
                os.sched_yield()
            reply = self._channel.recv(_REPLY.size)
        except ConnectionResetError:
            reply = b""
        except TimeoutError:
            self._interrupt()
            os.write(self._stderr, (_("the call did not end in %g seconds") % (seconds or 0)).encode())
            return None, True
        except BaseException:
            self._interrupt()
            self._forward_output(is_failure=False)
            raise
        if not reply:
            return self._ended()
        result, status, has_news = _REPLY.unpack(reply)
        self.is_usable = not status  # the error may be sticky
        return None if status else result, has_news

    def _ended(self) -> tuple[None, bool]:
        self.is_usable = False
        if (status := self._process.wait()) not in (_COMPILE_ERROR, _CANNOT_RUN):
            os.write(self._stderr, (_("the code ended its process, with status %d") % status).encode())
        return None, True

    def _interrupt(self) -> None:
        """heddle then says where the running kernel's threads stand."""
        self.is_usable = False
        self._process.send_signal(signal.SIGINT)
        self._process.wait()

    def _forward_output(self, is_failure: bool) -> str:
        """Through sys.stdout, which a notebook shows. After a failure, standard error is its explanation."""
        sys.stdout.write(_take(self._stdout).decode(errors="replace"))
        errors = _take(self._stderr).decode(errors="replace")
        if not is_failure:
            sys.stderr.write(errors)
        return errors.strip()

    def report(self, has_news: bool) -> None:
        """Shows what was printed, and raises what went wrong."""
        __tracebackhide__ = True
        if not has_news:
            return
        finding, lesser = read_inbox(_take(self._inbox))
        errors = self._forward_output(is_failure=not self.is_usable)
        if finding:
            raise finding
        for warning in lesser:
            warnings.warn(warning, stacklevel=3)
        if not self.is_usable:
            raise (CompileError if self._process.returncode == _COMPILE_ERROR else Error)(errors)
