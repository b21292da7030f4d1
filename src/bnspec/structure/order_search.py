"""The kernel of the order search (BOSS: Andrews, Ramsey, Sanchez-Romero, Camchong and Kummerfeld 2023).

Given an order, each variable takes its parents from those before it, by growing and then shrinking a set.
The search moves one variable at a time to its best place, until no move helps.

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

from bnspec.data.kernels import Array, Int, Kernel, helper, popcount
from bnspec.data.words import intersect, lowest, shared

MAX_CANDIDATES = 60
MAX_CELLS = 4096
_SHORTLIST = 48
# Scores are whole multiples of this fraction of a nat, so that sums do not depend on their order.
UNIT = 1 << 20
_WORTH_A_MOVE = UNIT // 100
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
    gains: Array
    families: Array


class _Scratch(NamedTuple):
    """The rows, split by a child's states within each configuration of some parents.

    `cells` has a row of bits for each, and `counts` their sizes. Each further parent moves them to the other half.
    `state` holds the key of those parents, the first cell, and how many configurations occur and are possible.
    `latest` has the gain of each candidate at the last step.
    """

    cells: Array
    counts: Array
    state: Array
    table: Array
    latest: Array


@helper
def _cross(problem: Problem, scratch: _Scratch, child: Int, base: Int) -> None:
    bits, first, cells, counts = problem.bits, problem.first, scratch.cells, scratch.counts
    states = first[child + 1] - first[child]
    for state in range(states):
        counts[state] = problem.totals[first[child] + state]
        for word in range(bits.shape[1]):
            cells[state, word] = bits[first[child] + state, word]
    start, groups, configurations = 0, 1, 1
    while base:
        parent, target, made = problem.candidates[child, lowest(base)], MAX_CELLS - start, 0
        base &= base - 1
        for group in range(groups):
            for value in range(first[parent], first[parent + 1]):
                rows = 0
                for state in range(states):
                    source, cell = start + group * states + state, target + made * states + state
                    counts[cell] = intersect(cells, source, bits, value, cells, cell) if counts[source] else 0
                    rows += counts[cell]
                made += rows > 0
        start, groups, configurations = target, made, configurations * (first[parent + 1] - first[parent])
    scratch.state[1], scratch.state[2], scratch.state[3] = start, groups, configurations


@helper
def _tabulate(problem: Problem, scratch: _Scratch, parent: Int, cells: Int) -> None:
    """Fill `table` with a row of cells for each state of the parent, and a last one with their sums."""
    bits, table, start = problem.bits, scratch.table, scratch.state[1]
    column, values = problem.first[parent], problem.first[parent + 1] - problem.first[parent]
    for cell in range(cells):
        table[values, cell] = 0
    for value in range(values):
        if problem.complete[parent] and value == values - 1:
            for cell in range(cells):
                table[value, cell] = scratch.counts[start + cell] - table[values, cell]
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
def _count_gain(problem: Problem, scratch: _Scratch, child: Int, parent: Int) -> Int:
    """Return twice the gain, plus 1 if the parent is hopeless."""
    first, table, groups, configurations = problem.first, scratch.table, scratch.state[2], scratch.state[3]
    states, values = first[child + 1] - first[child], first[parent + 1] - first[parent]
    if values < 2 or states < 2 or configurations * states * values > MAX_CELLS:
        return _HOPELESS
    _tabulate(problem, scratch, parent, groups * states)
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
def _gain(problem: Problem, scratch: _Scratch, child: Int, base: Int, base_key: Int, place: Int) -> Int:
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
def _key(problem: Problem, child: Int, kind: Int, places: Int) -> Int:
    key = problem.keys[child, kind, MAX_CANDIDATES]
    while places:
        key ^= problem.keys[child, kind, lowest(places)]
        places &= places - 1
    return key


@helper
def _most_promising(places: Int, gains: Array, most: Int) -> Int:
    while popcount(places) > most:
        worst, untried = lowest(places), places
        while untried:
            place = lowest(untried)
            untried &= untried - 1
            worst = place if gains[place] <= gains[worst] else worst
        places &= ~(1 << worst)
    return places


@helper
def _grow_and_shrink(problem: Problem, scratch: _Scratch, child: Int, allowed: Int) -> tuple[Int, Int]:
    parents: Int = problem.forced[child]
    score = 0
    key, alive = _key(problem, child, IN_BASE, parents), allowed & ~parents
    while alive:
        best, best_place, untried = 0, -1, alive
        while untried:
            place = lowest(untried)
            untried &= untried - 1
            gain = _gain(problem, scratch, child, parents, key, place)
            alive &= ~((gain & 1) << place)
            scratch.latest[place] = gain
            if gain >> 1 > best:
                best, best_place = gain >> 1, place
        if best_place < 0:
            break
        parents, alive = parents | 1 << best_place, alive & ~(1 << best_place)
        key, score = key ^ problem.keys[child, IN_BASE, best_place], score + best
        # Under a hidden common cause everything helps a little. Trying it all at each step would take ever longer.
        alive = _most_promising(alive, scratch.latest, max(_SHORTLIST >> popcount(parents), 4))
    while popcount(parents) > 1:
        worst, worst_place, untried = 0, -1, parents & ~problem.forced[child]
        while untried:
            place = lowest(untried)
            untried &= untried - 1
            without = key ^ problem.keys[child, IN_BASE, place]
            gain = _gain(problem, scratch, child, parents & ~(1 << place), without, place) >> 1
            if gain < worst:
                worst, worst_place = gain, place
        if worst_place < 0:
            break
        parents, score = parents & ~(1 << worst_place), score - worst
        key ^= problem.keys[child, IN_BASE, worst_place]
    return score, parents


@Kernel
def search(problem: Problem, order: Array, turns: Array, parents: Array, halt: Array) -> Int:
    """Improve `order` in place, moving the variables in turn. Fills `parents`, and returns the score."""
    count, related, families = len(order), problem.related, problem.families
    widest = 1
    for variable in range(count):
        widest = max(widest, problem.first[variable + 1] - problem.first[variable])
    scratch = _Scratch(
        np.empty((2 * MAX_CELLS, problem.bits.shape[1]), np.int64),
        np.empty(2 * MAX_CELLS, np.int64),
        np.zeros(4, np.int64),
        np.empty((widest + 1, MAX_CELLS), np.int64),
        np.empty(MAX_CANDIDATES, np.int64),
    )

    position, allowed = np.empty(count, np.int64), np.zeros(count, np.int64)
    allowed_keys, scores = np.empty(count, np.int64), np.empty(count, np.int64)
    link_at, links = np.full(count, -1, np.int64), np.empty(count, np.int64)
    for place in range(count):
        position[order[place]] = place

    def family(child: Int, places: Int, key: Int) -> tuple[Int, Int]:
        slot = key & (len(families) - 1)
        score, chosen = families[slot, 1], families[slot, 2]
        if families[slot, 0] ^ score ^ chosen != key:
            score, chosen = _grow_and_shrink(problem, scratch, child, places)
            families[slot, 0], families[slot, 1], families[slot, 2] = key ^ score ^ chosen, score, chosen
        return score, chosen

    def refresh(child: Int) -> None:
        allowed_keys[child] = _key(problem, child, ALLOWED, allowed[child])
        scores[child], parents[child] = family(child, allowed[child], allowed_keys[child])

    for variable in range(count):
        for link in range(problem.spans[variable], problem.spans[variable + 1]):
            if related[link, 1] >= 0 and position[related[link, 0]] < position[variable]:
                allowed[variable] |= 1 << related[link, 1]
        refresh(variable)

    improved = True
    while improved:
        improved = False
        for variable in turns:
            if halt[0]:
                break
            here = position[variable]
            low, high = _room(problem.barriers, position, variable)
            for link in range(problem.spans[variable], problem.spans[variable + 1]):
                link_at[position[related[link, 0]]] = link
            # Only passing a related variable changes any score, so those are the places to try, in each direction.
            best, target = _WORTH_A_MOVE, here
            for step in (-1, 1):
                change, places, key = 0, allowed[variable], allowed_keys[variable]
                for place in range(here + step, low - 1 if step < 0 else high + 1, step):
                    link = link_at[place]
                    if link < 0:
                        continue
                    other, mine, theirs = related[link, 0], related[link, 1], related[link, 2]
                    if theirs >= 0:
                        their_key = allowed_keys[other] ^ problem.keys[other, ALLOWED, theirs]
                        change += family(other, allowed[other] ^ 1 << theirs, their_key)[0] - scores[other]
                    if mine >= 0:
                        places, key = places ^ 1 << mine, key ^ problem.keys[variable, ALLOWED, mine]
                    total = change + family(variable, places, key)[0] - scores[variable]
                    if total > best:
                        best, target = total, place
            passed = _move(order, position, link_at, here, target, links)
            for index in range(passed):
                other, mine, theirs = related[links[index], 0], related[links[index], 1], related[links[index], 2]
                allowed[variable] ^= 1 << mine if mine >= 0 else 0
                allowed[other] ^= 1 << theirs if theirs >= 0 else 0
            links[passed] = -1
            for index in range(passed + (passed > 0)):
                refresh(variable if links[index] < 0 else related[links[index], 0])
            improved |= passed > 0
    return scores.sum()


@helper
def _room(barriers: Array, position: Array, variable: Int) -> tuple[Int, Int]:
    """Return the first and last place that knowledge leaves to a variable."""
    low, high = 0, len(position) - 1
    for row in range(len(barriers)):
        if barriers[row, 1] == variable:
            low = max(low, position[barriers[row, 0]] + 1)
        elif barriers[row, 0] == variable:
            high = min(high, position[barriers[row, 1]] - 1)
    return low, high


@helper
def _move(order: Array, position: Array, link_at: Array, here: Int, target: Int, links: Array) -> Int:
    """Move a variable, list in `links` the related ones that it passes, and clear `link_at`."""
    variable, step, passed = order[here], 1 if target > here else -1, 0
    for place in range(here + step, target + step, step):
        if link_at[place] >= 0:
            links[passed] = link_at[place]
            passed += 1
        order[place - step] = order[place]
        position[order[place]] = place - step
    order[target], position[variable] = variable, target
    for place in range(len(link_at)):
        link_at[place] = -1
    return passed
