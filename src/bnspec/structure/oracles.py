"""The independence questions that PC asks, answered from data by G-tests."""

from collections.abc import Sequence
from functools import cache
from math import comb

import numpy as np

from bnspec.data.bitsets import state_bits
from bnspec.data.kernels import Array, in_parallel, threads_for
from bnspec.data.store import Data
from bnspec.structure import contingency
from bnspec.structure.independence import LEAST_EXPECTED

# For one end of one edge, at one size. Past it, only the neighbours most associated with both ends are tried.
MAX_SETS = 300


class DataOracle:
    def __init__(self, data: Data, variables: Sequence[str], alpha: float) -> None:
        from scipy.special import chdtri

        self.columns = state_bits(data, variables)
        self.narrowed: set[tuple[int, int]] = set()
        self._critical = chdtri(np.arange(contingency.MAX_CELLS + 1).clip(1), alpha)
        count = len(variables)
        self._work = count * self.columns.bits.size * 4
        self.threads = threads_for(self._work // 8)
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
        if kernel(bits, first, complete, x, y, ranked[: _most_candidates(size)], self._critical, chosen):
            return tuple(ranked[chosen].tolist())
        if len(ranked) > _most_candidates(size):
            self.narrowed.add((min(x, y), max(x, y)))
        return None


@cache
def _most_candidates(size: int) -> int:
    return next(count for count in range(size, size + MAX_SETS + 1) if comb(count + 1, size) > MAX_SETS)
