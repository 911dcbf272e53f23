"""pytest's entry point: `pytest --heddle` is `heddle exec pytest`."""

from __future__ import annotations

import os
import sys

import pytest

from .home import COMMAND

pytest_plugins = ["heddle.pytest_findings"]


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--heddle", action="store_true", help="run under `heddle exec`, so that a finding fails its test")


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> object:
    """Before anything is captured or imported."""
    if early_config.known_args_namespace.heddle and "HEDDLE_JOURNAL" not in os.environ:
        os.execv(COMMAND, [COMMAND, "exec", sys.executable, "-m", "pytest", *early_config.invocation_params.args])
    yield
