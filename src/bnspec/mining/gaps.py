"""Missing values. An itemset, and each rule made of it, is measured over the rows that have all its variables.

An itemset's own count needs no correction, since a row that holds an item has its variable. The counts of its
subsets do, and only the rows with a gap bear on that.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bnspec.data.catalogue import MISSING, Coding
from bnspec.data.parts import Index
from bnspec.data.ragged import Ragged
from bnspec.data.store import Data
from bnspec.kernels import Array, Kernel, popcount
from bnspec.mining.tree import ItemsetTree
from bnspec.model.values import state_of


class _Bits(NamedTuple):
    """The rows of a partition that have a gap: those that hold each rank, and those that lack each variable."""

    holding: Array
    lacking: Array


class Gaps:
    """`variables` are those of the frequent items that some rows lack."""

    def __init__(self, tree: ItemsetTree, variables: Sequence[str]) -> None:
        data, place = tree.data, {variable: index for index, variable in enumerate(variables)}
        names = [state_of(data.items[number]).variable for number in tree.by_rank.tolist()]
        self._tree, self.variables = tree, variables
        # For each rank, the place of its variable among those, or -1.
        self._variable_of = np.array([place.get(name, -1) for name in names], np.int64)
        codings = data.codings(dict.fromkeys(names))
        self._bits = data.indexes(codings.values()).map(_bits, tree.by_rank, [codings[v] for v in variables]).kept()

    def left_out(self, itemsets: Array, subsets: Array | None = None) -> Array:
        """Count the rows that lack a variable of each itemset: all of them, or those that hold a subset of it."""
        subsets = np.zeros_like(itemsets) if subsets is None else subsets
        counts = self._bits.map(_left_out, self._variable_of, self._tree.ranks(itemsets), self._tree.ranks(subsets))
        return sum(counts, np.zeros(len(itemsets), np.int64))


def gaps_in(tree: ItemsetTree) -> Gaps | None:
    """Return None if every row has the variable of each frequent item."""
    variables = variables_with_gaps(tree.data, np.sort(tree.by_rank))
    return Gaps(tree, variables) if variables else None


def variables_with_gaps(data: Data, items: Array) -> list[str]:
    """Return the variables of these item numbers that some row lacks."""
    if data.layout == "baskets":
        return []
    variables = dict.fromkeys(state_of(data.items[number]).variable for number in items.tolist())
    counts, unknown = data.item_counts(), data.unknown_counts()
    return [name for name in variables if _has_gaps(data, data.catalogue.coding(name), counts, unknown)]


def _has_gaps(data: Data, coding: Coding, counts: Array, unknown: Array) -> bool:
    if coding.usual == MISSING:
        return bool(counts[list(coding.items)].sum() < len(data))
    return bool(unknown[max(coding.items)])


def _bits(index: Index, items: Array, codings: Sequence[Coding | None]) -> _Bits:
    has_gap = np.zeros(len(index.sizes), bool)
    for coding in codings:
        has_gap |= index.column(coding) == MISSING
    words = -(-int(has_gap.sum()) // 64)

    def packed(marks: Array) -> Array:
        found = np.packbits(marks[has_gap], bitorder="little")
        return np.pad(found, (0, 8 * words - len(found))).view(np.int64)

    bits = _Bits(np.empty((len(items), words), np.int64), np.empty((len(codings), words), np.int64))
    for rank, item in enumerate(items.tolist()):
        holds = np.zeros_like(has_gap)
        holds[index.holders.row(item)] = True
        bits.holding[rank] = packed(holds)
    for place, coding in enumerate(codings):
        bits.lacking[place] = packed(index.column(coding) == MISSING)
    return bits


def _left_out(bits: _Bits, variable_of: Array, itemsets: Ragged, subsets: Ragged) -> Array:
    counts = np.zeros(itemsets.rows, np.int64)
    work = (len(itemsets.values) + len(subsets.values)) * (bits.holding.shape[1] + 1)
    _count_left_out.sized(work)(*bits, variable_of, *itemsets, *subsets, counts)
    return counts


@Kernel
def _count_left_out(
    holding: Array,
    lacking: Array,
    variable_of: Array,
    itemset_offsets: Array,
    itemset_ranks: Array,
    subset_offsets: Array,
    subset_ranks: Array,
    counts: Array,
) -> None:
    rows = np.empty(holding.shape[1], np.int64)
    for index in range(len(counts)):
        has_gaps = False
        for place in range(itemset_offsets[index], itemset_offsets[index + 1]):
            variable = variable_of[itemset_ranks[place]]
            if variable >= 0:
                for word in range(len(rows)):
                    rows[word] = (rows[word] if has_gaps else 0) | lacking[variable, word]
                has_gaps = True
        if has_gaps:
            for place in range(subset_offsets[index], subset_offsets[index + 1]):
                rank = subset_ranks[place]
                for word in range(len(rows)):
                    rows[word] &= holding[rank, word]
            total = 0
            for word in range(len(rows)):
                total += popcount(rows[word])
            counts[index] = total
