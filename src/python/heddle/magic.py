"""The %%heddle cell magic."""

from __future__ import annotations

import codecs
import html
import os
import selectors
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from .errors import Error
from .home import COMMAND, _

_FRAME = (
    '<details{open}><summary>{title}</summary><iframe sandbox="allow-scripts" srcdoc="{page}" '
    'style="width: 100%; height: 640px; border: 1px solid #8884; resize: vertical"></iframe></details>'
)
_HEAD = '<head><base href="about:srcdoc">'  # else the page's links would lead to the notebook
_FINDINGS = 66


class Failed(Error):
    """The cell's program failed, and has said why."""

    def _render_traceback_(self) -> list[str]:
        return [str(self)]


def _relay(process: subprocess.Popen[bytes]) -> None:
    """A notebook shows only what goes through sys.stdout and sys.stderr."""
    with selectors.DefaultSelector() as selector:
        for pipe, stream in ((process.stdout, sys.stdout), (process.stderr, sys.stderr)):
            assert pipe
            selector.register(pipe, selectors.EVENT_READ, (stream, codecs.getincrementaldecoder("utf-8")("replace")))
        while selector.get_map():
            try:
                key = min((key for key, _events in selector.select()), key=lambda key: key.data[0] is sys.stderr)
            except KeyboardInterrupt:
                process.terminate()  # heddle then says where the running kernel's threads stand
                continue
            stream, decoder = key.data
            chunk = os.read(key.fd, 1 << 16)
            stream.write(decoder.decode(chunk, final=not chunk))
            stream.flush()
            if not chunk:
                selector.unregister(key.fileobj)


def _run(words: list[str], text: str, wants_page: bool) -> None:
    from IPython.display import display

    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as source:
        page = Path(folder, "page.html")
        source.write(text.encode())
        source.flush()
        command = [COMMAND, "run", *(["--report", str(page)] if wants_page else []), "-", *words]
        with subprocess.Popen(
            command, stdin=source, stdout=subprocess.PIPE, stderr=subprocess.PIPE, start_new_session=True
        ) as process:
            _relay(process)
        if page.exists() and process.returncode not in (65, 125):
            title = html.escape(_("Threads, buffers and streams"))
            is_open = process.returncode == _FINDINGS or "--profile" in words
            text = page.read_text("utf-8").replace("<head>", _HEAD, 1)
            frame = _FRAME.format(open=" open" * is_open, title=title, page=html.escape(text))
            display({"text/html": frame, "text/plain": ""}, raw=True)
    if process.returncode:
        raise Failed(_("heddle: exit status %d") % process.returncode)


def load_ipython_extension(shell: Any) -> None:
    def heddle(line: str, cell: str) -> None:
        """%%heddle [--no-page] [--as NAME] [OPTIONS] [FLAGS] [-- ARGUMENTS]

        Builds the cell as CUDA or HIP and runs it, as `heddle run` would. With --as, it only compiles the cell, as
        heddle.compile would, and keeps its kernels in the variable NAME.
        """
        words = shlex.split(line)
        end = words.index("--") if "--" in words else len(words)
        own, arguments = words[:end], words[end:]
        text = "\n" + cell  # so that findings count lines as the cell does
        if "--as" not in own[:-1]:
            _run([word for word in own if word != "--no-page"] + arguments, text, "--no-page" not in own)
            return
        from .kernels import compile

        at = own.index("--as")
        try:
            shell.user_ns[own[at + 1]] = compile(text, *own[:at], *own[at + 2 :])
        except Error as error:
            raise Failed(str(error)) from None

    shell.register_magic_function(heddle, "cell")
