"""Python runs this at its start under `heddle exec`. It sets heddle's hooks, then runs the module that it hides.

A build may start any Python, back to 2.7, so this file keeps to what all of them have.
"""

import os
import sys

# In `heddle shell` a program supervises itself, which Python cannot do once it has threads. So it starts again.
if "HEDDLE_SHELL" in os.environ and "HEDDLE_JOURNAL" not in os.environ and getattr(sys, "orig_argv", None):
    _heddle = os.path.join(os.environ["HEDDLE_SHELL"], "bin", "heddle")
    if os.path.realpath(sys.executable) == os.path.realpath("/proc/self/exe"):  # it is not embedded
        os.execv(_heddle, [_heddle, "exec", "--", sys.executable] + sys.orig_argv[1:])

if sys.hexversion >= 0x03080000:
    import heddle_clients.hooks

    heddle_clients.hooks.install()
elif os.access(__file__ + "c", os.W_OK):  # Python 2 has just left it in heddle's folder
    try:  # noqa: SIM105
        os.remove(__file__ + "c")
    except OSError:
        pass  # another process was first

_self = sys.modules.pop(__name__)  # Python 2 empties a module that nothing holds
_own = [(at, path) for at, path in enumerate(sys.path) if os.path.isdir(os.path.join(path, "heddle_clients"))]
for _at, _ in reversed(_own):
    del sys.path[_at]
try:
    __import__(__name__)  # if there is none, Python passes over the error as it would without this file
finally:
    for _at, _path in _own:
        sys.path.insert(_at, _path)
