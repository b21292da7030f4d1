"""The kernels that count itemsets.

Frequent items are ranked from 0, the commonest. Every itemset is found in the projection of its rarest
item: the baskets that hold that item, cut down to the commoner items. A projection is small even when
the data is sparse, and needs nothing from any other, so it is the unit of work for a thread.

Inside it, pairs and triples are counted by scanning rows, and longer itemsets depth first, with AND and
popcount over one bit for each row. Equal rows are merged. A row of weight 5 takes a bit in the words that
count once and a bit in the words that count four times.
"""

import numpy as np

from bnspec.kernels import Array, Int, Kernel, helper, popcount
from bnspec.kernels.words import lowest, without_lowest
from bnspec.mining.merging import memo_slots, merge, scramble

# The columns of a result: an itemset is its parent itemset with one more item.
PARENT, ITEM, COUNT, SIZE = range(4)
# An itemset of 32 items has more subsets than any limit allows, and they are all found before it.
MAX_DEPTH = 33
_PLANES = 32
_BLOCK = 16
_STRETCH = 64 * _BLOCK
# Scanning one row takes about as long as this many words of AND and popcount.
_SCAN_COST = 60
_OUTSIDE = 0xFFFFFFFF


@Kernel
def search(
    rows: Array,
    holders: Array,
    bounds: Array,
    items: Array,
    min_count: Int,
    max_size: Int,
    out: Array,
    used: Int,
    finished: Array,
    halt: Array,
) -> Int:
    """Append to `out`, from row `used`, the itemsets whose rarest item is one of `items`.

    Returns how many of the items were finished before `out` was full or `halt` was set. `finished`
    gets where each one's itemsets end. A parent is a row of `out`, or -1 for the item itself.
    """
    frequent = len(bounds) - 1
    counts = np.zeros(frequent + _BLOCK, np.int32)
    # An item's number inside the projection, with its share of a row's key in the upper half.
    local = np.full(frequent, _OUTSIDE, np.int64)
    names = np.empty(frequent + _BLOCK, np.uint32)
    touched = np.zeros(frequent // _STRETCH + 1, np.bool_)
    for done in range(len(items)):
        item = items[done]
        mine = holders[bounds[item] : bounds[item + 1]]
        scanned = _count_pairs(rows, mine, item, counts)
        if halt[0] or used + item > len(out):
            return done
        base = used
        width = _take_pairs(rows, mine, item, scanned, touched, counts, min_count, names, out, used)
        for number in range(width):
            out[used + number, PARENT], out[used + number, ITEM], out[used + number, SIZE] = -1, names[number], 2
        used += width
        if width > 1 and max_size > 2:
            projected = np.empty(scanned + len(mine) + 1, np.uint32)
            starts = np.empty(len(mine), np.uint32)
            memo = np.zeros((memo_slots(len(mine)), 3), np.uint32)
            for number in range(width):
                local[names[number]] = scramble(number) << 32 | number
            height = _project(rows, mine, item, local, width, memo, projected, starts)
            for number in range(width):
                local[names[number]] = _OUTSIDE
            planes = np.zeros(_PLANES + 1, np.int64)
            words = _lay_out_planes(projected, starts[:height], planes)
            bits = np.zeros((width, words), np.int64)
            shifts = np.empty(words, np.int64)
            owners = np.empty(64 * words, np.uint32)
            _set_bits(projected, starts[:height], width, planes, bits, shifts, owners)
            depth = min(MAX_DEPTH, width + 1)
            prefixes = np.empty((depth, words), np.int64)
            siblings = np.empty((depth, width + _BLOCK), np.uint32)
            frames = np.empty((depth, 4), np.int64)
            for second in range(1, width):
                if halt[0] or used + second > len(out):
                    return done
                _count_triples(projected, bits, shifts, owners, second, counts)
                found = _take_frequent(counts, 0, second, min_count, siblings[0], 0, out, used)
                _label(out, used, found, base + second, 3, siblings, 0, names)
                used += found
                if found > 1 and max_size > 3:
                    for word in range(words):
                        prefixes[0, word] = bits[second, word]
                    frames[0, 0], frames[0, 1], frames[0, 2], frames[0, 3] = (
                        used - found,
                        found,
                        1,
                        out[base + second, COUNT],
                    )
                    used = _descend(
                        bits, shifts, prefixes, siblings, frames, names, min_count, max_size, out, used, halt
                    )
                    if used < 0:
                        return done
        finished[done] = used
    return len(items)


@helper
def _count_pairs(rows: Array, mine: Array, item: Int, counts: Array) -> Int:
    scanned: Int = 0
    for holder in range(len(mine)):
        start = np.int64(mine[holder])
        scanned += _scan(rows, start + 1, item, np.int32(rows[start]), counts) - start
    return scanned


@helper
def _scan(rows: Array, index: Int, stop: Int, weight: Int, counts: Array) -> Int:
    """Count the items of a row from `index` up to the item `stop`, and return where that is."""
    item = rows[np.uint64(index)]
    while item != stop:
        counts[item] += weight
        index += 1
        item = rows[np.uint64(index)]
    return index


@helper
def _take_pairs(
    rows: Array,
    mine: Array,
    item: Int,
    scanned: Int,
    touched: Array,
    counts: Array,
    min_count: Int,
    names: Array,
    out: Array,
    used: Int,
) -> Int:
    """With a great many items, reading every count for each would be quadratic, so only those in reach are read."""
    if scanned * _STRETCH > item:
        return _take_frequent(counts, 0, item, min_count, names, 0, out, used)
    for holder in range(len(mine)):
        index = np.int64(mine[holder]) + 1
        while rows[index] != item:
            touched[rows[index] // _STRETCH] = True
            index += 1
    found = 0
    for stretch in range(item // _STRETCH + 1):
        if touched[stretch]:
            touched[stretch], first = False, stretch * _STRETCH
            found = _take_frequent(counts, first, min(first + _STRETCH, item), min_count, names, found, out, used)
    return found


@helper
def _take_frequent(
    counts: Array, first: Int, last: Int, min_count: Int, items: Array, before: Int, out: Array, used: Int
) -> Int:
    """Clear some counts, adding the frequent to the `before` in `items` and `out`. Returns how many those now hold."""
    found = before
    for block in range(first, last, _BLOCK):
        # In sparse data most blocks hold nothing frequent, and this test is a few vector instructions.
        most = counts[np.uint64(block)]
        for offset in range(1, _BLOCK):
            most = max(most, counts[np.uint64(block + offset)])
        if most >= min_count:
            for offset in range(_BLOCK):
                items[np.uint64(found)] = block + offset
                found += int(counts[np.uint64(block + offset)] >= min_count)
    for index in range(before, found):
        out[np.uint64(used + index), COUNT] = counts[items[index]]
    for index in range(first, last):
        counts[np.uint64(index)] = 0
    return found


@helper
def _project(
    rows: Array, mine: Array, item: Int, local: Array, width: Int, memo: Array, projected: Array, starts: Array
) -> Int:
    """Copy the rows that hold two or more of the local items, each closed by `width`. Returns how many."""
    used = height = 0
    for holder in range(len(mine)):
        index = np.int64(mine[holder]) + 1
        projected[np.uint64(used)] = rows[np.uint64(index - 1)]
        end, key, other = used + 1, 0, rows[np.uint64(index)]
        while other != item:
            number = local[other] & _OUTSIDE
            projected[np.uint64(end)] = number
            end, key, index = end + int(number != _OUTSIDE), key + (local[other] >> 32), index + 1
            other = rows[np.uint64(index)]
        if end - used > 2 and not merge(projected, used, end, key, memo):
            projected[np.uint64(end)], starts[height] = width, used
            used, height = end + 1, height + 1
    return height


@helper
def _lay_out_planes(projected: Array, starts: Array, planes: Array) -> Int:
    """Set `planes[p]` to the first bit of the rows whose weight has bit `p`. Returns the number of words."""
    for row in range(len(starts)):
        weight, plane = int(projected[starts[row]]), 1
        while weight:
            planes[plane] += weight & 1
            weight, plane = weight >> 1, plane + 1
    for plane in range(1, _PLANES + 1):
        planes[plane] = planes[plane - 1] + (planes[plane] + 63) // 64 * 64
    return int(planes[_PLANES]) // 64


@helper
def _set_bits(
    projected: Array, starts: Array, width: Int, planes: Array, bits: Array, shifts: Array, owners: Array
) -> None:
    for row in range(len(starts)):
        start = np.int64(starts[row])
        weight, plane = int(projected[start]), 0
        while weight:
            if weight & 1:
                slot = planes[plane]
                planes[plane] += 1
                word, bit, index = slot >> 6, np.int64(1) << (slot & 63), start + 1
                owners[slot], shifts[word] = index, plane
                while projected[np.uint64(index)] != width:
                    bits[projected[np.uint64(index)], np.uint64(word)] |= bit
                    index += 1
            weight, plane = weight >> 1, plane + 1


@helper
def _overlap(left: Array, one: Int, right: Array, other: Int, shifts: Array) -> Int:
    total = 0
    for word in range(len(shifts)):
        total += popcount(left[one, word] & right[other, word]) << (shifts[word] & 63)
    return total


@helper
def _count_triples(projected: Array, bits: Array, shifts: Array, owners: Array, second: Int, counts: Array) -> None:
    """Count the local items before `second` among its rows: by scanning where those are few, else by popcount."""
    holding = 0
    for word in range(len(shifts)):
        holding += popcount(bits[second, word])
    if holding * _SCAN_COST < second * (len(shifts) + 16):
        for word in range(len(shifts)):
            remaining, weight = bits[second, word], np.int32(1 << int(shifts[word]))
            while remaining:
                _scan(projected, np.int64(owners[np.uint64(64 * word + lowest(remaining))]), second, weight, counts)
                remaining = without_lowest(remaining)
    else:
        for other in range(second):
            counts[other] = _overlap(bits, second, bits, other, shifts)


@helper
def _label(
    out: Array, first: Int, found: Int, parent: Int, size: Int, siblings: Array, depth: Int, names: Array
) -> None:
    for index in range(found):
        row = np.uint64(first + index)
        out[row, PARENT], out[row, ITEM], out[row, SIZE] = parent, names[siblings[depth, index]], size


@helper
def _descend(
    bits: Array,
    shifts: Array,
    prefixes: Array,
    siblings: Array,
    frames: Array,
    names: Array,
    min_count: Int,
    max_size: Int,
    out: Array,
    used: Int,
    halt: Array,
) -> Int:
    """Join each itemset with its earlier siblings, depth first. Returns the new `used`, or -1 to stop.

    A frame holds the first row in `out` of a run of siblings, their number, the next one to extend, and their
    parent's count.
    """
    depth = 0
    while depth >= 0:
        position = frames[depth, 2]
        if position >= frames[depth, 1]:
            depth -= 1
            continue
        frames[depth, 2] += 1
        if halt[0] or used + position > len(out):
            return -1
        item = siblings[depth, position]
        for word in range(len(shifts)):
            prefixes[depth + 1, word] = prefixes[depth, word] & bits[item, word]
        found, own = 0, out[frames[depth, 0] + position, COUNT]
        for earlier in range(position):
            other, count = siblings[depth, earlier], own
            # An item that is in all of the parent's rows is in all of these too.
            if out[np.uint64(frames[depth, 0] + earlier), COUNT] != frames[depth, 3]:
                count = _overlap(prefixes, depth + 1, bits, other, shifts)
            siblings[depth + 1, np.uint64(found)], out[np.uint64(used + found), COUNT] = other, count
            found += int(count >= min_count)
        _label(out, used, found, frames[depth, 0] + position, depth + 4, siblings, depth + 1, names)
        if found > 1 and depth + 4 < max_size:
            depth += 1
            frames[depth, 0], frames[depth, 1], frames[depth, 2], frames[depth, 3] = used, found, 1, own
        used += found
    return used
