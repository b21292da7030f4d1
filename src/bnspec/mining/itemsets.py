"""Frequent itemsets of data of any size.

Projections are independent, so the ranks are cut into ranges whose projections fit in one task, and each range
takes what it needs from every partition (as in PFP: Li, Wang, Zhang, Zhang and Chang 2008). A single projection
that does not fit is mined in the same way, as the data set of the rows that hold its item.
"""

from bisect import bisect_right
from collections.abc import Iterable
from functools import reduce
from operator import add
from typing import NamedTuple

import numpy as np

from bnspec.data.store import Data
from bnspec.kernels import Array
from bnspec.mining import packing, projections
from bnspec.mining.counting import MAX_DEPTH
from bnspec.mining.projections import Packed
from bnspec.mining.runs import Run, assembled, trimmed
from bnspec.mining.search import ADVICE, Bounds, search
from bnspec.mining.tree import ItemsetTree
from bnspec.model.errors import TooLargeError
from bnspec.model.progress import Task, working
from bnspec.workspace import Partitions, Workspace
from bnspec.workspace.threads import cores

# In the search's buffers, in the tree, and in what rules and reports add to it.
_BYTES_AN_ITEMSET = 40
# Each range reads all the rows that it is cut from. Past this many, it is quicker to cut in two stages.
_MOST_RANGES = 24


def frequent_itemsets(data: Data, min_count: int, max_size: int, limit: int) -> ItemsetTree:
    """Find every itemset of at most `max_size` items that is in at least `min_count` rows.

    Raises `TooLargeError` as soon as there are known to be more than `limit`, and `SpecError` past the memory.
    """
    counts = data.item_counts()
    frequent = np.flatnonzero(counts >= min_count)
    by_rank = frequent[np.argsort(-counts[frequent], kind="stable")]
    most = data.workspace.budget.most(limit, _BYTES_AN_ITEMSET)
    bounds = Bounds(min(min_count, len(data) + 1), min(max_size, MAX_DEPTH), most)
    try:
        bounds.require(len(by_rank))
        is_deeper = max_size > 1 and len(by_rank) > 1
        runs = _longer_itemsets(data, by_rank, bounds._replace(limit=most - len(by_rank))) if is_deeper else []
    except TooLargeError:
        if most < limit:
            raise data.workspace.budget.refusal(f"more than {most:,} itemsets", ADVICE) from None
        raise TooLargeError("itemsets", None, limit, ADVICE) from None
    columns = assembled(len(data), np.arange(len(by_rank)), counts[by_rank], runs, data.extent.entries)
    return ItemsetTree(data, by_rank, *columns)


def _longer_itemsets(data: Data, by_rank: Array, bounds: Bounds) -> list[Run]:
    rank = np.full(len(data.items), len(by_rank), np.uint32)
    rank[by_rank] = np.arange(len(by_rank))
    ranks, workspace = np.arange(1, len(by_rank)), data.workspace
    with working("mining itemsets", len(ranks)) as task:
        # The store makes one partition only of what leaves room for this.
        if len(data.parts) == 1 and not workspace.workers:
            (whole,) = data.parts
            return search(projections.of_part(whole, rank, len(by_rank)), ranks, bounds, task)
        pieces = data.parts.map(projections.packed, rank, len(by_rank)).kept()
        return _Splitter(workspace, bounds, task).explore(pieces, ranks, np.ones(len(by_rank), bool), bounds.max_size)


class _Load(NamedTuple):
    """As `packing.measure` gives them, and the number of rows."""

    support: Array
    holders: Array
    entries: Array
    rows: int

    def most_entries(self, ranks: Array) -> int:
        """Bound the size of the rows that these projections need."""
        return int(min(self.entries[ranks].sum(), self.holders[: ranks[-1] + 1].sum() + self.rows))

    def cost(self, ranks: Array) -> int:
        """Bound the bytes of a search: the rows, their ends and their index, and each thread's own projection."""
        holders = self.holders[ranks]
        projected = np.sort(4 * self.entries[ranks] + (12 + ranks // 8) * holders)[-cores() :]
        shared = self.most_entries(ranks) + holders.sum() + min(holders.sum(), self.rows)
        return int(4 * shared + projected.sum())


class _Splitter:
    def __init__(self, workspace: Workspace, bounds: Bounds, task: Task) -> None:
        self._workspace, self._bounds, self._task = workspace, bounds, task
        self._found = 0
        self._tasks = max(2 * workspace.workers, 1)

    def explore(self, pieces: Partitions[Packed], ranks: Array, keep: Array, max_size: int) -> list[Run]:
        """Return the runs of these ranks, among the items to `keep`."""
        load, room = _total(pieces.map(_load)), self._workspace.room
        if len(ranks) == 1 and load.cost(ranks) > room:
            return [self._conditional(pieces, int(ranks[0]), load, keep, max_size)]
        ranges, self._tasks = _ranges(load, ranks, room, self._tasks), 1
        bounds = self._bounds._replace(max_size=max_size)

        def cut(some: Array) -> Partitions[Packed]:
            return pieces.map(projections.cut, int(some[0]), int(some[-1]) + 1, keep)

        # On a cluster these all start now. In this process each runs when its result is asked for.
        searches = [
            (some, cut(some).batched([len(pieces)]).map(_search, len(pieces), load.most_entries(some), some, bounds))
            for some in ranges
            if load.cost(some) <= room
        ]
        runs: list[Run] = []
        for some, (found,) in searches:
            runs += found
            self._count(sum(run.found for run in found))
            self._task.done += len(some) * (max_size == self._bounds.max_size)
        for some in (some for some in ranges if load.cost(some) > room):
            runs += self.explore(cut(some).kept(), some, keep, max_size)
        return runs

    def _conditional(self, pieces: Partitions[Packed], rank: int, load: _Load, keep: Array, max_size: int) -> Run:
        """Each of these rows ends in the item, so an item's support among them is that of a pair."""
        keep = keep & (load.support >= self._bounds.min_count) & (np.arange(len(keep)) < rank)
        seconds = np.flatnonzero(keep)
        self._count(len(seconds))
        runs = []
        if max_size > 2 and len(seconds) > 1:
            shorter = pieces.map(projections.cut, int(seconds[1]), int(seconds[-1]) + 1, keep).kept()
            runs = self.explore(shorter, seconds[1:], keep, max_size - 1)
        return assembled(0, seconds, load.support[seconds], runs, 0).as_run(rank)

    def _count(self, found: int) -> None:
        self._found += found
        self._bounds.require(self._found)


def _ranges(load: _Load, ranks: Array, room: int, least: int) -> list[Array]:
    """Cut the ranks into few ranges that fit, and at `least` so many that the workers all have one."""
    if load.cost(ranks) <= room and least == 1:
        return [ranks]
    room, most = min(room, load.cost(ranks) // least + 1), max(_MOST_RANGES, least)
    starts = [0]
    while starts[-1] < len(ranks):
        start = starts[-1]
        fitting = bisect_right(range(start + 2, len(ranks) + 1), room, key=lambda end: load.cost(ranks[start:end]))
        starts.append(start + 1 + fitting)
    return np.split(ranks, starts[: -1 : -(-(len(starts) - 1) // most)][1:])


def _load(piece: Packed) -> _Load:
    support, holders, entries = np.zeros((3, len(piece.uses)), np.int64)
    packing.measure.sized(len(piece.rows))(piece.rows, piece.ends, support, holders, entries)
    return _Load(support, holders, entries, len(piece.ends))


def _total(loads: Iterable[_Load]) -> _Load:
    return reduce(lambda one, other: _Load(*map(add, one, other)), loads)


def _search(pieces: Iterable[Packed], count: int, most: int, ranks: Array, bounds: Bounds) -> list[Run]:
    return trimmed(search(projections.of_pieces(pieces, count, most, int(ranks[0])), ranks, bounds, Task("")))
