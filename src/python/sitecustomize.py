"""Python runs this at its start under `heddle exec`. It sets heddle's hooks, then runs the module that it hides."""

import importlib.machinery
import importlib.util
import os
import sys

import heddle_clients.hooks

heddle_clients.hooks.install()

_others = [folder for folder in sys.path if not os.path.isdir(os.path.join(folder, "heddle_clients"))]
_hidden = importlib.machinery.PathFinder.find_spec(__name__, _others)
if _hidden and _hidden.loader:
    sys.modules[__name__] = importlib.util.module_from_spec(_hidden)
    _hidden.loader.exec_module(sys.modules[__name__])
