"""Compiled kernels and parser tables are only caches: whatever becomes of them, a run gives the same answer."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

# Two signatures of one kernel: the second is compiled when it is called. Then says how many were not in the cache.
KERNEL_JOB = """
import numpy as np
from bnspec.kernels import Kernel

@Kernel
def total(values):
    return values.sum() + 1234567

def run():
    compiled = total.sized(np.inf)
    sums = [compiled(np.arange(5)), compiled(np.full(2, 0.25))]
    print([*sums, total._compiled.stats.cache_misses.total()])
"""
SUMS = [1234577, 1234567.5]
# As on a full disk, no file can grow past this size, which an index is within and machine code is not.
SMALL_FILES = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (3000, 3000))"
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs file modes and resource limits")


def python(program, **environment):
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, env=os.environ | environment)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


DAMAGE = {
    "empty": lambda content: b"",
    "truncated": lambda content: content[: len(content) // 2],
    "garbage": lambda content: bytes(range(255, 0, -1)),
}


def damage(paths, change):
    assert paths
    for path in paths:
        path.write_bytes(change(path.read_bytes()))


def kernel_files(pattern):
    return sorted(Path("kernels").rglob(pattern))


@pytest.fixture
def run_kernel(write):
    """Run the job in a new process, check its answers, and return how many signatures it had to compile."""
    write(KERNEL_JOB, "job.py")

    def run_kernel(before="", sums=SUMS):
        folders = {"NUMBA_CACHE_DIR": "kernels", "XDG_CACHE_HOME": str(Path("user").resolve()), "HOME": "user"}
        *found, compiled = json.loads(
            python(f"{before}\nimport job; job.run()", PYTHONDONTWRITEBYTECODE="1", **folders)
        )
        assert found == sums
        return compiled

    return run_kernel


@pytest.mark.parametrize("pattern", ["*.nbi", "*.nbc"])
def test_damaged_kernels_are_compiled_once_more(pattern, run_kernel):
    assert run_kernel() == 2
    for change in DAMAGE.values():
        damage(kernel_files(pattern), change)
        assert run_kernel() == 2
    assert run_kernel() == 0


def test_damaged_machine_code_is_never_run_and_costs_only_its_own_entry(run_kernel):
    run_kernel()
    # The file still unpickles, and its code would add another number.
    damage(kernel_files("*.1.nbc"), lambda content: content.replace((1234567).to_bytes(3, "little"), b"abc"))
    assert [run_kernel(), run_kernel()] == [1, 0]


def test_an_entry_serves_only_its_own_signature(run_kernel):
    run_kernel()
    shutil.copy(*kernel_files("*.nbc"))
    assert [run_kernel(), run_kernel()] == [1, 0]


def test_an_entry_serves_only_its_own_version_of_numba(run_kernel):
    run_kernel("import numba; numba.__version__ += '.1'")
    old = {path: path.read_bytes() for path in kernel_files("*.nbc")}
    assert run_kernel() == 2
    for path, content in old.items():
        path.write_bytes(content)
    assert [run_kernel(), run_kernel()] == [2, 0]


@posix_only
def test_a_full_disk_stops_no_run_and_revives_no_old_code(run_kernel, write):
    run_kernel()
    write(KERNEL_JOB.replace("1234567", "10"), "job.py")
    assert run_kernel(SMALL_FILES, sums=[20, 10.5]) == 2
    assert [run_kernel(sums=[20, 10.5]), run_kernel(sums=[20, 10.5])] == [2, 0]


@posix_only
def test_kernels_are_kept_in_the_next_folder_that_works_or_in_none(run_kernel, write):
    write("", "kernels")
    assert [run_kernel(), run_kernel()] == [2, 0]
    shutil.rmtree("__pycache__")
    write("", "__pycache__")
    write("", "user")
    assert run_kernel() == 2


@pytest.mark.parametrize("pattern", ["*.nbi", "*.nbc"])
def test_kernel_files_that_can_be_neither_read_nor_replaced(pattern, run_kernel):
    run_kernel()
    # Unlike a file's mode, a folder in its place also stops root.
    for path in kernel_files(pattern):
        path.unlink()
        path.mkdir()
    assert run_kernel() == 2


def test_counting_goes_on_with_a_damaged_cache(write):
    write("tea,milk\ntea\n" * 5000, "till.csv")
    program = "import bnspec; print(bnspec.Data.baskets('till.csv').item_counts().tolist())"
    assert python(program, NUMBA_CACHE_DIR="kernels") == "[5000, 10000]\n"
    damage(kernel_files("*.nb?"), DAMAGE["truncated"])
    assert python(program, NUMBA_CACHE_DIR="kernels") == "[5000, 10000]\n"


@pytest.fixture
def ask(write):
    """Ask a question in a new process, whose bytecode folder is `bytecode`, and return the saved tables."""
    write("var Rain\ncpt Rain = 0.25\n")

    def ask(before=""):
        program = f"""{before}
import sys
from bnspec.cli.main import main
sys.pycache_prefix, sys.dont_write_bytecode = 'bytecode', True
main(['ask', 'model.bn', 'P(not Rain)'])"""
        assert "3/4" in python(program)
        return [path for path in Path("bytecode").rglob("*.tables") if path.is_file()]

    return ask


@pytest.mark.parametrize(
    "change",
    # The last still unpickles, to a lexer that has lost a keyword.
    [*DAMAGE.values(), lambda content: content.replace(b"cpt", b"cpu")],
    ids=[*DAMAGE, "altered"],
)
def test_damaged_parser_tables_are_built_once_more(change, ask):
    (tables,) = ask()
    damage([tables], change)
    damaged = tables.read_bytes()
    ask()
    assert tables.read_bytes() != damaged
    os.utime(tables, (0, 0))
    ask()
    assert tables.stat().st_mtime == 0


@posix_only
def test_parser_tables_that_cannot_be_saved(ask, write):
    blocker = write("", "bytecode")
    assert not ask()
    blocker.unlink()
    (tables,) = ask(SMALL_FILES)
    assert tables.stat().st_size == 3000
    ask()
    assert tables.stat().st_size > 3000
