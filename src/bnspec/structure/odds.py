"""Stratified two-by-two tables: the common odds ratio, its test, and control of false discoveries."""

import math
from collections.abc import Iterable
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from bnspec.kernels import Array

_Z_90 = NormalDist().inv_cdf(0.95)


class Estimate(NamedTuple):
    """An odds ratio with its 90% interval, and the test of it. `odds` is None where no stratum is informative."""

    odds: float | None
    low: float
    high: float
    statistic: float
    p: float

    @property
    def is_positive(self) -> bool:
        return self.odds is None or self.odds >= 1

    def furthest(self, positive: bool) -> float:
        """The most that the association could be in this direction, as a ratio above 1."""
        return self.high if positive else 1 / self.low if self.low else math.inf

    def clears(self, ratio: float) -> bool:
        return self.low > ratio or self.high < 1 / ratio


def informative(tables: Array) -> Array:
    """Keep the strata in which both items vary. A row of `tables` is (both, only a, only b, neither)."""
    a, b, c, d = tables.T
    return np.asarray(tables[(a + b > 0) & (c + d > 0) & (a + c > 0) & (b + d > 0)], float)


def deviations(tables: Array) -> tuple[Array, Array]:
    """Return how far each informative stratum is from independence, and the variance of that."""
    a, b, c, d = tables.T
    n = a + b + c + d
    return (a * d - b * c) / n, (a + b) * (c + d) * (a + c) * (b + d) / (n * n * (n - 1))


def mantel_haenszel(tables: Array) -> Estimate:
    """Return the Mantel-Haenszel odds ratio, with the Cochran-Mantel-Haenszel test and no continuity correction.

    The interval is that of Robins, Breslow and Greenland (1986). Where the ratio is 0 or infinite, the
    finite bound comes from half a case in each cell, shared out among the strata.

    >>> round(mantel_haenszel(np.array([[81, 6, 234, 36], [192, 71, 55, 25]])).odds, 3)
    1.447
    """
    tables = informative(tables)
    if not len(tables):
        return Estimate(None, 0.0, math.inf, 0.0, 1.0)
    deviation, variance = deviations(tables)
    statistic = float(deviation.sum() ** 2 / variance.sum())
    p = math.erfc(math.sqrt(statistic / 2))
    if not (tables[:, 1] * tables[:, 2]).any():
        return Estimate(math.inf, _interval(tables + 0.5 / len(tables))[1], math.inf, statistic, p)
    if not (tables[:, 0] * tables[:, 3]).any():
        return Estimate(0.0, 0.0, _interval(tables + 0.5 / len(tables))[2], statistic, p)
    return Estimate(*_interval(tables), statistic, p)


def _interval(tables: Array) -> tuple[float, float, float]:
    a, b, c, d = tables.T
    n = a + b + c + d
    with_, against, agreeing = a * d / n, b * c / n, (a + d) / n
    r, s = float(with_.sum()), float(against.sum())
    weight_r, weight_s = float(agreeing @ with_), float(agreeing @ against)
    variance = (weight_r / r**2 + (weight_s + r - weight_r) / (r * s) + (s - weight_s) / s**2) / 2
    spread = math.exp(min(_Z_90 * math.sqrt(variance), 700))
    return r / s, r / s / spread, r / s * spread


class FalseDiscoveries:
    """Benjamini and Hochberg's (1995) adjustment for one family of tests.

    >>> FalseDiscoveries([0.01, 0.04, 0.03]).adjust(0.03)
    0.04
    """

    def __init__(self, family: Iterable[float]) -> None:
        self._sorted = np.sort(np.fromiter(family, float))
        scaled = self._sorted * len(self._sorted) / np.arange(1, len(self._sorted) + 1)
        self._adjusted = np.append(np.minimum.accumulate(scaled[::-1])[::-1], 1.0)

    def adjust(self, p: float) -> float:
        """A p-value from outside the family is ranked as if it had joined it."""
        rank = int(np.searchsorted(self._sorted, p))
        return max(p, min(p * len(self._sorted) / (rank + 1), float(self._adjusted[rank])))
