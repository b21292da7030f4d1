"""Variables as one bit for each row and state, which kernels cross-tabulate with AND and popcount."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bnspec.data.kernels import Array
from bnspec.data.store import MISSING, Data

# The rarest states of a variable with more than this are pooled, since its tables would be too sparse to test.
MAX_STATES = 32


class StateBits(NamedTuple):
    """Variable `v` has the rows `first[v] : first[v + 1]` of `bits` and `totals`, for its states that occur.

    They run from the rarest to the commonest. A row with a missing value is in none, and then `v` is not `complete`.
    """

    bits: Array
    totals: Array
    first: Array
    complete: Array


def state_bits(data: Data, variables: Sequence[str]) -> StateBits:
    words = -(-len(data) // 64)
    rows: list[Array] = []
    first, complete = [0], []
    everything = _packed(np.arange(len(data)), words)
    for variable in variables:
        usual, others = data.sparse_column(variable)
        states = [(state, _packed(members, words)) for state, members in others if len(members)]
        states.append((usual, everything & ~np.bitwise_or.reduce([np.zeros_like(everything), *(b for _, b in states)])))
        present = sorted((bits for state, bits in states if state != MISSING and bits.any()), key=_total)
        if (extra := len(present) - MAX_STATES) > 0:
            present = [np.bitwise_or.reduce(present[: extra + 1]), *present[extra + 1 :]]
        rows += present or [np.zeros_like(everything)]
        first.append(len(rows))
        complete.append(sum(map(_total, present)) == len(data))
    bits = np.array(rows, np.int64).reshape(len(rows), words)
    return StateBits(bits, np.array([_total(row) for row in rows], np.int64), np.array(first), np.array(complete, bool))


def _packed(members: Array, words: int) -> Array:
    marks = np.zeros(64 * words, bool)
    marks[members] = True
    return np.packbits(marks, bitorder="little").view(np.int64)


def _total(bits: Array) -> int:
    return int(np.bitwise_count(bits.view(np.uint64)).sum())
