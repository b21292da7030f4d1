"""Variables as one bit for each row and state, which kernels cross-tabulate with AND and popcount."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from bnspec.data.catalogue import MISSING, NO_ITEM, Coding
from bnspec.data.parts import Index
from bnspec.data.store import Data
from bnspec.kernels import Array
from bnspec.workspace.spill import Spill

# The rarest states of a variable with more than this are pooled, since its tables would be too sparse to test.
MAX_STATES = 32
# Bits that would take more than this share of the memory are paged in from disk.
_RESIDENT_SHARE = 1 / 3


class StateBits(NamedTuple):
    """Variable `v` has the rows `first[v] : first[v + 1]` of `bits` and `totals`, for its states that occur.

    They run from the rarest to the commonest. A row with a missing value is in none, and then `v` is not `complete`.
    Each partition has words of its own, and the bits that it leaves over are clear.
    """

    bits: Array
    totals: Array
    first: Array
    complete: Array


class _Pool(NamedTuple):
    """The states of a variable that share one row of bits."""

    coding: Coding
    states: list[int]
    total: int


def state_bits(data: Data, variables: Sequence[str]) -> StateBits:
    counts, unknown = data.item_counts(), data.unknown_counts()
    by_variable = [_pools(data.catalogue.coding(variable), counts, unknown, len(data)) for variable in variables]
    pools = [pool for its in by_variable for pool in its]
    shape = len(pools), sum(_words(extent.rows) for extent in data.extents)
    budget = data.workspace.budget
    if budget.allows(8 * shape[0] * shape[1], _RESIDENT_SHARE) or not pools:
        bits = np.empty(shape, np.int64)
        for row, word, block in _blocks(data, pools):
            bits[row : row + len(block), word : word + block.shape[1]] = block
    else:
        spill = Spill()
        for row, word, block in _blocks(data, pools):
            spill.write((8 * ((row + below) * shape[1] + word), words) for below, words in enumerate(block))
        bits = np.frombuffer(spill.mapped(int(budget.usable * _RESIDENT_SHARE)), np.int64).reshape(shape)
    complete = np.array([sum(pool.total for pool in its) == len(data) for its in by_variable], bool)
    return StateBits(
        bits, np.array([pool.total for pool in pools], np.int64), np.cumsum([0, *map(len, by_variable)]), complete
    )


def _pools(coding: Coding, counts: Array, unknown: Array, rows: int) -> list[_Pool]:
    totals = {state: int(counts[item]) for state, item in enumerate(coding.items) if item != NO_ITEM}
    if coding.usual != MISSING:
        totals[coding.usual] = rows - sum(totals.values()) - int(unknown[max(coding.items)])
    present = sorted((state for state in totals if totals[state]), key=totals.__getitem__)
    pooled = max(len(present) - MAX_STATES, 0) + 1
    groups = [present[:pooled], *([state] for state in present[pooled:])]
    return [_Pool(coding, states, sum(totals[state] for state in states)) for states in groups]


def _blocks(data: Data, pools: Sequence[_Pool]) -> Iterator[tuple[int, int, Array]]:
    """Yield the first row and word of each block of bits. A block is no larger than a partition."""
    step = max(data.workspace.partition_bytes // (8 * _words(max(extent.rows for extent in data.extents)) + 1), 8)
    for row in range(0, len(pools), step):
        word, some = 0, pools[row : row + step]
        for block in data.indexes(pool.coding for pool in some).map(_block, some):
            yield row, word, block
            word += block.shape[1]


def _block(index: Index, pools: Sequence[_Pool]) -> Array:
    count = len(index.sizes)
    block, marks = np.empty((len(pools), _words(count)), np.int64), np.zeros(64 * _words(count), bool)
    for place, (coding, states, _) in enumerate(pools):
        is_usual, members = coding.usual in states, set(states)
        marks[:count] = is_usual
        for state, rows in index.unusual(coding):
            if is_usual or state in members:
                marks[rows] = state in members
        block[place] = np.packbits(marks, bitorder="little").view(np.int64)
    return block


def _words(rows: int) -> int:
    return -(-rows // 64)
