"""Itemsets as the search leaves them, and their assembly into the columns of one tree."""

from typing import NamedTuple

import numpy as np

from bnspec.kernels import Array, Kernel
from bnspec.mining.counting import COUNT, ITEM, PARENT, SIZE
from bnspec.workspace.threads import in_parallel, threads_for


class Run(NamedTuple):
    """Consecutive rows of a buffer, which hold the itemsets of these ranks: `edges[i] : edges[i + 1]` for each."""

    buffer: Array
    ranks: Array
    edges: Array

    @property
    def found(self) -> int:
        return int(self.edges[-1] - self.edges[0])


class Columns(NamedTuple):
    """A node is its parent's itemset with the item of one more rank. Node 0 is the root."""

    parent: Array
    rank: Array
    counts: Array
    size: Array

    def as_run(self, rank: int) -> Run:
        """Read the tree as that of the rows which hold one item, and return that item's itemsets."""
        buffer = np.empty((len(self.parent) - 1, 4), np.int32)
        buffer[:, PARENT], buffer[:, ITEM] = self.parent[1:] - 1, self.rank[1:]
        buffer[:, COUNT], buffer[:, SIZE] = self.counts[1:], self.size[1:] + 1
        return Run(buffer, np.array([rank]), np.array([0, len(buffer)]))


def assembled(rows: int, ranks: Array, counts: Array, runs: list[Run], work: int) -> Columns:
    """Lay the runs out under the single `ranks`, so that the result is the same however the work was shared."""
    sizes = np.zeros(len(ranks), np.int64)
    for run in runs:
        sizes[ranks.searchsorted(run.ranks)] = np.diff(run.edges)
    singles = len(ranks) + 1
    destinations = singles + sizes.cumsum() - sizes
    total = singles + int(sizes.sum())
    parent, rank, count = (np.empty(total, np.int32) for _ in range(3))
    size = np.empty(total, np.uint8)
    parent[:singles], rank[0], rank[1:singles], size[:singles] = 0, -1, ranks, 1
    count[0], count[1:singles], size[0] = rows, counts, 0
    kernel = _copy.sized(max(total, work))

    def copy(sharing: list[Run]) -> None:
        places = ranks.searchsorted(np.concatenate([run.ranks for run in sharing]))
        starts = np.concatenate([run.edges[:-1] for run in sharing])
        pieces = np.column_stack([places, starts, starts + sizes[places], destinations[places]])
        kernel(sharing[0].buffer, pieces, parent, rank, count, size)

    in_parallel(copy, _by_buffer(runs), threads_for(total // 2))
    return Columns(parent, rank, count, size)


def trimmed(runs: list[Run]) -> list[Run]:
    """Cut off the unused ends of the buffers, which would travel too."""
    shorter = []
    for sharing in _by_buffer(runs):
        buffer = sharing[0].buffer[: max(run.edges[-1] for run in sharing)].copy()
        shorter += [run._replace(buffer=buffer) for run in sharing]
    return shorter


def _by_buffer(runs: list[Run]) -> list[list[Run]]:
    sharing: dict[int, list[Run]] = {}
    for run in runs:
        sharing.setdefault(id(run.buffer), []).append(run)
    return list(sharing.values())


@Kernel
def _copy(found: Array, pieces: Array, parent: Array, item: Array, count: Array, size: Array) -> None:
    """Copy runs of `found` into the final columns. A piece is (single, first row, end row, destination)."""
    for piece in range(len(pieces)):
        single, first, shift = pieces[piece, 0], pieces[piece, 1], pieces[piece, 3] - pieces[piece, 1]
        for index in range(first, pieces[piece, 2]):
            row, place = np.uint64(index), np.uint64(index + shift)
            above = found[row, PARENT]
            parent[place] = single + 1 if above < 0 else above + shift
            item[place], count[place], size[place] = found[row, ITEM], found[row, COUNT], found[row, SIZE]
