"""A named test of conditional independence on data."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from bnspec.data.counting import Tally, group, tally
from bnspec.data.store import Data
from bnspec.kernels import Array
from bnspec.model.errors import TooLargeError, TooLittleDataError, require_disjoint
from bnspec.structure import contingency

# Below this expected count the chi-squared approximation is not to be trusted (Cochran 1954).
LEAST_EXPECTED = 5
# A p-value this small stands however poor the approximation is.
_BEYOND_DOUBT = 1e-8
_MAX_CELLS = 2**27


class Outcome(NamedTuple):
    statistic: float
    freedom: int
    p: float
    expected: float
    rows: int
    left_out: int = 0

    @property
    def least_expected(self) -> float:
        return min(self.expected, self.rows / max(self.freedom, 1))

    @property
    def is_reliable(self) -> bool:
        return self.least_expected >= LEAST_EXPECTED or (self.p < _BEYOND_DOUBT and self.rows > self.freedom)


def independence(data: Data, xs: Collection[str], ys: Collection[str], given: Collection[str], test: str) -> Outcome:
    """Test whether `xs` and `ys` are independent in each stratum of `given`, with `g` or `chi2`.

    Raises `TooLittleDataError` where a large p-value would only mean that the test has no power.
    """
    outcome = run_test(data, xs, ys, given, test)
    if not outcome.is_reliable:
        raise TooLittleDataError(outcome.rows, outcome.least_expected)
    return outcome


def run_test(data: Data, xs: Collection[str], ys: Collection[str], given: Collection[str], test: str) -> Outcome:
    require_disjoint(xs, ys, given)
    return outcome_in(tally(data, [*given, *xs, *ys]), xs, ys, given, test)


def outcome_in(found: Tally, xs: Collection[str], ys: Collection[str], given: Collection[str], test: str) -> Outcome:
    axes = [group([found.states[name] for name in names], len(found.counts)) for names in (given, xs, ys)]
    shape = [length for _, length in axes]
    if shape[0] * shape[1] * shape[2] > _MAX_CELLS:
        raise TooLargeError(
            "cells in one table", shape[0] * shape[1] * shape[2], _MAX_CELLS, "put the values in `bins`"
        )
    table = np.zeros(shape, np.int64)
    table[tuple(index for index, _ in axes)] = found.counts
    return outcome_of(table, test)._replace(left_out=found.left_out)


def outcome_of(table: Array, test: str) -> Outcome:
    from scipy.special import chdtrc

    value, freedom, expected = contingency.statistic.sized(table.size)(table, test == "chi2")
    p = float(chdtrc(freedom, value)) if freedom else 1.0
    return Outcome(float(value), int(freedom), p, float(expected), int(table.sum()))
