"""A pair of items, cross-tabulated within the strata of other variables and of basket size."""

import math
from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from bnspec.data.counting import Tally, group, tallies
from bnspec.data.store import Data
from bnspec.kernels import Array
from bnspec.model.events import BASKET_SIZE
from bnspec.model.measures import Cells
from bnspec.model.values import TRUE, Item, is_boolean, item_of, state_of

_EXACT_SIZES = 8
_BIN_GROWTH = 1.2
# A near-duplicate mispredicts an item in fewer rows than this share of those that hold it (or lack it, if fewer).
_NEARLY_ALWAYS = 0.1


class Adjustment(NamedTuple):
    """What is held fixed: some variables, and perhaps the number of other items in the basket."""

    given: tuple[str, ...] = ()
    sized: bool = False


class Stratum(NamedTuple):
    states: list[Item]
    other_items: tuple[int, int] | None
    cells: Cells


class PairTable:
    """Counted once under the widest adjustment. Any narrower one is then a matter of adding up."""

    def __init__(self, data: Data, a: Item, b: Item, widest: Adjustment, found: Tally) -> None:
        self._data, self._pair = data, (a, b)
        pair = [state_of(a), state_of(b)]
        self._states, self._counts, self.left_out = found
        has_a, has_b = (self._states[variable] == data.states[variable].index(state) for variable, state in pair)
        self._cell = 2 * ~has_a + ~has_b
        self._comparable = self._counts
        if widest.sized:
            beside_pair = self._states[BASKET_SIZE] - sum(self._present(variable) for variable, _ in pair)
            # Always without all of the widest set, or a variable that is let go would come back in as basket size.
            self._others = np.asarray(beside_pair - sum(map(self._present, widest.given)))
            # Without the pair some baskets would be too small to be recorded, so one of their cells is empty by design.
            self._comparable = self._counts * (beside_pair >= data.smallest_basket)

    def whole(self) -> Array:
        """Return the one table of all the rows, as mining saw them."""
        return np.bincount(self._cell, self._counts, 4).astype(np.int64)[None]

    def tables(self, adjustment: Adjustment) -> Array:
        """Return a row (both, only a, only b, neither) for each stratum."""
        return self._stratify(adjustment)[1]

    def strata(self, adjustment: Adjustment) -> list[Stratum]:
        numbers, tables = self._stratify(adjustment)
        found = []
        for number, cells in enumerate(tables.tolist()):
            members = np.flatnonzero(numbers == number)
            states = [item_of(z, self._data.states[z][self._states[z][members[0]]]) for z in adjustment.given]
            sizes = self._others[members].tolist() if adjustment.sized else None
            found.append(Stratum(states, sizes and (min(sizes), max(sizes)), Cells(*cells)))
        return [stratum for stratum in found if stratum.cells.total]

    def near_duplicate(self, given: Sequence[str]) -> tuple[Item, str] | None:
        """Find an item of the pair that one of these variables all but determines, which leaves nothing to compare."""
        for variable, (item, has) in product(
            given, zip(self._pair, (self._cell < 2, self._cell % 2 == 0), strict=True)
        ):
            states = self._states[variable]
            split = np.bincount(2 * states + has, self._counts, 2 * int(states.max(initial=0)) + 2).reshape(-1, 2)
            if split.min(axis=1).sum() < _NEARLY_ALWAYS * split.sum(axis=0).min():
                return item, variable
        return None

    def _stratify(self, adjustment: Adjustment) -> tuple[Array, Array]:
        columns, weights = [self._states[variable] for variable in adjustment.given], self._comparable
        if adjustment.sized:
            others = self._others
            growth = np.log(np.maximum(others, _EXACT_SIZES) / _EXACT_SIZES) / math.log(_BIN_GROWTH)
            columns.append(np.minimum(others, _EXACT_SIZES) + growth.astype(int))
        numbers, count = group(columns, len(weights))
        return numbers, np.bincount(4 * numbers + self._cell, weights, 4 * count).astype(np.int64).reshape(count, 4)

    def _present(self, variable: str) -> Array | int:
        """How much this variable adds to the size of a basket."""
        states = self._data.states[variable]
        if variable in self._data.context:
            return 0
        return (self._states[variable] == states.index(TRUE)).astype(int) if is_boolean(states) else 1


def pair_tables(data: Data, pairs: Sequence[tuple[Item, Item, Adjustment]]) -> Iterator[PairTable]:
    """Count many pairs, each under its widest adjustment, in few passes over the data."""
    families = [
        [state_of(a).variable, state_of(b).variable, *widest.given, *[BASKET_SIZE] * widest.sized]
        for a, b, widest in pairs
    ]
    return (PairTable(data, *pair, found) for pair, found in zip(pairs, tallies(data, families), strict=True))


def adjustments(given: Sequence[str], sized: bool) -> list[Adjustment]:
    """Basket size is a common cause of most pairs, but also an effect of their children. So both views count."""
    return [Adjustment(tuple(given)), *[Adjustment(tuple(given), True)] * sized]
