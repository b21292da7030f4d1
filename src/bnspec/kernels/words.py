"""Helpers that kernels share, for rows of bits in 64-bit words."""

import numpy as np

from bnspec.kernels import Array, Int, helper, popcount


@helper
def without_lowest(word: Int) -> Int:
    # A ufunc wraps at the sign bit without the warning that plain Python's scalars give.
    return word & np.subtract(word, 1)


@helper
def lowest(word: Int) -> Int:
    """Return the place of the lowest set bit."""
    return popcount(~word & np.subtract(word, 1))


@helper
def shared(left: Array, one: Int, right: Array, other: Int, first: Int = 0) -> Int:
    """Count the bits that are set in both `left[one]` and `right[other, first:]`, as far as both go."""
    total = 0
    for word in range(min(left.shape[1], right.shape[1] - first)):
        total += popcount(left[one, word] & right[other, np.uint64(first + word)])
    return total


@helper
def intersect(left: Array, one: Int, right: Array, other: Int, out: Array, place: Int, first: Int = 0) -> Int:
    """As `shared`, and leave those bits in `out[place]`."""
    total = 0
    for word in range(min(left.shape[1], right.shape[1] - first)):
        both = left[one, word] & right[other, np.uint64(first + word)]
        out[place, word] = both
        total += popcount(both)
    return total
