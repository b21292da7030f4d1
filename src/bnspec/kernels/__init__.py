"""Kernels: plain functions that run as they are on classroom-sized data, and through numba on the rest.

Loading numba takes 0.4 s, which is longer than all of a small job. A kernel uses only numpy arrays
and numbers, and calls only `helper` functions.
"""

from collections.abc import Callable
from threading import Lock
from typing import Any, Generic, ParamSpec, TypeVar

from numpy.typing import NDArray

from bnspec.model.progress import working

Array = NDArray[Any]
# A whole number inside a kernel: a Python int or a numpy scalar when plain, and a machine integer when compiled.
Int = Any
P = ParamSpec("P")
R = TypeVar("R")

# Up to this many array entries, plain Python finishes before numba has loaded.
PLAIN_WORK = 5_000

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
                from bnspec.kernels.jit import compile_kernel

                self._compiled = self._compiled or compile_kernel(self._function, _new_helpers, args)
        result: R = self._compiled(*args, **kwargs)
        return result


def helper(function: Callable[P, R]) -> Callable[P, R]:
    """Mark a function that kernels may call. It is inlined into them, and must not allocate."""
    _new_helpers.append(function)
    function.__dict__["is_helper"] = True
    return function


def popcount(word: Any) -> int:
    """Count the set bits of a 64-bit word. In a compiled kernel this is one instruction."""
    return (int(word) & 0xFFFF_FFFF_FFFF_FFFF).bit_count()
