"""A named test of conditional independence on data."""

from collections.abc import Collection
from math import prod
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
    return outcome_of(crossed(found, xs, ys, given), test)._replace(left_out=found.left_out)


def crossed(found: Tally, xs: Collection[str], ys: Collection[str], given: Collection[str]) -> Array:
    """Return the counts with an axis each for the combinations of `given`, of `xs` and of `ys` that occur."""
    axes = [group([found.states[name] for name in names], len(found.counts)) for names in (given, xs, ys)]
    shape = [length for _, length in axes]
    if prod(shape) > _MAX_CELLS:
        raise TooLargeError("cells in one table", prod(shape), _MAX_CELLS, "put the values in `bins`")
    table = np.zeros(shape, np.int64)
    table[tuple(index for index, _ in axes)] = found.counts
    return table


def outcome_of(table: Array, test: str) -> Outcome:
    from scipy.special import chdtrc

    value, freedom, expected = contingency.statistic.sized(table.size)(table, test == "chi2")
    p = float(chdtrc(freedom, value)) if freedom else 1.0
    return Outcome(float(value), int(freedom), p, float(expected), int(table.sum()))


def sparse_outcome_of(table: Array, test: str) -> Outcome:
    """Test a table with many small cells, in which the plain statistic would find a dependence that is not there.

    Rare rows and columns are pooled until every expected count is large enough, and G gets Williams' correction
    (1976). Both look only at the margins, and so favour neither answer.
    """
    from scipy.special import chdtrc

    pooled = _pooled(table.transpose(0, 2, 1), np.full(len(table), 2 * LEAST_EXPECTED)).transpose(0, 2, 1)
    rows, totals = pooled.sum(axis=2), pooled.sum(axis=(1, 2))
    rarest = rows.min(axis=1, where=rows > 0, initial=max(int(totals.max(initial=0)), 1))
    pooled = _pooled(pooled, LEAST_EXPECTED * totals / rarest)
    outcome = outcome_of(pooled, test)
    if test != "g" or not outcome.freedom:
        return outcome
    across, down = (totals * _reciprocals(pooled.sum(axis=axis)).sum(axis=1) - 1 for axis in (1, 2))
    statistic = outcome.statistic / (1 + float((across * down * _reciprocals(totals)).sum()) / (6 * outcome.freedom))
    return outcome._replace(statistic=statistic, p=float(chdtrc(outcome.freedom, statistic)))


def _pooled(table: Array, least: Array) -> Array:
    """In each stratum, add up the columns whose totals are under `least`, and drop their sum if it is still so."""
    is_rare = table.sum(axis=1, keepdims=True) < least[:, None, None]
    rest = (table * is_rare).sum(axis=2, keepdims=True)
    rest *= rest.sum(axis=1, keepdims=True) >= least[:, None, None]
    return np.ascontiguousarray(np.concatenate([table * ~is_rare, rest], axis=2))


def _reciprocals(counts: Array) -> Array:
    return np.asarray(np.divide(1, counts, out=np.zeros(counts.shape), where=counts > 0))
