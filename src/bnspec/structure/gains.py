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

from bnspec.kernels import Array, Int, helper
from bnspec.kernels.words import intersect, lowest, shared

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
    knowledge fixes. `prior` is BDeu's equivalent sample size, or 0 for BIC. `block` is in words.
    """

    bits: Array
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
    block: int
    gains: Array
    families: Array


class Scratch(NamedTuple):
    """One block of the rows, split by a child's states within each configuration of some parents.

    `cells` has a row of bits for each that occurs, `counts` their sizes, and `numbers` their places in the whole table.
    Each further parent moves them to the other half. `totals` adds up the counts of all the blocks, and `tables` has
    for each candidate the same within each of its states, followed by their sums. `latest` has each one's last gain.
    """

    cells: Array
    counts: Array
    numbers: Array
    totals: Array
    tables: Array
    latest: Array


@helper
def _states(problem: Problem, variable: Int) -> Int:
    return problem.first[variable + 1] - problem.first[variable]


@helper
def _cross(problem: Problem, scratch: Scratch, child: Int, base: Int, block: Int) -> tuple[Int, Int]:
    """Split the rows that start at the word `block`. Returns the range of the cells."""
    bits, first, cells, counts, numbers = problem.bits, problem.first, scratch.cells, scratch.counts, scratch.numbers
    start, end = 0, _states(problem, child)
    for state in range(end):
        for word in range(cells.shape[1]):
            cells[state, word] = -1
        counts[state], numbers[state] = intersect(cells, state, bits, first[child] + state, cells, state, block), state
    radix = end
    while base:
        parent, target = problem.candidates[child, lowest(base)], MAX_CELLS - start
        base, made = base & (base - 1), target
        for value in range(_states(problem, parent)):
            for cell in range(start, end):
                counts[made] = intersect(cells, cell, bits, first[parent] + value, cells, made, block)
                numbers[made] = numbers[cell] + value * radix
                made += counts[made] > 0
        start, end, radix = target, made, radix * _states(problem, parent)
    return start, end


@helper
def _tabulate(problem: Problem, scratch: Scratch, child: Int, base: Int, places: Int, size: Int) -> None:
    """Fill the tables of these candidates, in one pass. A block stays in the cache while all of them use it."""
    tables, totals, untried = scratch.tables, scratch.totals, places
    for cell in range(size):
        totals[cell] = 0
    while untried:
        place, untried = lowest(untried), untried & (untried - 1)
        for cell in range((_states(problem, problem.candidates[child, place]) + 1) * size):
            tables[place, cell] = 0
    for block in range(0, problem.bits.shape[1], scratch.cells.shape[1]):
        start, end = _cross(problem, scratch, child, base, block)
        for cell in range(start, end):
            totals[scratch.numbers[cell]] += scratch.counts[cell]
        untried = places
        while untried:
            place, untried = lowest(untried), untried & (untried - 1)
            parent = problem.candidates[child, place]
            # With no value missing, the commonest state has the rows that are left.
            for value in range(_states(problem, parent) - int(problem.complete[parent])):
                for cell in range(start, end):
                    count = shared(scratch.cells, cell, problem.bits, problem.first[parent] + value, block)
                    tables[place, value * size + scratch.numbers[cell]] += count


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
def _counted_gain(problem: Problem, scratch: Scratch, child: Int, place: Int, configurations: Int) -> Int:
    table, parent = scratch.tables, problem.candidates[child, place]
    states, values = _states(problem, child), _states(problem, parent)
    size, gain, rows = configurations * states, 0.0, 0
    for start in range(0, size, states):
        held = 0
        for cell in range(start, start + states):
            known = 0
            for value in range(values):
                known += table[place, value * size + cell]
            if problem.complete[parent]:
                table[place, (values - 1) * size + cell], known = scratch.totals[cell] - known, scratch.totals[cell]
            table[place, values * size + cell] = known
            held += known
        if held:
            rows += held
            gain -= _fit(problem, table, place, values * size + start, states, configurations)
            for value in range(values):
                gain += _fit(problem, table, place, value * size + start, states, configurations * values)
    if problem.prior == 0:
        penalty = math.log(max(rows, 2)) / 2 * configurations * (values - 1) * (states - 1)
        # What is no better than chance here will not pay for a larger table later, so it is not tried again.
        return 2 * round((gain - penalty) * UNIT) + (gain < penalty / 5)
    return 2 * round(gain * UNIT)


@helper
def _count_gains(problem: Problem, scratch: Scratch, child: Int, base: Int, base_key: Int, places: Int) -> None:
    states, configurations, untried = _states(problem, child), 1, base
    while untried:
        configurations *= _states(problem, problem.candidates[child, lowest(untried)])
        untried &= untried - 1
    possible, untried = 0, places
    while untried:
        place, untried = lowest(untried), untried & (untried - 1)
        values = _states(problem, problem.candidates[child, place])
        if values > 1 and states > 1 and configurations * states * values <= MAX_CELLS:
            possible |= 1 << place
    if possible:
        _tabulate(problem, scratch, child, base, possible, configurations * states)
    while places:
        place, places = lowest(places), places & (places - 1)
        gain = _counted_gain(problem, scratch, child, place, configurations) if possible >> place & 1 else _HOPELESS
        key = base_key ^ problem.keys[child, ADDED, place]
        slot = key & (len(problem.gains) - 1)
        problem.gains[slot, 0], problem.gains[slot, 1], scratch.latest[place] = key ^ gain, gain, gain


@helper
def find_gains(problem: Problem, scratch: Scratch, child: Int, base: Int, base_key: Int, places: Int) -> None:
    """Set `latest` to twice the gain of each of these candidates beside `base`, plus 1 if it is hopeless."""
    unknown = 0
    while places:
        place, places = lowest(places), places & (places - 1)
        key = base_key ^ problem.keys[child, ADDED, place]
        slot = key & (len(problem.gains) - 1)
        scratch.latest[place] = problem.gains[slot, 1]
        if problem.gains[slot, 0] ^ scratch.latest[place] != key:
            unknown |= 1 << place
    if unknown:
        _count_gains(problem, scratch, child, base, base_key, unknown)


@helper
def key_of(problem: Problem, child: Int, kind: Int, places: Int) -> Int:
    key = problem.keys[child, kind, MAX_CANDIDATES]
    while places:
        key ^= problem.keys[child, kind, lowest(places)]
        places &= places - 1
    return key
