import math
import textwrap

import pytest

import bnspec
from bnspec import kernels
from bnspec.cli.main import main
from bnspec.workspace import threads


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("BN_TRACEBACK", "1")


@pytest.fixture
def write(tmp_path):
    def write(content, name="model.bn"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else textwrap.dedent(content).encode())
        return path

    return write


@pytest.fixture
def load(write):
    return lambda text: bnspec.load(write(text))


@pytest.fixture
def bn(capsys):
    """Run the command line, and return its status, output and error output."""

    def bn(*arguments):
        status = main([str(argument) for argument in arguments])
        return status, *capsys.readouterr()

    return bn


@pytest.fixture
def passes(write, bn):
    def passes(text):
        assert "assert" in text
        assert bn("check", write(text)) == (0, "", "")

    return passes


@pytest.fixture(params=["plain", "compiled"])
def either_kernel(request, monkeypatch):
    """Run a test once on the kernels as plain Python, and once compiled and on several threads."""
    monkeypatch.setattr(kernels, "PLAIN_WORK", math.inf if request.param == "plain" else -1)
    monkeypatch.setattr(threads, "PARALLEL_WORK", math.inf if request.param == "plain" else 10)
