"""Learning a graph by searching over orders of its variables: screening, restarts and the best result."""

from collections.abc import Sequence
from itertools import islice, product
from math import prod
from typing import NamedTuple

import numpy as np

from bnspec.data.bitsets import StateBits
from bnspec.graphs.search import postorder
from bnspec.kernels import Array
from bnspec.model.errors import TooLargeError
from bnspec.model.progress import working
from bnspec.structure import order_search
from bnspec.structure.gains import MAX_CANDIDATES, MAX_CELLS, Problem
from bnspec.structure.knowledge import BARRIER, Knowledge
from bnspec.structure.orientation import Pattern, orient
from bnspec.workspace.budget import Budget
from bnspec.workspace.threads import in_parallel, threads_for

SCREEN_ALPHA = 0.05
RESTARTS = 8
SHAKES = 2
MAX_ROUNDS = 25
BDEU_SAMPLE_SIZE = 1.0
# With more variables than this, each gets fewer candidates and there are fewer restarts.
MANY_VARIABLES = 400
# In words of 64 rows. The cells of a usual family then stay in the cache.
_BLOCK = 512
_TABULATED_COUNTS = 1 << 20
_MOST_SLOTS = (1 << 23) - 1
# Several times what a slot takes, so that the memo leaves most of the memory to the rows.
_BYTES_A_SLOT = 256


class _Found(NamedTuple):
    score: int
    order: Array
    parents: Array


class Search(NamedTuple):
    score: str
    seed: int
    budget: Budget


def boss(
    variables: Sequence[str], columns: StateBits, strength: Array, knowledge: Knowledge, search: Search
) -> Pattern:
    """Return the CPDAG of the best graph found. Only pairs whose `strength` is at least 1 can become edges."""
    many = len(variables) > MANY_VARIABLES
    problem = _problem(variables, columns, strength, knowledge, search, MAX_CANDIDATES // 3 if many else MAX_CANDIDATES)
    work = 10 * len(variables) ** 2 * (columns.bits.shape[1] + 4)
    kernel, halt = order_search.search.sized(work), np.zeros(1, np.int64)

    def improve(start: Array) -> _Found:
        order, parents = _respecting(start, problem.barriers), np.empty(len(variables), np.int64)
        total = kernel(problem, order, start, parents, halt)
        task.done += 1
        return _Found(total, order, parents)

    def best_of(starts: list[Array], *so_far: _Found) -> _Found:
        return max([*so_far, *in_parallel(improve, starts, threads_for(work), halt)], key=lambda found: found.score)

    rng = np.random.default_rng(search.seed)
    restarts, rounds = (RESTARTS // 2, 0) if many else (RESTARTS, min(len(variables) // 4, MAX_ROUNDS))
    with working("searching for a graph", restarts + SHAKES * rounds) as task:
        best = best_of([rng.permutation(len(variables)) for _ in range(restarts)])
        # In a large graph every restart gets some corner wrong, so the best is mended one corner at a time.
        for _ in range(rounds):
            best = best_of(_shaken(best, problem, rng), best)
    arrows = [
        (variables[problem.candidates[child, place]], variables[child])
        for child, places in enumerate(best.parents.tolist())
        for place in range(places.bit_length())
        if places >> place & 1
    ]
    held = set(arrows)
    return orient(variables, arrows, lambda a, b, c: (a, b) in held and (c, b) in held, knowledge)


def _problem(
    variables: Sequence[str], columns: StateBits, strength: Array, knowledge: Knowledge, search: Search, most: int
) -> Problem:
    count, number = len(variables), {name: index for index, name in enumerate(variables)}
    candidates, forced = np.zeros((count, MAX_CANDIDATES), np.int64), np.zeros(count, np.int64)
    links: list[dict[int, list[int]]] = [{} for _ in variables]
    states = np.diff(columns.first).tolist()
    for child, name in enumerate(variables):
        required = list(dict.fromkeys(number[tail] for tail, head in knowledge.required if head == name))
        if (cells := prod(states[v] for v in (child, *required))) > MAX_CELLS or len(required) > most:
            raise TooLargeError(f"cells in the table of {name}", cells, MAX_CELLS, "require fewer parents for it")
        screened = np.flatnonzero(strength[child] >= 1)
        ranked = screened[np.argsort(-strength[child, screened], kind="stable")].tolist()
        possible = (v for v in ranked if v not in required and knowledge.allows(variables[v], name))
        chosen = [*required, *islice(possible, most - len(required))]
        candidates[child, : len(chosen)], forced[child] = chosen, (1 << len(required)) - 1
        for place, parent in enumerate(chosen):
            links[child].setdefault(parent, [-1, -1])[0] = place
            links[parent].setdefault(child, [-1, -1])[1] = place
    related = np.array([(other, *places) for its in links for other, places in its.items()], np.int64).reshape(-1, 3)
    spans = np.cumsum([0, *map(len, links)])

    items = [name for name in variables if name not in knowledge.context]
    fixed = [
        *(pair for pair in knowledge.precedence if BARRIER not in pair),
        *product(sorted(knowledge.context), items),
    ]
    barriers = np.array([(number[first], number[second]) for first, second in fixed], np.int64).reshape(-1, 2)
    keys = np.random.default_rng(0).integers(1, 2**62, (count, 3, MAX_CANDIDATES + 1))
    rows = np.arange(min(64 * columns.bits.shape[1] + 1, _TABULATED_COUNTS))
    wanted = min(max(len(related) * (64 + columns.bits.shape[1] // 4), 1024), _MOST_SLOTS)
    slots = 1 << search.budget.most(wanted, _BYTES_A_SLOT).bit_length()
    return Problem(
        *(columns.bits, columns.first, columns.complete),
        *(candidates, forced, spans, related, barriers, keys),
        n_log_n=rows * np.log(rows.clip(1)),
        prior=BDEU_SAMPLE_SIZE if search.score == "bdeu" else 0.0,
        block=min(columns.bits.shape[1], _BLOCK),
        gains=np.zeros((slots, 2), np.int64),
        families=np.zeros((slots // 2, 3), np.int64),
    )


def _shaken(found: _Found, problem: Problem, rng: np.random.Generator) -> list[Array]:
    """Return orders in which the surroundings of one variable are shuffled. A wrong corner has triangles."""
    count = len(found.order)
    children, places = np.nonzero(found.parents[:, None] >> np.arange(MAX_CANDIDATES) & 1)
    adjacent = np.zeros((count, count), bool)
    adjacent[children, problem.candidates[children, places]] = True
    adjacent |= adjacent.T
    triangles = np.array([adjacent[np.ix_(near, near)].any() for near in adjacent]) + 0.05
    orders = []
    for centre in rng.choice(count, SHAKES, p=triangles / triangles.sum()):
        corner = (adjacent[centre] | adjacent[adjacent[centre]].any(axis=0))[found.order]
        orders.append(found.order.copy())
        orders[-1][corner] = rng.permutation(found.order[corner])
    return orders


def _respecting(order: Array, barriers: Array) -> Array:
    """Return the order with each variable's declared predecessors brought before it."""
    place = np.argsort(order)
    earlier: dict[int, list[int]] = {}
    for first, second in barriers[np.argsort(place[barriers[:, 0]], kind="stable")].tolist():
        earlier.setdefault(second, []).append(first)
    return np.array(postorder(order.tolist(), lambda node: earlier.get(node, ())), np.int64)
