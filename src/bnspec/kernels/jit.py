"""Compiling a kernel. Only this module and its cache import numba."""

import zlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
from numba.extending import intrinsic, overload, register_jitable

from bnspec.kernels import popcount
from bnspec.kernels.cache import KernelCache


def _count_bits(_context: Any, word: Any) -> Any:
    return numba.int64(numba.int64), lambda _context, builder, _signature, arguments: builder.ctpop(arguments[0])


_ctpop = intrinsic(_count_bits)
overload(popcount, inline="always")(lambda word: lambda word: _ctpop(word))


def compile_kernel(function: Callable[..., Any], helpers: list[Callable[..., Any]], arguments: Sequence[Any]) -> Any:
    """Compile `function` for arguments like these, or load it from the cache. Empties `helpers`."""
    while helpers:
        # Without numba's runtime a helper does no reference counting, which would dwarf its own work.
        register_jitable(_nrt=False, forceinline=True, error_model="numpy")(helpers.pop())
    # numba's cache watches only the kernel's own file, but names its entries after the kernel.
    sources = b"".join(Path(path).read_bytes() for path in sorted(_helper_files(function)))
    function.__qualname__ = f"{function.__name__}_{zlib.crc32(sources):08x}"
    compiled = numba.njit(nogil=True, error_model="numpy")(function)
    # Where neither the package's folder nor the user's cache can be written, each run compiles afresh.
    with suppress(RuntimeError):
        # This is all that `enable_caching` does, and numba has no public way to name another class.
        compiled._cache = KernelCache(function)
    compiled.compile(tuple(numba.typeof(argument) for argument in arguments))
    return compiled


def _helper_files(function: Any) -> set[str]:
    imported = (value for value in function.__globals__.values() if hasattr(value, "is_helper"))
    others = [helper for helper in imported if helper.__module__ != function.__module__]
    return {path for helper in others for path in (helper.__code__.co_filename, *_helper_files(helper))}
