"""numba's cache of compiled kernels, made safe to lose: an entry that cannot be trusted is compiled and saved again."""

import pickle
import re
import zlib
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numba
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.serialize import dumps


class KernelCache(FunctionCache):  # type: ignore[misc]
    """The cache of one kernel, for all its signatures. Raises `RuntimeError` if no folder can be written."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        stamp = self._impl.locator.get_source_stamp()
        self._cache_file = _CheckedFiles(self.cache_path, self._impl.filename_base, stamp)

    def load_overload(self, signature: Any, context: Any) -> Any:
        """Return the compiled code, or None if it has to be compiled."""
        # Unpickling a damaged file can raise anything.
        with suppress(Exception):
            return super().load_overload(signature, context)
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        """Save the compiled code if the disk takes it. This run has no need of the copy."""
        with suppress(OSError):
            super().save_overload(signature, compiled)


class _CheckedFiles(IndexDataCacheFile):  # type: ignore[misc]
    """An index and its data files, each of which has a checksum and says what it was compiled for.

    Damaged machine code crashes the process, so it must not reach LLVM. And numba writes the index before the data, so
    after a failed save, or two at once, the index can name a sound file that holds other code.
    """

    def __init__(self, folder: str, stem: str, source_stamp: Any) -> None:
        super().__init__(folder, stem, source_stamp)
        self._origin = numba.__version__, source_stamp
        self._data_names = re.compile(rf"{re.escape(stem)}\.\d+\.nbc")

    def save(self, key: Any, code: Any) -> None:
        content = dumps((self._origin, key, code))
        super().save(key, (zlib.crc32(content), content))

    def load(self, key: Any) -> Any:
        entry = super().load(key)
        if entry is None:
            return None
        checksum, content = entry
        if zlib.crc32(content) != checksum:
            return None
        origin, saved_key, code = pickle.loads(content)
        return code if (origin, saved_key) == (self._origin, key) else None

    def _load_index(self) -> dict[Any, str]:
        """Read the index. A damaged one counts as empty, so that the next save replaces it."""
        with suppress(Exception):
            index = super()._load_index()
            return {key: name for key, name in index.items() if self._data_names.fullmatch(name)}
        return {}
