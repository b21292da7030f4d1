"""Running the counting kernels: on which threads, into which buffers, and up to what limit."""

from collections import deque
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from bnspec.data.kernels import PLAIN_WORK, Array, in_parallel, threads_for
from bnspec.data.store import Data
from bnspec.mining import counting
from bnspec.mining.tree import ItemsetTree
from bnspec.model.errors import TooLargeError
from bnspec.model.progress import Task, working

# In itemsets. The first buffer is too small for huge pages, which a small job would wait to have cleared. The
# second is roomy: pages that are never written take no memory, and a full buffer means starting an item over.
_FIRST_BUFFER = 1 << 16
_BUFFER = 1 << 23
_BATCHES_A_THREAD = 32


class _Index(NamedTuple):
    """Packed rows, and for each item the starts of the rows that hold it: `holders[bounds[i] : bounds[i + 1]]`."""

    rows: Array
    holders: Array
    bounds: Array


class _Run(NamedTuple):
    """Consecutive rows of a buffer, which hold the itemsets of these ranks: `edges[i] : edges[i + 1]` for each."""

    buffer: Array
    ranks: Array
    edges: Array


def frequent_itemsets(data: Data, min_count: int, max_size: int, limit: int) -> ItemsetTree:
    """Find every itemset of at most `max_size` items that is in at least `min_count` rows.

    Raises `TooLargeError` as soon as there are known to be more than `limit`.
    """
    counts = data.item_counts()
    frequent = np.flatnonzero(counts >= min_count)
    by_rank = frequent[np.argsort(-counts[frequent], kind="stable")]
    search = _Search(len(data.rows.values), len(by_rank), min(min_count, len(data) + 1), max_size, limit)
    runs = search.run(_index(data, by_rank)) if max_size > 1 and len(by_rank) > 1 else []
    return _assemble(data, by_rank, counts[by_rank], runs)


def _index(data: Data, by_rank: Array) -> _Index:
    offsets, values = data.rows
    work = len(values) + len(data)
    threads = threads_for(work)
    rank = np.full(len(data.items), len(by_rank), np.uint32)
    rank[by_rank] = np.arange(len(by_rank))
    rows, ends = np.empty(work, np.uint32), np.empty(len(data), np.int64)
    stretches = list(pairwise(len(data) * part // threads for part in range(threads + 1)))
    uses = np.zeros((threads, len(by_rank)), np.int64)
    pack, index_rows = counting.pack.sized(work), counting.index_rows.sized(work)
    made = in_parallel(
        lambda t: pack(offsets, values, rank, *stretches[t], rows, ends, uses[t]), range(threads), threads
    )

    bounds = np.concatenate([[0], uses.sum(axis=0).cumsum()])
    places = bounds[:-1] + uses.cumsum(axis=0) - uses
    holders = np.empty(bounds[-1], np.uint32)

    def index(thread: int) -> None:
        first = stretches[thread][0]
        index_rows(rows, offsets[first] + first, ends[first : first + made[thread]], places[thread], holders)

    in_parallel(index, range(threads), threads_for(bounds[-1]))
    return _Index(rows, holders, bounds)


class _Search:
    """Threads take batches of items from a queue, and each fills buffers of its own."""

    def __init__(self, work: int, frequent: int, min_count: int, max_size: int, limit: int) -> None:
        self._work, self._frequent, self._limit = work, frequent, limit
        self._thresholds = (min_count, min(max_size, counting.MAX_DEPTH))
        self._halt = np.zeros(1, np.int64)
        self._runs: list[_Run] = []
        # The sizes of the finished runs. A list, because appending to one is safe on any thread.
        self._totals = [frequent]
        self._check(0)

    def run(self, index: _Index) -> list[_Run]:
        threads = threads_for(3 * self._work)
        ranks = np.arange(self._frequent - 1, 0, -1)
        count = min(len(ranks), _BATCHES_A_THREAD * threads, 1 + self._work // 10_000 * (threads > 1))
        # Each batch takes rare and common items alike, so that all cost about the same.
        batches = deque(ranks[start::count].copy() for start in range(count))
        with working("mining itemsets", len(ranks)) as task:
            in_parallel(lambda _: self._drain(index, batches, task), range(threads), threads, self._halt)
        self._check(0)
        return self._runs

    def _drain(self, index: _Index, batches: deque[Array], task: Task) -> None:
        # Small data can still hold a great many itemsets, so it is the buffer that decides when to compile.
        room = min(PLAIN_WORK if self._work <= PLAIN_WORK else _FIRST_BUFFER, self._limit)
        buffer, used = self._buffer(room), 0
        while not self._halt[0]:
            try:
                ranks = batches.popleft()
            except IndexError:
                return
            edges = np.full(len(ranks) + 1, used, np.int64)
            kernel = counting.search.sized(max(self._work, room))
            done = kernel(*index, ranks, *self._thresholds, buffer, used, edges[1:], self._halt)
            self._runs.append(_Run(buffer, ranks[:done], edges[: done + 1]))
            self._totals.append(int(edges[done]) - used)
            task.done += done
            used = int(edges[done])
            self._check(room - used + 1 if done < len(ranks) and not self._halt[0] else 0)
            if done < len(ranks):
                batches.appendleft(ranks[done:])
                room = min(max(4 * room, _BUFFER), self._limit)
                buffer, used = self._buffer(room), 0

    def _buffer(self, room: int) -> Array:
        """The kernel stops where one more run of siblings might not fit, so that much is added."""
        return np.empty((room + self._frequent, 4), np.int32)

    def _check(self, unfinished: int) -> None:
        if sum(self._totals) + unfinished > self._limit:
            self._halt[0] = 1
            raise TooLargeError("itemsets", None, self._limit, "raise `min_support` or `min_count`, or set `max_size`")


def _assemble(data: Data, by_rank: Array, counts: Array, runs: list[_Run]) -> ItemsetTree:
    """Lay the runs out by rank, so that the result is the same however the threads shared the work."""
    sizes = np.zeros(len(by_rank), np.int64)
    for run in runs:
        sizes[run.ranks] = np.diff(run.edges)
    singles = len(by_rank) + 1
    destinations = singles + sizes.cumsum() - sizes
    total = singles + int(sizes.sum())
    parent, rank, count = (np.empty(total, np.int32) for _ in range(3))
    size = np.empty(total, np.uint8)
    parent[:singles], rank[:singles], size[:singles] = 0, np.arange(-1, singles - 1), 1
    count[0], count[1:singles], size[0] = len(data), counts, 0
    kernel = counting.assemble.sized(max(total, len(data.rows.values)))

    def copy(sharing: list[_Run]) -> None:
        ranks = np.concatenate([run.ranks for run in sharing])
        starts = np.concatenate([run.edges[:-1] for run in sharing])
        pieces = np.column_stack([ranks, starts, starts + sizes[ranks], destinations[ranks]])
        kernel(sharing[0].buffer, pieces, parent, rank, count, size)

    by_buffer: dict[int, list[_Run]] = {}
    for run in runs:
        by_buffer.setdefault(id(run.buffer), []).append(run)
    in_parallel(copy, by_buffer.values(), threads_for(total // 2))
    return ItemsetTree(data, by_rank, parent, rank, count, size)
