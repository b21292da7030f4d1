"""Rows of whole numbers of any length, in two flat arrays."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bnspec.kernels import PLAIN_WORK, Array, Kernel


class Ragged(NamedTuple):
    """Row `r` is `values[offsets[r] : offsets[r + 1]]`. Offsets are int64 and values uint32."""

    offsets: Array
    values: Array

    @classmethod
    def of_lengths(cls, lengths: Array, values: Array) -> "Ragged":
        offsets = np.zeros(len(lengths) + 1, np.int64)
        np.cumsum(lengths, out=offsets[1:])
        return cls(offsets, np.require(values, np.uint32, ["C", "W"]))

    @classmethod
    def grouped(cls, rows: Array, values: Array, count: int) -> "Ragged":
        """Put each value into its row, keeping their order."""
        rows, values = np.require(rows, np.uint32, ["C", "W"]), np.require(values, np.uint32, ["C", "W"])
        made = cls.of_lengths(occurrences(rows, count), np.empty_like(values))
        _scatter.sized(len(rows))(rows, values, made.offsets[:-1].copy(), made.values)
        return made

    @classmethod
    def joined(cls, parts: Sequence["Ragged"]) -> "Ragged":
        if len(parts) == 1:
            return parts[0]
        return cls.of_lengths(np.concatenate([p.lengths for p in parts]), np.concatenate([p.values for p in parts]))

    @property
    def rows(self) -> int:
        return len(self.offsets) - 1

    @property
    def lengths(self) -> Array:
        return np.diff(self.offsets)

    def row(self, index: int) -> Array:
        return self.values[self.offsets[index] : self.offsets[index + 1]]

    def owners(self) -> Array:
        """Return the row of each value."""
        return np.repeat(np.arange(self.rows, dtype=np.uint32), self.lengths)

    def transposed(self, wanted: Array) -> "Ragged":
        """Return the rows that hold each value, or none for a value that is not `wanted`."""
        lengths = occurrences(self.values, len(wanted)) * wanted
        made = Ragged.of_lengths(lengths, np.empty(int(lengths.sum()), np.uint32))
        _transpose.sized(len(self.values) + self.rows)(*self, wanted, made.offsets[:-1].copy(), made.values)
        return made

    def select(self, keep: Array) -> "Ragged":
        lengths = self.lengths
        return self if keep.all() else Ragged.of_lengths(lengths[keep], self.values[np.repeat(keep, lengths)])

    def take(self, rows: Array) -> "Ragged":
        lengths = self.lengths[rows]
        shifts = np.repeat(self.offsets[rows] - (lengths.cumsum() - lengths), lengths)
        return Ragged.of_lengths(lengths, self.values[np.arange(len(shifts)) + shifts])

    def recoded(self, codes: Array) -> "Ragged":
        """Replace each value by its code, leaving out negative codes and repeats within a row."""
        offsets, values = np.zeros_like(self.offsets), np.empty_like(self.values)
        last_row = np.full(int(codes.max(initial=0)) + 1, -1, np.int64)
        _recode.sized(len(values) + self.rows)(*self, codes.astype(np.int64), last_row, offsets, values)
        return Ragged(offsets, values[: offsets[-1]])


def occurrences(values: Array, count: int) -> Array:
    """As `np.bincount`, which would first copy all the values to a wider type."""
    if len(values) <= PLAIN_WORK:
        return np.bincount(values, minlength=count).astype(np.int64)
    totals = np.zeros(count, np.int64)
    _count.sized(len(values))(values, totals)
    return totals


@Kernel
def _count(values: Array, totals: Array) -> None:
    for index in range(len(values)):
        totals[values[index]] += 1


@Kernel
def _scatter(rows: Array, values: Array, next_place: Array, out: Array) -> None:
    for index in range(len(rows)):
        out[next_place[rows[index]]] = values[index]
        next_place[rows[index]] += 1


@Kernel
def _transpose(offsets: Array, values: Array, wanted: Array, next_place: Array, out: Array) -> None:
    for row in range(len(offsets) - 1):
        for index in range(offsets[row], offsets[row + 1]):
            value = values[index]
            if wanted[value]:
                out[next_place[value]] = row
                next_place[value] += 1


@Kernel
def _recode(offsets: Array, values: Array, codes: Array, last_row: Array, new_offsets: Array, out: Array) -> None:
    used = 0
    for row in range(len(offsets) - 1):
        for index in range(offsets[row], offsets[row + 1]):
            code = codes[values[index]]
            if code >= 0 and last_row[code] != row:
                last_row[code] = row
                out[used] = code
                used += 1
        new_offsets[row + 1] = used
