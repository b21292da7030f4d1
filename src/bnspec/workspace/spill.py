"""Values on disk, in the system's temporary folder.

The files have no names, so the system takes them back however the process ends, even if it is killed.
"""

import mmap
import pickle
import threading
import time
import weakref
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, partial
from typing import IO, Any, TypeVar

from bnspec.diagnostics import SpecError, resources

T = TypeVar("T")
_ALIGNMENT = 64
_WATCH_SECONDS = 0.004
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


class Spill:
    """One file, which lasts as long as anything can still ask for a value in it."""

    def __init__(self) -> None:
        import tempfile

        _return_freed_memory()
        with _on_disk():
            self._file = tempfile.TemporaryFile(prefix="bnspec-")  # noqa: SIM115
        weakref.finalize(self, _discard, self._file)

    def put(self, value: T) -> Callable[[], T]:
        """Return a function that gives the value back. Its arrays are mapped, and not copied."""
        buffers: list[pickle.PickleBuffer] = []
        chunks = [memoryview(pickle.dumps(value, 5, buffer_callback=buffers.append)), *(b.raw() for b in buffers)]
        start = end = _rounded(self._file.tell(), mmap.ALLOCATIONGRANULARITY)
        spans = []
        for chunk in chunks:
            spans.append((end - start, end - start + len(chunk)))
            end = _rounded(end + len(chunk), _ALIGNMENT)
        self.write((start + low, chunk) for (low, _), chunk in zip(spans, chunks, strict=True))
        return partial(self._get, start, spans)

    def write(self, chunks: Iterable[tuple[int, Any]]) -> None:
        for place, chunk in chunks:
            with _on_disk():
                self._file.seek(place)
                self._file.write(chunk)
                self._file.flush()

    def mapped(self, resident: int) -> mmap.mmap:
        """Map all that was written. Once `resident` bytes more are in the process, its pages are handed back."""
        import psutil

        mapping, process = mmap.mmap(self._file.fileno(), 0), psutil.Process()
        if hasattr(mapping, "madvise"):
            arguments = weakref.ref(mapping), lambda: process.memory_info().rss, resident
            threading.Thread(target=_trim, args=arguments, daemon=True).start()
        return mapping

    def _get(self, start: int, spans: list[tuple[int, int]]) -> Any:
        length = max(high for low, high in spans if high > low)
        view = memoryview(mmap.mmap(self._file.fileno(), length, offset=start, access=mmap.ACCESS_COPY))
        pickled, *buffers = (view[low:high] for low, high in spans)
        return pickle.loads(pickled, buffers=buffers)


def _trim(mapping: "weakref.ref[mmap.mmap]", in_use: Callable[[], int], resident: int) -> None:
    """A kernel cannot stop to do this itself. The pages stay in the system's cache, so taking them again is cheap."""
    most = in_use() + resident
    while (pages := mapping()) is not None:
        if in_use() > most:
            pages.madvise(mmap.MADV_DONTNEED)
            most = max(most, in_use() + resident // 4)
        del pages
        time.sleep(_WATCH_SECONDS)


@cache
def _return_freed_memory() -> None:
    """Left to itself, glibc keeps what each thread frees, which comes to hundreds of megabytes of spent partitions."""
    import ctypes
    import platform

    if platform.libc_ver()[0] == "glibc":
        for setting in (_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD):
            ctypes.CDLL(None).mallopt(setting, 1 << 21)


def _rounded(place: int, unit: int) -> int:
    return -(-place // unit) * unit


def _discard(file: IO[bytes]) -> None:
    # Closing tries once more to write what a full disk refused.
    with suppress(OSError):
        file.close()


@contextmanager
def _on_disk() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        import tempfile

        raise SpecError(resources.cannot_spill(tempfile.tempdir, error.strerror or str(error))) from None
