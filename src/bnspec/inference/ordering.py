"""Choosing the order of elimination."""

from collections.abc import Callable, Mapping, Sequence
from heapq import heapify, heappop, heappush
from math import log2, prod

from bnspec.inference.elimination import MAX_FACTOR_CELLS, SMALL_CELLS, Plan, in_turn, schedule
from bnspec.inference.factors import Scope, Term, Variable

_Graph = dict[Variable, set[Variable]]
_Size = Callable[[Variable], int]
_Heuristic = Callable[[_Graph, _Size, Variable], float]

# A variable with this many neighbours is hopeless for now, and scoring it afresh each time would be quadratic.
_HUB = 64


def best_plan(
    factors: Sequence[Term],
    sizes: Mapping[Variable, int],
    stages: Sequence[Scope],
    kept: Scope,
    known: Plan | None = None,
    runs: int = 1,
) -> Plan:
    """Eliminate one stage after the other. Each heuristic is tried only while it could pay for itself in `runs`."""
    variables = sum(map(len, stages))
    for heuristic, price in _HEURISTICS:
        if known and known.work * runs <= price * variables:
            break
        found = schedule(factors, sizes, in_turn(_greedy(factors, sizes.__getitem__, stages, heuristic)), kept)
        known = found if known is None or found[:2] < known[:2] else known
    assert known
    return known


def whole_ranks(factors: Sequence[Term], sizes: Mapping[Variable, int]) -> dict[Variable, float]:
    """Rank all the variables, for many questions to share. One with a small bucket waits for the next, if that fits."""
    variables = [scope[-1] for scope, _ in factors]
    steps = best_plan(factors, sizes, [variables], (), runs=5).steps
    buckets = {scope[0]: (kept, cells) for _, scope, kept, cells in steps if len(kept) < len(scope)}
    ranks = in_turn(buckets | dict.fromkeys(variables))
    waiting = dict.fromkeys(buckets, 1)
    joins = {}
    for variable, (kept, _) in buckets.items():
        if kept and kept[0] in buckets:
            extra = waiting[kept[0]] * waiting[variable] * sizes[variable]
            if buckets[kept[0]][1] * extra <= SMALL_CELLS:
                joins[variable], waiting[kept[0]] = kept[0], extra
    for variable, following in reversed(joins.items()):
        ranks[variable] = ranks[following]
    return ranks


def _greedy(factors: Sequence[Term], size: _Size, stages: Sequence[Scope], cost: _Heuristic) -> list[Variable]:
    graph: _Graph = {}
    for scope, _ in factors:
        for variable in scope:
            graph.setdefault(variable, set()).update(scope)
    for variable, neighbours in graph.items():
        neighbours.remove(variable)
    order: dict[Variable, None] = {}
    for stage in stages:
        index = {variable: position for position, variable in enumerate(stage)}
        current = {variable: cost(graph, size, variable) for variable in stage}
        heap = [(score, index[variable]) for variable, score in current.items()]
        heapify(heap)
        while heap:
            score, position = heappop(heap)
            variable = stage[position]
            if current.get(variable) != score:
                continue
            del current[variable]
            order[variable] = None
            neighbours = graph.pop(variable)
            if prod(map(size, neighbours)) > MAX_FACTOR_CELLS:
                return list(order | dict.fromkeys(v for later in stages for v in later))
            for other in neighbours:
                joined = graph[other]
                joined |= neighbours
                joined.remove(other)
                joined.remove(variable)
            for other in neighbours:
                if other in current and (score := cost(graph, size, other)) != current[other]:
                    current[other] = score
                    heappush(heap, (score, index[other]))
    return list(order)


def _weight(graph: _Graph, size: _Size, variable: Variable) -> float:
    neighbours = graph[variable]
    return 1e12 + len(neighbours) if len(neighbours) > _HUB else log2(prod(map(size, neighbours)))


def _fill(graph: _Graph, size: _Size, variable: Variable) -> float:
    neighbours = graph[variable]
    missing = 0 if len(neighbours) > _HUB else sum([len(neighbours - graph[other]) - 1 for other in neighbours])
    return missing * 1000 + _weight(graph, size, variable)


def _weighted_fill(graph: _Graph, size: _Size, variable: Variable) -> float:
    neighbours = graph[variable] if len(graph[variable]) <= _HUB else set()
    missing = sum([size(other) * (sum(map(size, neighbours - graph[other])) - size(other)) for other in neighbours])
    return missing * 10 + _weight(graph, size, variable)


# Each with the number of cells that could be multiplied in the time that it takes for one variable.
_HEURISTICS: list[tuple[_Heuristic, int]] = [(_weight, 50_000), (_fill, 200_000), (_weighted_fill, 500_000)]
