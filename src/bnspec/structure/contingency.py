"""The kernels that test independence. A table has the axes stratum, x and y."""

import math

import numpy as np

from bnspec.kernels import Array, Kernel, helper
from bnspec.kernels.words import intersect, shared

# A conditioning set whose table has more cells than this is not tried.
MAX_CELLS = 4096


@helper
def _statistic(table: Array, strata: int, pearson: bool, margins: Array) -> tuple[float, int, float]:
    """Return G or Pearson's chi-squared, its degrees of freedom, and the expected count that decides its worth.

    An empty row or column of a stratum gives no freedom. The expected count is that of the cells which
    are outside both the fullest row and the fullest column, summed over the strata.
    """
    rows, columns = table.shape[1], table.shape[2]
    statistic, freedom, expected = 0.0, 0, 0.0
    for stratum in range(strata):
        total = 0
        for index in range(rows + columns):
            margins[index] = 0
        for row in range(rows):
            for column in range(columns):
                count = table[stratum, row, column]
                margins[row] += count
                margins[rows + column] += count
                total += count
        used_rows = used_columns = fullest_row = fullest_column = 0
        for row in range(rows):
            used_rows += margins[row] > 0
            fullest_row = max(fullest_row, margins[row])
        for column in range(rows, rows + columns):
            used_columns += margins[column] > 0
            fullest_column = max(fullest_column, margins[column])
        if used_rows < 2 or used_columns < 2:
            continue
        freedom += (used_rows - 1) * (used_columns - 1)
        expected += (total - fullest_row) * (total - fullest_column) / total
        for row in range(rows):
            for column in range(columns):
                count, chance = table[stratum, row, column], margins[row] * margins[rows + column] / total
                if pearson and chance > 0:
                    statistic += (count - chance) ** 2 / chance
                elif not pearson and count > 0:
                    statistic += 2 * count * math.log(count / chance)
    return max(statistic, 0.0), freedom, expected


@Kernel
def statistic(table: Array, pearson: bool) -> tuple[float, int, float]:
    return _statistic(table, len(table), pearson, np.empty(table.shape[1] + table.shape[2], np.int64))


@Kernel
def pair_strengths(
    bits: Array,
    totals: Array,
    first: Array,
    complete: Array,
    xs: Array,
    critical: Array,
    strength: Array,
    expected: Array,
) -> None:
    """Test each of `xs` against every earlier variable. `strength` gets G over its critical value."""
    widest = 1
    for variable in range(len(complete)):
        widest = max(widest, first[variable + 1] - first[variable])
    table, margins = np.empty((1, widest, widest), np.int64), np.empty(2 * widest, np.int64)
    for x in xs:
        for y in range(x):
            rows, columns = first[x + 1] - first[x], first[y + 1] - first[y]
            # With no value missing, the last row and column follow from the totals.
            for row in range(rows):
                for column in range(columns):
                    if complete[y] and column == columns - 1:
                        count = totals[first[x] + row]
                        for other in range(column):
                            count -= table[0, row, other]
                    elif complete[x] and row == rows - 1:
                        count = totals[first[y] + column]
                        for other in range(row):
                            count -= table[0, other, column]
                    else:
                        count = shared(bits, first[x] + row, bits, first[y] + column)
                    table[0, row, column] = count
            value, freedom, least = _statistic(table[:, :rows, :columns], 1, False, margins)
            strength[x, y] = strength[y, x] = value / critical[freedom] if freedom else 0.0
            expected[x, y] = expected[y, x] = least


@Kernel
def first_separator(
    bits: Array,
    first: Array,
    complete: Array,
    x: int,
    y: int,
    candidates: Array,
    critical: Array,
    textbook: bool,
    chosen: Array,
) -> bool:
    """Try the subsets of `candidates` of the size of `chosen`, and leave there the first that separates x and y.

    Subsets come in lexicographic order, so the cells of all but the last variable are mostly still in place.
    """
    size, rows, columns = len(chosen), first[x + 1] - first[x], first[y + 1] - first[y]
    pair, widest = rows * columns, 2
    for candidate in candidates:
        widest = max(widest, first[candidate + 1] - first[candidate])
    room = pair
    for _ in range(size - 1):
        room = min(room * widest, MAX_CELLS)
    cells, counts = np.empty((2 * room, bits.shape[1]), np.int64), np.empty(2 * room, np.int64)
    table = np.empty((min(room * widest, MAX_CELLS) // pair + 1, rows, columns), np.int64)
    flat, margins = table.reshape(-1), np.empty(rows + columns, np.int64)
    # The cells that cross x, y and the first `level` chosen variables are `starts[level] : starts[level + 1]`.
    starts = np.zeros(size + 1, np.int64)
    for cell in range(pair):
        counts[cell] = intersect(bits, first[x] + cell // columns, bits, first[y] + cell % columns, cells, cell)
    starts[1], level, chosen[0] = pair, 0, -1
    while level >= 0:
        chosen[level] += 1
        if chosen[level] > len(candidates) - size + level:
            level -= 1
            continue
        z = candidates[chosen[level]]
        states, known = first[z + 1] - first[z], starts[level + 1] - starts[level]
        if states < 2 or known * states > MAX_CELLS:
            continue
        for cell in range(known):
            source = starts[level] + cell
            remaining = counts[source]
            for state in range(states):
                place = (cell // pair * states + state) * pair + cell % pair
                if level + 1 < size:
                    place += starts[level + 1]
                    counts[place] = intersect(cells, source, bits, first[z] + state, cells, place) if remaining else 0
                elif remaining == 0 or (complete[z] and state == states - 1):
                    flat[place] = remaining
                else:
                    flat[place] = shared(cells, source, bits, first[z] + state)
                    remaining -= flat[place]
        if level + 1 < size:
            level += 1
            starts[level + 1], chosen[level] = starts[level] + known * states, chosen[level - 1]
            continue
        value, freedom, _ = _statistic(table, known * states // pair, False, margins)
        if textbook:
            freedom = known * states // pair * (rows - 1) * (columns - 1)
        if freedom and value < critical[freedom]:
            return True
    return False
