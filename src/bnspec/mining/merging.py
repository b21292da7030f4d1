"""Helpers that merge equal rows, through a small table that forgets on a collision. A missed merge costs only time."""

import numpy as np

from bnspec.kernels import Array, Int, helper

_MOST_SLOTS = 1 << 13


@helper
def memo_slots(rows: Int) -> Int:
    """Return the length of a memo for this many rows. Each slot holds three uint32."""
    slots = 1
    while slots < rows:
        slots *= 2
    return min(slots, _MOST_SLOTS)


@helper
def merge(rows: Array, start: Int, end: Int, key: Int, memo: Array) -> bool:
    """If the memo knows a row equal to `rows[start:end]`, add this one's weight to it. Otherwise note this one."""
    key &= 0x3FFFFFFF
    slot = key & (len(memo) - 1)
    other = np.int64(memo[slot, 0])
    if memo[slot, 1] == key and memo[slot, 2] == end - start:
        differing = 0
        for offset in range(1, end - start):
            differing += int(rows[np.uint64(other + offset)] != rows[np.uint64(start + offset)])
        if not differing:
            rows[other] += rows[start]
            return True
    memo[slot, 0], memo[slot, 1], memo[slot, 2] = start, key, end - start
    return False


@helper
def scramble(item: Int) -> Int:
    """Return 30 well-mixed bits. A row's key is the sum of these over its items."""
    mixed = ((int(item) + 1) * 0x3C6EF35F) & 0x7FFFFFFF
    return ((mixed ^ (mixed >> 15)) * 0x2C1B3C6D >> 20) & 0x3FFFFFFF
