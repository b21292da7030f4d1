"""One partition of a data set. It holds numbers only, and the catalogue says what they mean."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from bnspec.data.catalogue import MISSING, NO_ITEM, Coding
from bnspec.data.ragged import Ragged, occurrences
from bnspec.kernels import Array


class Part(NamedTuple):
    """`sizes` counts each row's items, less its context. `unknown` lists, by item, where it is neither yes nor no."""

    rows: Ragged
    sizes: Array
    unknown: Mapping[int, Array]

    @classmethod
    def of_rows(cls, rows: Ragged) -> "Part":
        return cls(rows, rows.lengths.astype(np.int32), {})

    @classmethod
    def of_columns(
        cls, columns: Iterable[tuple[Coding, Array]], count: int, context: int = 0, beside: Ragged | None = None
    ) -> "Part":
        """Each column has a state index, or MISSING, for each row. The first few are `context`."""
        owners, items = ([beside.owners()], [beside.values]) if beside else ([], [])
        described, unknown = np.zeros(count, np.int32), {}
        for place, (coding, codes) in enumerate(columns):
            known = codes != MISSING
            present = np.flatnonzero(known & (codes != coding.usual))
            owners.append(present.astype(np.uint32))
            items.append(np.array(coding.items)[codes[present]].astype(np.uint32))
            if place < context:
                described[present] += 1
            if coding.usual != MISSING and not known.all():
                unknown[max(coding.items)] = np.flatnonzero(~known)
        none = np.empty(0, np.uint32)
        rows = Ragged.grouped(np.concatenate([none, *owners]), np.concatenate([none, *items]), count)
        return cls(rows, rows.lengths.astype(np.int32) - described, unknown)

    def select(self, keep: Array) -> "Part":
        renumbered = np.cumsum(keep) - 1
        unknown = {item: renumbered[rows[keep[rows]]] for item, rows in self.unknown.items()}
        return Part(self.rows.select(keep), self.sizes[keep], unknown)

    def take(self, drawn: Array) -> "Part":
        unknown = {item: np.flatnonzero(np.isin(drawn, rows)) for item, rows in self.unknown.items()}
        return Part(self.rows.take(drawn), self.sizes[drawn], unknown)

    def item_counts(self, items: int) -> Array:
        return occurrences(self.rows.values, items)

    def unknown_counts(self, items: int) -> Array:
        counts = np.zeros(items, np.int64)
        counts[list(self.unknown)] = list(map(len, self.unknown.values()))
        return counts

    def indexed(self, items: int, only: Array | None = None) -> "Index":
        """With `only`, which marks some of the items, the others are left out."""
        return Index(self.rows.transposed(np.ones(items, bool) if only is None else only), self.sizes, self.unknown)


def joined(parts: Iterable[Part]) -> Part:
    rows, sizes, unknowns = zip(*parts, strict=True)
    unknown: dict[int, list[Array]] = {}
    for start, its in zip(accumulate(map(len, sizes), initial=0), unknowns, strict=False):
        for item, members in its.items():
            unknown.setdefault(item, []).append(members + start)
    return Part(Ragged.joined(rows), np.concatenate(sizes), {item: np.concatenate(of) for item, of in unknown.items()})


class Index(NamedTuple):
    """A part by its columns: `holders` has the rows of each item."""

    holders: Ragged
    sizes: Array
    unknown: Mapping[int, Array]

    def unusual(self, coding: Coding) -> Sequence[tuple[int, Array]]:
        """Return the rows of each state but the usual one."""
        found = [(state, self.holders.row(item)) for state, item in enumerate(coding.items) if item != NO_ITEM]
        unknown = self.unknown.get(max(coding.items)) if coding.usual != MISSING else None
        return found if unknown is None else [*found, (MISSING, unknown)]

    def column(self, coding: Coding | None) -> Array:
        """Return each row's state index, or MISSING. No coding stands for the size of the basket."""
        if coding is None:
            return self.sizes
        codes = np.full(len(self.sizes), coding.usual, np.int32)
        for state, rows in self.unusual(coding):
            codes[rows] = state
        return codes
