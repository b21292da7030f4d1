"""Kernels: plain functions that run as they are on classroom-sized data, and through numba on the rest.

Loading numba takes 0.4 s, which is longer than all of a small job. A kernel uses only numpy arrays
and numbers, and calls only `helper` functions. numba's cache watches the kernel's own file alone,
so a helper belongs in the file of the kernels that call it.
"""

import os
from collections.abc import Callable, Iterable
from functools import cache
from threading import Lock
from typing import TYPE_CHECKING, Any, Generic, ParamSpec, TypeVar

from numpy.typing import NDArray

from bnspec.model.progress import working

if TYPE_CHECKING:
    from concurrent.futures import ThreadPoolExecutor

Array = NDArray[Any]
# A whole number inside a kernel: a Python int or a numpy scalar when plain, and a machine integer when compiled.
Int = Any
P = ParamSpec("P")
R = TypeVar("R")
T = TypeVar("T")

# Up to this many array entries, plain Python finishes before numba has loaded.
PLAIN_WORK = 5_000
# Below this many entries, starting threads costs more than they save.
PARALLEL_WORK = 60_000

_WAKE_SECONDS = 0.1

_new_helpers: list[Callable[..., Any]] = []
_compiling = Lock()


class Kernel(Generic[P, R]):
    def __init__(self, function: Callable[P, R]) -> None:
        self._function = function
        self._compiled: Any = None

    def sized(self, work: float) -> Callable[P, R]:
        """Return the form of the kernel that suits a job which visits about this many entries."""
        return self._function if work <= PLAIN_WORK else self._run_compiled

    def _run_compiled(self, *args: P.args, **kwargs: P.kwargs) -> R:
        if self._compiled is None:
            with _compiling, working("compiling kernels, which later runs will reuse"):
                from bnspec.data.jit import compile_kernel

                self._compiled = self._compiled or compile_kernel(self._function, _new_helpers, args)
        result: R = self._compiled(*args, **kwargs)
        return result


def helper(function: Callable[P, R]) -> Callable[P, R]:
    """Mark a function that kernels may call. It is inlined into them, and must not allocate."""
    _new_helpers.append(function)
    return function


def popcount(word: Any) -> int:
    """Count the set bits of a 64-bit word. In a compiled kernel this is one instruction."""
    return (int(word) & 0xFFFF_FFFF_FFFF_FFFF).bit_count()


def threads_for(work: float) -> int:
    return max(1, min(_cores(), int(1 + work // PARALLEL_WORK)))


def in_parallel(function: Callable[[T], R], tasks: Iterable[T], threads: int, halt: Array | None = None) -> list[R]:
    """Map on threads, in order. On an error or Ctrl-C, `halt[0]` is set so that running kernels return early."""
    if threads == 1:
        return [function(task) for task in tasks]
    from concurrent.futures import FIRST_EXCEPTION, wait

    futures = [_pool(os.getpid()).submit(function, task) for task in tasks]
    try:
        # polars replaces the handler of Ctrl-C with one that restarts an endless wait, so this one wakes often.
        while (finished := wait(futures, _WAKE_SECONDS, FIRST_EXCEPTION)).not_done:
            for future in finished.done:
                future.result()
        return [future.result() for future in futures]
    except BaseException:
        if halt is not None:
            halt[0] = 1
        for future in futures:
            future.cancel()
        raise


@cache
def _pool(_process: int) -> "ThreadPoolExecutor":
    """Starting threads would take longer than a small job. A forked process has none, and so gets a new pool."""
    from concurrent.futures import ThreadPoolExecutor

    return ThreadPoolExecutor(_cores())


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
