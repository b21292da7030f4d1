"""Helpers of the order search: what a variable gains from one more parent.

A variable has at most `MAX_CANDIDATES` possible parents, so a set of them is the bits of one word. A score
is built from gains, each of which compares two models on the same rows. With no value missing, gains add
up to the usual decomposable score.

Gains and whole families are remembered in tables that all threads share. A key is the XOR of random words,
and an entry stores its key XOR its values, so one that two threads wrote at once simply fails to match
(Hyatt and Mann 2002). A forgotten entry is computed again, and no result depends on the tables.
"""

import math
from typing import NamedTuple

import numpy as np

from bnspec.data.kernels import Array, Int, helper
from bnspec.data.words import intersect, lowest, shared, without_lowest

MAX_CANDIDATES = 60
MAX_CELLS = 4096
# Scores are whole multiples of this fraction of a nat, so that sums do not depend on their order.
UNIT = 1 << 20
_HOPELESS = -(1 << 50) + 1
# The kinds of random word in `keys`.
IN_BASE, ADDED, ALLOWED = range(3)


class Problem(NamedTuple):
    """`candidates[v]` are the possible parents of `v`, and `forced[v]` marks those that it must have.

    `related[spans[v] : spans[v + 1]]` has a row (u, place of u among v's candidates, place of v among u's)
    for each variable that is either, with -1 for neither. `barriers` has a row for each (earlier, later) that
    knowledge fixes. `prior` is BDeu's equivalent sample size, or 0 for BIC.
    """

    bits: Array
    totals: Array
    first: Array
    complete: Array
    candidates: Array
    forced: Array
    spans: Array
    related: Array
    barriers: Array
    keys: Array
    n_log_n: Array
    prior: float
    most_bit_cells: int
    gains: Array
    families: Array


class Scratch(NamedTuple):
    """The rows, split by a child's states within each configuration of some parents.

    Up to `most_bit_cells`, `cells` has a row of bits for each, and each further parent moves them to the other half.
    Past that, `labels` has the cell of each row, or MAX_CELLS if it lacks a value. `counts` has their sizes.
    `state` holds the key of those parents, the first cell, and how many configurations occur and are possible.
    `latest` has the gain of each candidate at the last step.
    """

    cells: Array
    labels: Array
    counts: Array
    state: Array
    table: Array
    latest: Array


@helper
def _cross(problem: Problem, scratch: Scratch, child: Int, base: Int) -> None:
    configurations, places = 1, base
    while places:
        configurations *= _states(problem, problem.candidates[child, lowest(places)])
        places &= places - 1
    scratch.state[1], scratch.state[2], scratch.state[3] = 0, configurations, configurations
    if configurations * _states(problem, child) <= problem.most_bit_cells:
        _cross_bits(problem, scratch, child, base)
    else:
        _cross_labels(problem, scratch, child, base)


@helper
def _states(problem: Problem, variable: Int) -> Int:
    return problem.first[variable + 1] - problem.first[variable]


@helper
def _cross_labels(problem: Problem, scratch: Scratch, child: Int, base: Int) -> None:
    """Every row starts in cell 0, which has each variable's commonest state, so only the other states are visited."""
    labels, counts, bits = scratch.labels, scratch.counts, problem.bits
    for row in range(len(labels)):
        labels[row] = 0
    for cell in range(scratch.state[3] * _states(problem, child)):
        counts[cell] = 0
    # The bits that stand for no row count as rows with a missing value, once any is looked for.
    spare = len(labels)
    for state in range(problem.first[child], problem.first[child + 1]):
        spare -= problem.totals[state]
    counts[0], variable, radix, places = len(labels), child, 1, base
    while True:
        for digit in range(1, _states(problem, variable)):
            for word in range(bits.shape[1]):
                remaining = bits[problem.first[variable] + digit - 1, word]
                while remaining:
                    row = 64 * word + lowest(remaining)
                    _relabel(scratch, row, labels[row] + digit * radix)
                    remaining = without_lowest(remaining)
        if not problem.complete[variable]:
            _set_aside_missing(problem, scratch, variable)
            spare = 0
        if not places:
            break
        variable, radix = problem.candidates[child, lowest(places)], radix * _states(problem, variable)
        places &= places - 1
    counts[0] -= spare


@helper
def _set_aside_missing(problem: Problem, scratch: Scratch, variable: Int) -> None:
    for word in range(problem.bits.shape[1]):
        missing = ~problem.bits[problem.first[variable], word]
        for state in range(problem.first[variable] + 1, problem.first[variable + 1]):
            missing &= ~problem.bits[state, word]
        while missing:
            _relabel(scratch, 64 * word + lowest(missing), MAX_CELLS)
            missing = without_lowest(missing)


@helper
def _relabel(scratch: Scratch, row: Int, label: Int) -> None:
    scratch.counts[scratch.labels[row]] -= 1
    scratch.labels[row] = min(label, MAX_CELLS)
    scratch.counts[scratch.labels[row]] += 1


@helper
def _cross_bits(problem: Problem, scratch: Scratch, child: Int, base: Int) -> None:
    bits, first, cells, counts = problem.bits, problem.first, scratch.cells, scratch.counts
    states = first[child + 1] - first[child]
    for state in range(states):
        counts[state] = problem.totals[first[child] + state]
        for word in range(bits.shape[1]):
            cells[state, word] = bits[first[child] + state, word]
    start, groups = 0, 1
    while base:
        parent, target, made = problem.candidates[child, lowest(base)], problem.most_bit_cells - start, 0
        base &= base - 1
        for group in range(groups):
            for value in range(first[parent], first[parent + 1]):
                rows = 0
                for state in range(states):
                    source, cell = start + group * states + state, target + made * states + state
                    counts[cell] = intersect(cells, source, bits, value, cells, cell) if counts[source] else 0
                    rows += counts[cell]
                made += rows > 0
        start, groups = target, made
    scratch.state[1], scratch.state[2] = start, groups


@helper
def _tabulate(problem: Problem, scratch: Scratch, parent: Int, cells: Int, is_labelled: bool) -> None:
    """Fill `table` with a row of cells for each state of the parent, and a last one with their sums."""
    bits, table, start = problem.bits, scratch.table, scratch.state[1]
    column, values = problem.first[parent], problem.first[parent + 1] - problem.first[parent]
    for cell in range(cells):
        table[values, cell] = 0
    for value in range(values):
        if problem.complete[parent] and value == values - 1:
            for cell in range(cells):
                table[value, cell] = scratch.counts[start + cell] - table[values, cell]
        elif is_labelled:
            for cell in range(cells):
                table[value, cell] = 0
            for word in range(bits.shape[1]):
                remaining = bits[column + value, word]
                while remaining:
                    table[value, scratch.labels[np.uint64(64 * word + lowest(remaining))]] += 1
                    remaining = without_lowest(remaining)
        else:
            for cell in range(cells):
                is_empty = not scratch.counts[start + cell]
                table[value, cell] = 0 if is_empty else shared(scratch.cells, start + cell, bits, column + value)
        for cell in range(cells):
            table[values, cell] += table[value, cell]


@helper
def _n_log_n(problem: Problem, count: Int) -> float:
    return float(problem.n_log_n[count] if count < len(problem.n_log_n) else count * math.log(count))


@helper
def _fit(problem: Problem, table: Array, row: Int, start: Int, states: Int, configurations: Int) -> float:
    """The log-likelihood of the counts of one configuration or, for BDeu, their marginal likelihood."""
    total, value = 0, 0.0
    cell_prior = problem.prior / (configurations * states)
    for state in range(states):
        count = table[row, start + state]
        total += count
        if problem.prior == 0:
            value += _n_log_n(problem, count)
        elif count:
            value += math.lgamma(count + cell_prior) - math.lgamma(cell_prior)
    if problem.prior == 0:
        return float(value - _n_log_n(problem, total))
    return value + math.lgamma(cell_prior * states) - math.lgamma(total + cell_prior * states)


@helper
def _count_gain(problem: Problem, scratch: Scratch, child: Int, parent: Int) -> Int:
    """Return twice the gain, plus 1 if the parent is hopeless."""
    first, table, groups, configurations = problem.first, scratch.table, scratch.state[2], scratch.state[3]
    states, values = first[child + 1] - first[child], first[parent + 1] - first[parent]
    if values < 2 or states < 2 or configurations * states * values > MAX_CELLS:
        return _HOPELESS
    _tabulate(problem, scratch, parent, groups * states, configurations * states > problem.most_bit_cells)
    gain, rows = 0.0, 0
    for start in range(0, groups * states, states):
        gain -= _fit(problem, table, values, start, states, configurations)
        for value in range(values):
            gain += _fit(problem, table, value, start, states, configurations * values)
        for state in range(states):
            rows += table[values, start + state]
    if problem.prior == 0:
        penalty = math.log(max(rows, 2)) / 2 * configurations * (values - 1) * (states - 1)
        # What is no better than chance here will not pay for a larger table later, so it is not tried again.
        return 2 * round((gain - penalty) * UNIT) + (gain < penalty / 5)
    return 2 * round(gain * UNIT)


@helper
def gain_of(problem: Problem, scratch: Scratch, child: Int, base: Int, base_key: Int, place: Int) -> Int:
    """As `_count_gain`, for the candidate at `place` beside those in `base`, and remembered."""
    key = base_key ^ problem.keys[child, ADDED, place]
    slot = key & (len(problem.gains) - 1)
    gain = problem.gains[slot, 1]
    if problem.gains[slot, 0] ^ gain != key:
        if scratch.state[0] != base_key:
            _cross(problem, scratch, child, base)
            scratch.state[0] = base_key
        gain = _count_gain(problem, scratch, child, problem.candidates[child, place])
        problem.gains[slot, 0], problem.gains[slot, 1] = key ^ gain, gain
    return gain


@helper
def key_of(problem: Problem, child: Int, kind: Int, places: Int) -> Int:
    key = problem.keys[child, kind, MAX_CANDIDATES]
    while places:
        key ^= problem.keys[child, kind, lowest(places)]
        places &= places - 1
    return key
