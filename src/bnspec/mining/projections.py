"""Baskets that are packed and indexed, so that each item's projection is at hand."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from bnspec.data.parts import Part
from bnspec.kernels import Array
from bnspec.mining import packing
from bnspec.workspace.threads import in_parallel, threads_for


class Packed(NamedTuple):
    """Rows from `start` on, with the end of each. `uses` counts for each item the rows in which it follows another."""

    rows: Array
    start: int
    ends: Array
    uses: Array

    @property
    def end(self) -> int:
        return int(self.ends[-1]) if len(self.ends) else self.start


class Projections(NamedTuple):
    """Packed rows, and for each item the starts of the rows that hold it: `holders[bounds[i] : bounds[i + 1]]`."""

    rows: Array
    holders: Array
    bounds: Array


def of_part(part: Part, rank: Array, frequent: int) -> Projections:
    """`rank` has the rank of each item, or `frequent` if it has none."""
    return _indexed(_stretches(part, rank, frequent, threads_for(len(part.rows.values) + part.rows.rows)), 0)


def of_pieces(pieces: Iterable[Packed], count: int, most: int, low: int) -> Projections:
    """Join `count` pieces, which have at most `most` entries in all, and index them from rank `low` on."""
    rows, used, threads = np.empty(most, np.uint32), 0, min(threads_for(most), count)
    stretches: dict[int, tuple[int, list[Array], Array]] = {}
    for number, piece in enumerate(pieces):
        _, ends, uses = stretches.setdefault(number * threads // count, (used, [], np.zeros_like(piece.uses)))
        rows[used : used + piece.end] = piece.rows
        ends.append(piece.ends + np.uint32(used))
        uses += piece.uses
        used += piece.end
    joined = [Packed(rows[:used], start, np.concatenate(ends), uses) for start, ends, uses in stretches.values()]
    stretches.clear()
    return _indexed(joined, low)


def packed(part: Part, rank: Array, frequent: int) -> Packed:
    (whole,) = _stretches(part, rank, frequent, 1)
    return whole._replace(rows=whole.rows[: whole.end])


def cut(piece: Packed, low: int, high: int, keep: Array) -> Packed:
    """Return the rows that the projections of ranks `low` to `high` need."""
    rows, ends, uses = np.empty(len(piece.rows) + 1, np.uint32), np.empty_like(piece.ends), np.zeros_like(piece.uses)
    made = packing.cut.sized(len(rows))(piece.rows, piece.ends, low, high, keep, rows, ends, uses)
    return Packed(rows[: ends[made - 1] if made else 0], 0, ends[:made], uses)


def _stretches(part: Part, rank: Array, frequent: int, threads: int) -> list[Packed]:
    """Each thread packs some of the baskets into its own stretch of one array."""
    offsets, values = part.rows
    rows, ends = np.empty(len(values) + part.rows.rows, np.uint32), np.empty(part.rows.rows, np.uint32)

    def pack(baskets: tuple[int, int]) -> Packed:
        first, last = baskets
        uses = np.zeros(frequent, np.int64)
        made = packing.pack.sized(len(rows))(offsets, values, rank, first, last, rows, ends, uses)
        return Packed(rows, int(offsets[first]) + first, ends[first : first + made], uses)

    return in_parallel(pack, pairwise(len(ends) * thread // threads for thread in range(threads + 1)), threads)


def _indexed(stretches: Sequence[Packed], low: int) -> Projections:
    rows, uses = stretches[0].rows, np.array([stretch.uses for stretch in stretches])
    bounds = np.concatenate([[0], uses.sum(axis=0).cumsum()])
    places = bounds[:-1] + uses.cumsum(axis=0) - uses
    holders, kernel = np.empty(bounds[-1], np.uint32), packing.index_rows.sized(len(rows))

    def index(number: int) -> None:
        kernel(rows, stretches[number].start, stretches[number].ends, low, places[number], holders)

    in_parallel(index, range(len(stretches)), threads_for(bounds[-1]))
    return Projections(rows, holders, bounds)
