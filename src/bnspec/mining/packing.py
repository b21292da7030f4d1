"""The kernels that prepare baskets for counting.

Frequent items are ranked from 0, the commonest. A packed row is `weight, rank, rank, ...` in rising rank, with at
least two items. A scan stops at the item that it is for, so counting needs no lengths.
"""

import numpy as np

from bnspec.kernels import Array, Int, Kernel, helper
from bnspec.kernels.words import lowest, without_lowest
from bnspec.mining.merging import memo_slots, merge, scramble

_SHORT_ROW = 48
# Rows that reach past this rank are seldom equal, so `cut` does not try to merge them.
_COMMON = 256


@Kernel
def pack(
    offsets: Array, values: Array, rank: Array, first: Int, last: Int, rows: Array, ends: Array, uses: Array
) -> Int:
    """Pack baskets `first` to `last` into their own stretch of `rows`, and return how many rows that gave.

    `rank` is `len(uses)` for an infrequent item. `ends` gets the end of each row, and `uses` counts
    for each item the rows in which it follows another.
    """
    frequent = len(uses)
    memo = np.zeros((memo_slots(last - first), 3), np.uint32)
    kept, marks = np.empty(frequent + 1, np.uint32), np.zeros(frequent // 64 + 1, np.int64)
    used, made = offsets[first] + first, 0
    for basket in range(first, last):
        size = 0
        for index in range(np.uint64(offsets[basket]), np.uint64(offsets[basket + 1])):
            item = rank[values[index]]
            kept[np.uint64(size)] = item
            size += int(item < frequent)
        if size < 2:
            continue
        if size > _SHORT_ROW or size >= 2 * len(marks):
            key = _sort_by_marking(kept, size, marks, rows, used + 1)
        else:
            key = _sort_by_counting(kept, size, rows, used + 1)
        rows[used] = 1
        if not merge(rows, used, used + size + 1, key, memo):
            for index in range(np.uint64(used + 2), np.uint64(used + size + 1)):
                uses[rows[index]] += 1
            used += size + 1
            ends[first + made] = used
            made += 1
    return made


@helper
def _sort_by_counting(items: Array, size: Int, out: Array, start: Int) -> Int:
    """Place each item by counting the smaller ones, which has no branch to mispredict. Returns the row's key."""
    key = 0
    for index in range(size):
        item, place = items[index], 0
        for other in range(size):
            place += int(items[other] < item)
        out[np.uint64(start + place)] = item
        key += scramble(item)
    return key


@helper
def _sort_by_marking(items: Array, size: Int, marks: Array, out: Array, start: Int) -> Int:
    """Set a bit for each item and read the bits back, which suits a row that holds many of the items."""
    key, only = 0, np.int64(0)
    if len(marks) == 1:
        for index in range(size):
            only |= np.int64(1) << np.int64(items[index])
        marks[0] = only
    else:
        for index in range(size):
            marks[items[index] >> 6] |= np.int64(1) << np.int64(items[index] & 63)
    for word in range(len(marks)):
        remaining, marks[word] = marks[word], 0
        key += scramble((remaining ^ remaining >> 22 ^ remaining >> 43) & 0x3FFFFFFF)
        while remaining:
            out[np.uint64(start)] = 64 * word + lowest(remaining)
            remaining = without_lowest(remaining)
            start += 1
    return key


@Kernel
def index_rows(rows: Array, start: Int, ends: Array, low: Int, next_place: Array, holders: Array) -> None:
    """List each row under its items from rank `low` on, but not the first, whose projection it adds nothing to."""
    for row in range(len(ends)):
        first, end = start + 2, np.int64(ends[row])
        while low and first < end and rows[first] < low:
            first += 1
        for index in range(np.uint64(first), np.uint64(end)):
            item = rows[index]
            holders[np.uint64(next_place[item])] = start
            next_place[item] += 1
        start = end


@Kernel
def cut(rows: Array, ends: Array, low: Int, high: Int, keep: Array, out: Array, out_ends: Array, uses: Array) -> Int:
    """Copy what the projections of ranks `low` to `high` need, with only the items to `keep`. Otherwise as `pack`."""
    memo = np.zeros((memo_slots(len(ends)), 3), np.uint32)
    used = made = 0
    for row in range(len(ends)):
        start, last = np.int64(ends[row - 1]) if row else np.int64(0), np.int64(ends[row]) - 1
        while last > start + 1 and rows[np.uint64(last)] >= high:
            last -= 1
        if last == start + 1 or rows[np.uint64(last)] < low:
            continue
        out[used], end, key = rows[start], used + 1, 0
        for index in range(np.uint64(start + 1), np.uint64(last + 1)):
            out[np.uint64(end)] = rows[index]
            end += int(keep[rows[index]])
        if end - used < 3 or out[end - 1] < low:
            continue
        if out[end - 1] < _COMMON:
            for place in range(used + 1, end):
                key += scramble(out[place])
            if merge(out, used, end, key, memo):
                continue
        last = np.int64(end - 1)
        while last > used + 1 and out[last] >= low:
            uses[out[last]] += 1
            last -= 1
        out_ends[made] = used = end
        made += 1
    return made


@Kernel
def measure(rows: Array, ends: Array, support: Array, holders: Array, entries: Array) -> None:
    """Add up, for each item, the weight and the number of the rows that hold it, and their lengths as far as it."""
    start = 0
    for row in range(len(ends)):
        for index in range(start + 1, int(ends[row])):
            item = rows[index]
            support[item] += rows[start]
            holders[item] += 1
            entries[item] += index - start + 1
        start = int(ends[row])
