"""Choosing the order of elimination, and knowing its cost before anything is allocated."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from heapq import heapify, heappop, heappush
from math import log2, prod
from typing import NamedTuple

from bnspec.inference.factors import Factor, Variable

# Up to this many cells, looking for a better order would take longer than following this one.
_CHEAP = 200_000

_Graph = dict[Variable, set[Variable]]
_Heuristic = Callable[[_Graph, Mapping[Variable, int], Variable], float]


class Plan(NamedTuple):
    """`largest` is the number of cells in the biggest product, and `work` the number in all of them."""

    work: int
    largest: int
    order: list[Variable]


def plan(factors: Sequence[Factor], stages: Sequence[Sequence[Variable]]) -> Plan:
    """Order the variables of each stage greedily, one stage after the other. The others are kept."""
    best = _greedy(factors, stages, _weight)
    if best.work > _CHEAP:
        best = min(
            best, _greedy(factors, stages, _fill), _greedy(factors, stages, _weighted_fill), key=lambda p: p.work
        )
    return best


def _greedy(factors: Sequence[Factor], stages: Sequence[Sequence[Variable]], cost: _Heuristic) -> Plan:
    sizes = {v: size for factor in factors for v, size in zip(factor.variables, factor.values.shape, strict=True)}
    graph: _Graph = {variable: set() for variable in sizes}
    for factor in factors:
        _connect(graph, set(factor.variables))
    order: list[Variable] = []
    cells = []
    for stage in stages:
        index = {variable: position for position, variable in enumerate(stage)}
        current = {variable: cost(graph, sizes, variable) for variable in stage}
        heap = [(score, index[variable]) for variable, score in current.items()]
        heapify(heap)
        while heap:
            score, position = heappop(heap)
            variable = stage[position]
            if current.get(variable) != score:
                continue
            del current[variable]
            order.append(variable)
            neighbours = graph.pop(variable)
            cells.append(sizes[variable] * prod(sizes[other] for other in neighbours))
            _connect(graph, neighbours, without=[variable])
            for other in neighbours & current.keys():
                current[other] = cost(graph, sizes, other)
                heappush(heap, (current[other], index[other]))
    cells.append(prod(sizes[variable] for variable in graph))
    return Plan(sum(cells), max(cells), order)


def _connect(graph: _Graph, clique: set[Variable], without: Iterable[Variable] = ()) -> None:
    for variable in clique:
        graph[variable] |= clique
        graph[variable] -= {variable, *without}


# A variable with this many neighbours is hopeless for now, and scoring it afresh each time would be quadratic.
_HUB = 64


def _weight(graph: _Graph, sizes: Mapping[Variable, int], variable: Variable) -> float:
    neighbours = graph[variable]
    return 1e9 + len(neighbours) if len(neighbours) > _HUB else log2(prod(sizes[other] for other in neighbours))


def _fill(graph: _Graph, sizes: Mapping[Variable, int], variable: Variable) -> float:
    neighbours = graph[variable]
    missing = 0 if len(neighbours) > _HUB else sum(len(neighbours - graph[other]) - 1 for other in neighbours)
    return missing * 1000 + _weight(graph, sizes, variable)


def _weighted_fill(graph: _Graph, sizes: Mapping[Variable, int], variable: Variable) -> float:
    neighbours = graph[variable] if len(graph[variable]) <= _HUB else set()
    missing = sum(sizes[a] * sizes[b] for a in neighbours for b in neighbours - graph[a] if a != b)
    return missing * 10 + _weight(graph, sizes, variable)
