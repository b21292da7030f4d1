"""The independence questions that PC asks, answered from data by G-tests."""

from collections.abc import Sequence
from functools import cache
from math import comb

import numpy as np

from bnspec.data.bitsets import state_bits
from bnspec.data.store import Data
from bnspec.kernels import Array
from bnspec.structure import contingency
from bnspec.structure.independence import LEAST_EXPECTED
from bnspec.workspace.threads import in_parallel, threads_for

# For one end of one edge, at one size. Past it, only the neighbours most associated with both ends are tried.
QUICK_SETS = 300
THOROUGH_SETS = 50_000
_BYTES_A_PAIR = 10


class DataOracle:
    """A `textbook` test counts the degrees of freedom of empty strata too, as other implementations of PC do.

    Otherwise only cells that can vary count, and a set that leaves none, such as a copy of x, separates nothing.
    """

    def __init__(self, data: Data, variables: Sequence[str], alpha: float, textbook: bool = False) -> None:
        what = f"the associations of {len(variables):,} variables"
        data.workspace.budget.require(_BYTES_A_PAIR * len(variables) ** 2, what, "filter with a higher `min_support`")
        self.columns = state_bits(data, variables)
        self.narrowed: set[tuple[int, int]] = set()
        self._textbook, self._sets = textbook, THOROUGH_SETS if textbook else QUICK_SETS
        self._critical = _critical_values(alpha)
        count = len(variables)
        self._work = count * self.columns.bits.size * 4
        self.threads = threads_for(self._work // 200)
        self.strength, self._expected = np.zeros((count, count), np.float32), np.zeros((count, count), np.float32)
        kernel = contingency.pair_strengths.sized(self._work)
        batches = [np.arange(start, count, 1 + count // 16) for start in range(1 + count // 16)]
        arguments = (self._critical, self.strength, self._expected)
        in_parallel(lambda xs: kernel(*self.columns, xs, *arguments), batches, self.threads)

    def dependent(self) -> Array:
        return self.strength >= 1

    def can_tell(self, x: int, y: int) -> bool:
        return bool(self._expected[x, y] >= LEAST_EXPECTED)

    def separator(self, x: int, y: int, candidates: Sequence[int], size: int) -> tuple[int, ...] | None:
        ranked = np.array(candidates)
        ranked = ranked[np.argsort(-np.minimum(self.strength[x, ranked], self.strength[y, ranked]), kind="stable")]
        bits, _, first, complete = self.columns
        chosen = np.empty(size, np.int64)
        kernel = contingency.first_separator.sized(self._work)
        most = _most_candidates(size, self._sets)
        if kernel(bits, first, complete, x, y, ranked[:most], self._critical, self._textbook, chosen):
            return tuple(ranked[chosen].tolist())
        if len(ranked) > most:
            self.narrowed.add((min(x, y), max(x, y)))
        return None


@cache
def _critical_values(alpha: float) -> Array:
    from scipy.special import chdtri

    return np.asarray(chdtri(np.arange(contingency.MAX_CELLS + 1).clip(1), alpha))


@cache
def _most_candidates(size: int, sets: int) -> int:
    return next(count for count in range(size, size + sets + 1) if comb(count + 1, size) > sets)
