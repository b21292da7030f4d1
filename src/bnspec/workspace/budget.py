"""How much memory the work may take."""

import re
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from bnspec.diagnostics import SpecError, resources

# What Python, numpy, numba and polars take before they are given any data.
LIBRARIES = 250_000_000
# However small the limit, the work has this much.
LEAST = 32_000_000
DEFAULT_SHARE = 0.6
# Nothing this small is refused, or is worth asking the system about.
_TRIFLE = 24_000_000
_SIZE = re.compile(r"([0-9]{1,12}(?:[.,][0-9]{1,2})?) ?([kmgt])(i?)b?", re.IGNORECASE)
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def bytes_of(size: int | str) -> int:
    """
    >>> bytes_of("1.5GB"), bytes_of("512 MiB"), bytes_of("2g"), bytes_of(4096)
    (1500000000, 536870912, 2000000000, 4096)
    """
    if isinstance(size, str) and (found := _SIZE.fullmatch(size.strip())):
        unit = (1024 if found[3] else 1000) ** ("kmgt".index(found[2].lower()) + 1)
        size = round(float(found[1].replace(",", ".")) * unit)
    if type(size) is not int or size <= 0:
        raise ValueError(f"{size!r} is no amount of memory; write it with a unit, as in 500MB or 1.5GB")
    return size


class Budget:
    """Without a `limit`, a share of the memory that is available when it is first needed."""

    def __init__(self, limit: int | None) -> None:
        self.limit = limit

    @cached_property
    def usable(self) -> int:
        """The bytes for data and results."""
        return max((self.limit or int(DEFAULT_SHARE * _available())) - LIBRARIES, LEAST)

    def allows(self, size: float, share: float) -> bool:
        return (self.limit is None and size <= share * LEAST) or size <= share * self.usable

    def most(self, wanted: int, each: int) -> int:
        """Return how many of some results, of `each` bytes, can be held."""
        return wanted if wanted * each <= _TRIFLE else min(wanted, max(self.usable * 3 // 4, _TRIFLE) // each)

    def require(self, size: int, what: str, advice: str) -> None:
        """Refuse what has to be in memory all at once, and cannot be."""
        if self.most(size, 1) < size:
            raise self.refusal(what, advice)

    def refusal(self, what: str, advice: str) -> SpecError:
        return SpecError(resources.past_memory(what, self.limit or self.usable + LIBRARIES, advice))


def _available() -> int:
    import psutil

    amounts = [psutil.virtual_memory().available]
    # psutil sees the host's memory from inside a container, as in most CI.
    for path in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):
            amounts.append(int(Path(path).read_bytes()))
    return min(amounts)
