"""Factors, and the arithmetics in which they are multiplied and summed."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bnspec.model.values import RELATIVE_TOLERANCE

Array = NDArray[Any]
# A variable of the network goes by its name, and a gate that encodes an event by a number.
Variable = str | int


class Factor(NamedTuple):
    """A table with one axis for each variable."""

    variables: tuple[Variable, ...]
    values: Array

    def observe(self, states: Mapping[Variable, int]) -> "Factor":
        """Return the slice in which these variables are in these states."""
        if states.keys().isdisjoint(self.variables):
            return self
        index = tuple(states.get(variable, slice(None)) for variable in self.variables)
        return Factor(tuple(v for v in self.variables if v not in states), self.values[(*index, ...)])

    def aligned(self, variables: Sequence[Variable]) -> Array:
        """Return the values with their axes in this order, and an axis of length 1 for each absent variable."""
        axis = {variable: index for index, variable in enumerate(self.variables)}
        shape = [self.values.shape[axis[v]] if v in axis else 1 for v in variables]
        return self.values.transpose([axis[v] for v in variables if v in axis]).reshape(shape)


class Arithmetic(NamedTuple):
    """How numbers are held: `encode` takes probabilities in, and `decode` gives numbers proportional to them."""

    times: np.ufunc
    plus: np.ufunc
    zero: float
    encode: Callable[[Array], Array]
    decode: Callable[[Array], Array]
    ties: Callable[[Array, Array], Array]

    def product(self, factors: Iterable[Factor], variables: Sequence[Variable]) -> Array:
        # The small ones first, so that the full shape is touched as few times as possible.
        tables = sorted((factor.aligned(variables) for factor in factors), key=np.size)
        return np.asarray(reduce(self.times, tables), tables[0].dtype)


def _logarithm(values: Array) -> Array:
    with np.errstate(divide="ignore"):
        return np.asarray(np.log(values.astype(float)))


def _exponential(values: Array) -> Array:
    return np.asarray(np.exp(values - values.max()))


EXACT = Arithmetic(np.multiply, np.add, 0, lambda a: a.astype(object), np.asarray, np.equal)
FLOAT = Arithmetic(
    np.multiply,
    np.add,
    0,
    lambda a: a.astype(float, copy=False),
    np.asarray,
    lambda values, best: values >= best * (1 - RELATIVE_TOLERANCE),
)
LOGARITHMIC = Arithmetic(
    np.add, np.logaddexp, -np.inf, _logarithm, _exponential, lambda values, best: values >= best - RELATIVE_TOLERANCE
)
