"""Helpers that kernels share, for rows of bits in 64-bit words."""

import numpy as np

from bnspec.data.kernels import Array, Int, helper, popcount


@helper
def without_lowest(word: Int) -> Int:
    # A ufunc wraps at the sign bit without the warning that plain Python's scalars give.
    return word & np.subtract(word, 1)


@helper
def lowest(word: Int) -> Int:
    """Return the place of the lowest set bit."""
    return popcount(~word & np.subtract(word, 1))


@helper
def shared(left: Array, one: Int, right: Array, other: Int) -> Int:
    """Count the bits that are set in both `left[one]` and `right[other]`."""
    total = 0
    for word in range(left.shape[1]):
        total += popcount(left[one, word] & right[other, word])
    return total


@helper
def intersect(left: Array, one: Int, right: Array, other: Int, out: Array, place: Int) -> Int:
    """As `shared`, and leave those bits in `out[place]`."""
    total = 0
    for word in range(left.shape[1]):
        both = left[one, word] & right[other, word]
        out[place, word] = both
        total += popcount(both)
    return total
