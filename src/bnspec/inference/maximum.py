"""The most probable assignment: elimination with maxima in place of sums, and the way back."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from bnspec.inference.elimination import Contract
from bnspec.inference.factors import Arithmetic, Array, Scope, Term, Variable, product

# A maximised variable, with the states of its context.
_Visit = tuple[Variable, tuple[int, ...]]


class Choice(NamedTuple):
    """For a maximised variable: which of its states are best, on the first axis, in each state of its context."""

    variable: Variable
    context: Scope
    best: Array


def maximising(variables: Collection[Variable], arithmetic: Arithmetic, choices: list[Choice]) -> Contract:
    """Return a contraction that takes maxima over these variables, and notes in `choices` where they lie."""

    def contract(terms: Sequence[Term], scope: Scope, kept: Scope, cells: int) -> Array:
        if len(scope) == len(kept) or scope[0] not in variables:
            return arithmetic.contract(terms, scope, kept, cells)
        table = product(terms, scope, arithmetic.times)
        best = np.asarray(table.max(axis=0), table.dtype)
        choices.append(Choice(scope[0], kept, arithmetic.ties(table, best)))
        return best

    return contract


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
