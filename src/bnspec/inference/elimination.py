"""Bucket elimination (Dechter 1999), laid out as a tree of contractions before any number is touched.

One tree serves fractions, floats and logarithms, sums and maxima, one posterior and all of them.
"""

from bisect import bisect_right
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from heapq import heappop, heappush
from math import inf, prod
from typing import NamedTuple

from bnspec.inference.factors import MATRIX_CELLS, Array, Scope, Term, Variable

MAX_FACTOR_CELLS = 2**28
# Up to this size, a call to einsum costs more than its arithmetic, so one call should do all that it can.
SMALL_CELLS, SMALL_OPERANDS = 150, 10

Contract = Callable[[Sequence[Term], Scope, Scope, int], Array]
# The numbers of the terms that are multiplied, their variables, those of them that remain, and the product's cells.
# The factors are the first terms, and each step's result is the next.
Step = tuple[list[int], Scope, Scope, int]


class Plan(NamedTuple):
    """`work` is the number of cells in all the products. A plan stops short once `largest` is past the limit."""

    work: float
    largest: int
    steps: list[Step]


def schedule(factors: Sequence[Term], sizes: Mapping[Variable, int], ranks: dict[Variable, float], kept: Scope) -> Plan:
    """Plan to sum out variables by rising rank, those of one rank together, and to end with a table over `kept`."""
    buckets: dict[float, list[int]] = {place: [] for place in sorted(ranks.values())}
    buckets[inf] = []
    rank, size = (ranks | dict.fromkeys(kept, inf)).__getitem__, sizes.__getitem__
    scopes = [scope for scope, _ in factors]
    for number, scope in enumerate(scopes):
        buckets[min(map(rank, scope)) if scope else inf].append(number)

    steps: list[Step] = []
    work = largest = 0
    for place, bucket in buckets.items():
        if place == inf:
            if len(bucket) == 1 and scopes[bucket[0]] == kept and steps:
                break
            scope = remaining = kept
        else:
            scope = sorted({variable: None for number in bucket for variable in scopes[number]}, key=rank)
            remaining = scope[bisect_right(scope, place, key=rank) :]
        cells = prod(map(size, scope))
        work += cells
        if cells > largest:
            largest = cells
            if cells > MAX_FACTOR_CELLS:
                return Plan(inf, cells, steps)
        most = SMALL_OPERANDS if cells <= SMALL_CELLS else 3 if cells < MATRIX_CELLS else 2
        if len(bucket) > most:
            bucket = _narrowed(bucket, most, scopes, size, steps)
        if place != inf:
            buckets[rank(remaining[0]) if remaining else inf].append(len(scopes))
        steps.append((bucket, scope, remaining, cells))
        scopes.append(remaining)
    return Plan(work, largest, steps)


def in_turn(order: Iterable[Variable]) -> dict[Variable, float]:
    """Return the ranks that eliminate variables one by one."""
    return {variable: place for place, variable in enumerate(order)}


def _narrowed(
    bucket: list[int], most: int, scopes: list[Scope], size: Callable[[Variable], int], steps: list[Step]
) -> list[int]:
    """Multiply the smallest terms of a bucket together until no more than `most` are left."""
    heap = sorted((prod(map(size, scopes[number])), number) for number in bucket)
    while len(heap) > most:
        cells, number = heappop(heap)
        inputs, scope = [number], dict.fromkeys(scopes[number])
        for _ in range(min(len(heap) - most + 1, SMALL_OPERANDS // 2)):
            if len(inputs) < 2 or max(heap[0][0], cells) <= SMALL_CELLS:
                inputs.append(heappop(heap)[1])
                scope = dict.fromkeys(scopes[inputs[-1]]) | scope
                cells = prod(map(size, scope))
        heappush(heap, (cells, len(scopes)))
        scopes.append(list(scope))
        steps.append((inputs, scopes[-1], scopes[-1], cells))
    return [number for _, number in heap]


def eliminate(
    factors: Sequence[Term], steps: Sequence[Step], contract: Contract, keep: bool = False
) -> dict[int, Term]:
    """Run the steps, and return the last term or, with `keep`, all of them, by number.

    >>> import numpy as np
    >>> from bnspec.inference.factors import FLOAT
    >>> factors = [(["R"], np.array([0.5, 0.5])), (["R", "W"], np.array([[1, 0], [0.5, 0.5]]))]
    >>> eliminate(factors, schedule(factors, {"R": 2, "W": 2}, {"R": 0}, ["W"]).steps, FLOAT.contract)
    {2: (['W'], array([0.75, 0.25]))}
    """
    terms = dict(enumerate(factors))
    take = terms.__getitem__ if keep else terms.pop
    for number, (inputs, scope, kept, cells) in enumerate(steps, len(factors)):
        terms[number] = kept, contract([*map(take, inputs)], scope, kept, cells)
    return terms


def reverse_pass(
    terms: dict[int, Term], steps: Sequence[Step], contract: Contract, wanted: Collection[Variable]
) -> dict[Variable, Array]:
    """Return each wanted variable's unnormalised marginal, given all the `terms` of an elimination that kept none.

    Going back down the tree, each result gets the product of everything outside it, which is the derivative
    of the total with respect to that result (Darwiche 2003). Empties `terms`.
    """
    first = len(terms) - len(steps)

    def onto(variables: Scope, parts: list[Term], scope: Scope, cells: int) -> Term:
        present = {variable for part in parts for variable in part[0]}
        kept = [variable for variable in variables if variable in present]
        return kept, contract(parts, scope, kept, cells)

    outside: dict[int, list[Term]] = {len(terms) - 1: []}
    marginals = {}
    for number in reversed(range(first, len(terms))):
        inputs, scope, kept, cells = steps[number - first]
        del terms[number]
        around = outside.pop(number)
        summed = [variable for variable in scope[: len(scope) - len(kept)] if variable in wanted]
        # A large step sums out one variable, which is cheapest to read off its smallest term.
        smallest = min(inputs, key=lambda inner: terms[inner][1].size) if summed and cells >= MATRIX_CELLS else None
        for inner in inputs:
            if inner >= first or inner == smallest:
                parts = [terms[other] for other in inputs if other != inner] + around
                outside[inner] = [onto(terms[inner][0], parts, scope, cells)] if parts else []
        if smallest is not None:
            marginals[summed[0]] = onto(summed, [terms[smallest], *outside[smallest]], scope, 0)[1]
        elif summed:
            together = contract([terms[inner] for inner in inputs] + around, scope, summed, cells)
            for variable in summed:
                marginals[variable] = contract([(summed, together)], summed, [variable], 0) if summed[1:] else together
    return marginals
