"""Bucket elimination (Dechter 1999): one routine for fractions, floats and logarithms, and for sums and maxima."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from bnspec.inference.factors import Arithmetic, Array, Factor, Variable

# A maximised variable, with the states of its context.
_Visit = tuple[Variable, tuple[int, ...]]


class Choice(NamedTuple):
    """For a maximised variable: which of its states are best, on the first axis, in each state of its context."""

    variable: Variable
    context: tuple[Variable, ...]
    best: Array


def eliminate(
    factors: Sequence[Factor],
    order: Sequence[Variable],
    kept: Sequence[Variable],
    arithmetic: Arithmetic,
    maximised: Collection[Variable] = (),
) -> tuple[Array, list[Choice]]:
    """Remove the variables of `order` from the product of the factors, and return a table over `kept`.

    >>> from bnspec.inference.factors import FLOAT
    >>> rain, wet = Factor(("R",), np.array([0.5, 0.5])), Factor(("R", "W"), np.array([[1, 0], [0.5, 0.5]]))
    >>> eliminate([rain, wet], ["R"], ["W"], FLOAT)[0]
    array([0.75, 0.25])
    """
    rank = {variable: index for index, variable in enumerate([*order, *kept])}
    buckets: list[list[Factor]] = [[] for _ in range(len(order) + 1)]

    def place(factor: Factor) -> None:
        buckets[min([len(order), *(rank[variable] for variable in factor.variables)])].append(factor)

    for factor in [*factors, Factor((), arithmetic.encode(np.array(1)))]:
        place(factor)
    choices = []
    for variable, bucket in zip(order, buckets, strict=False):
        scope = sorted({v for factor in bucket for v in factor.variables}, key=rank.__getitem__)
        product = arithmetic.product(bucket, scope)
        bucket.clear()
        operator = np.maximum if variable in maximised else arithmetic.plus
        message = np.asarray(operator.reduce(product, axis=0), product.dtype)
        if variable in maximised:
            choices.append(Choice(variable, tuple(scope[1:]), arithmetic.ties(product, message)))
        place(Factor(tuple(scope[1:]), message))
    return arithmetic.product(buckets[-1], kept), choices


def best_assignment(choices: Sequence[Choice], priority: Sequence[Variable]) -> dict[Variable, int]:
    """Among the most probable assignments, return the one that comes first when read in the order of `priority`.

    Read as the digits of one number, an assignment's states add up over the tree of buckets. So the
    smallest is found by visiting only the contexts that ties can reach, down the tree and back up.
    """
    by_variable = {choice.variable: choice for choice in choices}
    place_value, radix = {}, 1
    for variable in reversed(priority):
        place_value[variable] = radix
        radix *= len(by_variable[variable].best)
    below: dict[Variable | None, list[Choice]] = {}
    for choice in choices:
        below.setdefault(choice.context[0] if choice.context else None, []).append(choice)

    def options(choice: Choice, context: tuple[int, ...]) -> list[tuple[int, list[_Visit]]]:
        found = []
        for state in np.flatnonzero(np.moveaxis(choice.best, 0, -1)[context]).tolist():
            known = dict(zip((choice.variable, *choice.context), (state, *context), strict=True))
            children = below.get(choice.variable, [])
            found.append((state, [(child.variable, tuple(known[v] for v in child.context)) for child in children]))
        return found

    roots: list[_Visit] = [(choice.variable, ()) for choice in below.get(None, [])]
    visits = list(roots)
    branches = {}
    for visit in visits:
        if visit not in branches:
            branches[visit] = options(by_variable[visit[0]], visit[1])
            visits.extend(child for _, children in branches[visit] for child in children)
    smallest: dict[_Visit, int] = {}
    for visit, found in reversed(branches.items()):
        smallest[visit] = min(
            state * place_value[visit[0]] + sum(smallest[child] for child in children) for state, children in found
        )
    number = sum(smallest[root] for root in roots)
    return {variable: number // place_value[variable] % len(by_variable[variable].best) for variable in priority}
