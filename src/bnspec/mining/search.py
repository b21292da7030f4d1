"""Running the counting kernel: on which threads, into which buffers, and up to what limit."""

from collections import deque
from typing import NamedTuple

import numpy as np

from bnspec.kernels import PLAIN_WORK, Array
from bnspec.mining import counting
from bnspec.mining.projections import Projections
from bnspec.mining.runs import Run
from bnspec.model.errors import TooLargeError
from bnspec.model.progress import Task
from bnspec.workspace.threads import in_parallel, threads_for

# In itemsets. The first buffer is too small for huge pages, which a small job would wait to have cleared. The
# second is roomy: pages that are never written take no memory, and a full buffer means starting an item over.
_FIRST_BUFFER = 1 << 16
_BUFFER = 1 << 23
_BATCHES_A_THREAD = 32
ADVICE = "raise `min_support` or `min_count`, or set `max_size`"


class Bounds(NamedTuple):
    """The least count and the largest size of an itemset, and the most itemsets that may be found."""

    min_count: int
    max_size: int
    limit: int

    def require(self, found: int) -> None:
        if found > self.limit:
            raise TooLargeError("itemsets", None, self.limit, ADVICE)


def search(projections: Projections, ranks: Array, bounds: Bounds, task: Task) -> list[Run]:
    """Find the itemsets of two or more items whose rarest has one of these ranks. Raises `TooLargeError`."""
    return _Search(projections, bounds, task).run(ranks[::-1])


class _Search:
    """Threads take batches of items from a queue, and each fills buffers of its own."""

    def __init__(self, projections: Projections, bounds: Bounds, task: Task) -> None:
        self._projections, self._bounds, self._task = projections, bounds, task
        self._work, self._frequent = len(projections.rows), len(projections.bounds) - 1
        self._halt = np.zeros(1, np.int64)
        # Appending to a list is safe on any thread.
        self._runs: list[Run] = []
        self._totals: list[int] = []

    def run(self, ranks: Array) -> list[Run]:
        threads = threads_for(3 * self._work)
        count = min(len(ranks), _BATCHES_A_THREAD * threads, 1 + self._work // 10_000 * (threads > 1))
        # Each batch takes rare and common items alike, so that all cost about the same.
        batches = deque(ranks[start::count].copy() for start in range(count))
        in_parallel(lambda _: self._drain(batches), range(threads), threads, self._halt)
        return self._runs

    def _drain(self, batches: deque[Array]) -> None:
        min_count, max_size, limit = self._bounds
        # Small data can still hold a great many itemsets, so it is the buffer that decides when to compile.
        room = min(PLAIN_WORK if self._work <= PLAIN_WORK else _FIRST_BUFFER, limit)
        buffer, used = self._buffer(room), 0
        while not self._halt[0]:
            try:
                ranks = batches.popleft()
            except IndexError:
                return
            edges = np.full(len(ranks) + 1, used, np.int64)
            kernel = counting.search.sized(max(self._work, room))
            done = kernel(*self._projections, ranks, min_count, max_size, buffer, used, edges[1:], self._halt)
            self._runs.append(Run(buffer, ranks[:done], edges[: done + 1]))
            self._totals.append(int(edges[done]) - used)
            self._task.done += done
            used = int(edges[done])
            unfinished = room - used + 1 if done < len(ranks) and not self._halt[0] else 0
            self._bounds.require(sum(self._totals) + unfinished)
            if done < len(ranks):
                batches.appendleft(ranks[done:])
                room = min(max(4 * room, _BUFFER), limit)
                buffer, used = self._buffer(room), 0

    def _buffer(self, room: int) -> Array:
        """The kernel stops where one more run of siblings might not fit, so that much is added."""
        return np.empty((room + self._frequent, 4), np.int32)
