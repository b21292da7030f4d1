"""The most probable assignment: elimination with maxima in place of sums, and the way back."""

from collections.abc import Collection, Sequence
from itertools import accumulate
from operator import getitem
from typing import NamedTuple

import numpy as np

from bnspec.inference.elimination import Contract
from bnspec.inference.factors import Arithmetic, Array, Scope, Term, Variable, product


class Choice(NamedTuple):
    """For a maximised variable: which of its states are best, on the first axis, in each state of its context."""

    variable: Variable
    context: Scope
    best: Array


class _Option(NamedTuple):
    """A best state of a variable, and the context that it gives each variable directly below it."""

    state: int
    contexts: list[tuple[int, ...]]


_Tree = dict[Variable | None, list[Choice]]
_Options = dict[Variable, dict[tuple[int, ...], list[_Option]]]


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
    """Among the most probable assignments, return the one that comes first when read in the order of `priority`."""
    below: dict[Variable | None, list[Choice]] = {}
    for choice in choices:
        below.setdefault(choice.context[0] if choice.context else None, []).append(choice)
    options = _reachable_options(choices, below)
    if any(len(its) > 1 for contexts in options.values() for its in contexts.values()):
        _break_ties(choices, below, options, priority)
    best: dict[Variable, int] = {}
    for variable, context, _ in reversed(choices):
        best[variable] = options[variable][tuple(best[other] for other in context)][0].state
    return best


def _reachable_options(choices: Sequence[Choice], below: _Tree) -> _Options:
    """Go down the tree of buckets, visiting only the contexts that some best assignment has."""
    options: _Options = {choice.variable: {} if choice.context else {(): []} for choice in choices}
    for variable, names, best in reversed(choices):
        children = below.get(variable, [])
        for context, found in options[variable].items():
            for state in np.flatnonzero(best.T[context[::-1]]).tolist():
                known = dict(zip((variable, *names), (state, *context), strict=True))
                found.append(_Option(state, [tuple(known[name] for name in child.context) for child in children]))
                for child, its_context in zip(children, found[-1].contexts, strict=True):
                    options[child.variable].setdefault(its_context, [])
    return options


def _break_ties(choices: Sequence[Choice], below: _Tree, options: _Options, priority: Sequence[Variable]) -> None:
    """Leave one option in each context.

    Read as the digits of one number, an assignment's states add up over the tree. So the smallest is found going up.
    """
    widths = {choice.variable: (len(choice.best) - 1).bit_length() for choice in choices}
    shifts = dict(
        zip(reversed(priority), accumulate(map(widths.__getitem__, reversed(priority)), initial=0), strict=False)
    )
    smallest: dict[Variable, dict[tuple[int, ...], int]] = {}
    for variable, _, _ in choices:
        beneath = [smallest.pop(child.variable) for child in below.get(variable, [])]
        smallest[variable] = {}
        for context, found in options[variable].items():
            numbers = [(state << shifts[variable]) + sum(map(getitem, beneath, contexts)) for state, contexts in found]
            smallest[variable][context] = min(numbers)
            found[:] = [found[numbers.index(min(numbers))]]
