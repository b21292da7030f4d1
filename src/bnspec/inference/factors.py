"""Factors, and the arithmetics in which they are multiplied and summed."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from inspect import unwrap
from itertools import filterfalse, repeat
from math import lcm, prod
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bnspec.model.values import RELATIVE_TOLERANCE

Array = NDArray[Any]
# A variable of the network goes by its name, a gate of an event by a number, and a link of a chain by both.
Variable = str | int | tuple[str, int]
Scope = Sequence[Variable]
# A factor as a plain pair, which is several times quicker to make.
Term = tuple[Scope, Array]

# From this many cells, laying two tables out as matrices costs less than einsum's loops.
MATRIX_CELLS = 4_096
_WHOLE_AXES = repeat(slice(None))
# Only numpy's own arrays come here, and looking for other kinds would add a quarter to a small contraction.
_einsum = unwrap(np.einsum)


class Factor(NamedTuple):
    """A table with one axis for each variable."""

    variables: Scope
    values: Array


def observe(term: Term, states: Mapping[Variable, int]) -> Term:
    """Return the slice in which these variables are in these states."""
    scope, values = term
    return [*filterfalse(states.__contains__, scope)], values[*map(states.get, scope, _WHOLE_AXES), ...]


def aligned(term: Term, variables: Scope) -> Array:
    """Return the values with their axes in this order, and an axis of length 1 for each absent variable."""
    scope, values = term
    shape = [values.shape[scope.index(v)] if v in scope else 1 for v in variables]
    return values.transpose([scope.index(v) for v in variables if v in scope]).reshape(shape)


@dataclass(frozen=True, eq=False)
class Arithmetic:
    """How numbers are held. `encode` takes probabilities in, and `decode` gives numbers proportional to them.

    `contract(terms, scope, kept, cells)` multiplies terms whose variables are `scope`, and sums out all but `kept`.
    """

    contract: Callable[[Sequence[Term], Scope, Scope, int], Array]
    encode: Callable[[Array], Array]
    decode: Callable[[Array], Array] = np.asarray
    ties: Callable[[Array, Array], Array] = np.equal
    times: np.ufunc = np.multiply


def product(terms: Sequence[Term], scope: Scope, times: np.ufunc) -> Array:
    # The small ones first, so that the full shape is touched as few times as possible.
    tables = sorted((aligned(term, scope) for term in terms), key=np.size)
    return np.asarray(reduce(times, tables), tables[0].dtype)


def _sum_product(terms: Sequence[Term], scope: Scope, kept: Scope, cells: int) -> Array:
    if cells >= MATRIX_CELLS and len(terms) == 2 and (found := _matrix_product(terms[0], terms[1], kept)) is not None:
        return found
    label = scope.index
    operands: list[Any] = []
    for variables, values in terms:
        operands += values, [*map(label, variables)]
    table: Array = _einsum(*operands, [*map(label, kept)])
    return table if kept else np.asarray(table, terms[0][1].dtype)


def _matrix_product(one: Term, other: Term, kept: Scope) -> Array | None:
    """Contract two tables as a stack of matrix products, unless a variable must be summed out of one alone."""
    if one[1].size < other[1].size:
        one, other = other, one
    (first, left), (second, right) = one, other
    # Taking the larger table's axes as they lie in memory makes any copy of it a quick one.
    lying = [first[axis] for axis in sorted(range(left.ndim), key=left.strides.__getitem__, reverse=True)]
    stack = [v for v in lying if v in second and v in kept]
    inner = [v for v in lying if v in second and v not in kept]
    rows, columns = [v for v in lying if v not in second], [v for v in second if v not in first]
    result = stack + rows + columns
    if len(result) != len(kept):
        return None
    left = left.transpose([*map(first.index, stack + rows + inner)])
    right = right.transpose([*map(second.index, stack + inner + columns)])
    shape = left.shape[: len(stack) + len(rows)] + right.shape[len(stack) + len(inner) :]
    count, depth = prod(shape[: len(stack)]), prod(left.shape[len(stack) + len(rows) :])
    left, right = left.reshape(count, -1, depth), right.reshape(count, depth, -1)
    table: Array = (left @ right if inner else left * right).reshape(shape)
    return table.transpose([*map(result.index, kept)])


def _log_sum_product(terms: Sequence[Term], scope: Scope, kept: Scope, _cells: int) -> Array:
    table = product(terms, [*kept, *(variable for variable in scope if variable not in kept)], np.add)
    return np.asarray(np.logaddexp.reduce(table.reshape(*table.shape[: len(kept)], -1), axis=-1))


def _whole_numbers(values: Array) -> Array:
    """Only ratios matter, and Python's integers are some thirty times as fast as its fractions."""
    entries = [Fraction(entry) for entry in values.ravel().tolist()]
    scale = lcm(*(entry.denominator for entry in entries))
    return np.array([e.numerator * (scale // e.denominator) for e in entries], object).reshape(values.shape)


def _logarithm(values: Array) -> Array:
    with np.errstate(divide="ignore"):
        return np.asarray(np.log(values.astype(float)))


def _exponential(values: Array) -> Array:
    return np.asarray(np.exp(values - max(values.max(), np.finfo(float).min)))


# The probabilities themselves, in whatever type they have, for where the factors are shown or kept.
LITERAL = Arithmetic(_sum_product, np.asarray)
EXACT = Arithmetic(_sum_product, _whole_numbers)
FLOAT = Arithmetic(
    _sum_product,
    lambda values: values.astype(float, copy=False),
    ties=lambda values, best: values >= best * (1 - RELATIVE_TOLERANCE),
)
LOGARITHMIC = Arithmetic(
    _log_sum_product, _logarithm, _exponential, lambda values, best: values >= best - RELATIVE_TOLERANCE, np.add
)
