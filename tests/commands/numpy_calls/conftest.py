from pathlib import Path

import heddle
import pytest


@pytest.fixture(scope="session")
def kernels():
    with heddle.compile(Path(__file__).with_name("kernels.cu")) as module:
        yield module
