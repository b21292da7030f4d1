"""The kernel of the order search (BOSS: Andrews, Ramsey, Sanchez-Romero, Camchong and Kummerfeld 2023).

Given an order, each variable takes its parents from those before it, by growing and then shrinking a set.
The search moves one variable at a time to its best place, until no move helps.
"""

import numpy as np

from bnspec.kernels import Array, Int, Kernel, helper, popcount
from bnspec.kernels.words import lowest
from bnspec.structure.gains import (
    ALLOWED,
    IN_BASE,
    MAX_CANDIDATES,
    MAX_CELLS,
    UNIT,
    Problem,
    Scratch,
    find_gains,
    key_of,
)

_SHORTLIST = 48
_WORTH_A_MOVE = UNIT // 100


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
def _grow_and_shrink(problem: Problem, scratch: Scratch, child: Int, allowed: Int) -> tuple[Int, Int]:
    parents: Int = problem.forced[child]
    score = 0
    key, alive = key_of(problem, child, IN_BASE, parents), allowed & ~parents
    while alive:
        best, best_place, untried = 0, -1, alive
        find_gains(problem, scratch, child, parents, key, alive)
        while untried:
            place = lowest(untried)
            untried &= untried - 1
            gain = scratch.latest[place]
            alive &= ~((gain & 1) << place)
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
            find_gains(problem, scratch, child, parents & ~(1 << place), without, 1 << place)
            gain = scratch.latest[place] >> 1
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
    scratch = Scratch(
        np.empty((2 * MAX_CELLS, problem.block), np.int64),
        np.empty(2 * MAX_CELLS, np.int64),
        np.empty(2 * MAX_CELLS, np.int64),
        np.empty(MAX_CELLS, np.int64),
        # The few more keep the rows from competing for the same lines of the cache.
        np.empty((MAX_CANDIDATES, 3 * MAX_CELLS // 2 + 8), np.int64),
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
        allowed_keys[child] = key_of(problem, child, ALLOWED, allowed[child])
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
