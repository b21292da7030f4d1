"""The verdict on one pair of items, from its raw and adjusted odds ratios."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bnspec.kernels import Array
from bnspec.model.values import Edge, Item, Verdict
from bnspec.structure.independence import outcome_of
from bnspec.structure.odds import Estimate, FalseDiscoveries, deviations, informative, mantel_haenszel
from bnspec.structure.strata import Adjustment, PairTable

# An odds ratio below this is no association worth a name.
NEGLIGIBLE = 1.25
EXPLAINED = (Verdict.SPURIOUS, Verdict.REDUNDANT, Verdict.INDIRECT)
SURVIVING = (Verdict.DIRECT, Verdict.SUBSTITUTE, Verdict.REVERSED, Verdict.WEAK)
# In standard deviations: how far a stratum must lean before its sign is believed.
_CLEAR_SIGN = 3


class Measured(NamedTuple):
    """A pair under each adjustment that must agree, and in each data set that its own was selected from."""

    a: Item
    b: Item
    table: PairTable
    raw: Estimate
    adjusted: dict[Adjustment, Estimate]
    in_sources: Sequence[Estimate]


class Finding(NamedTuple):
    """A verdict and its evidence. The p-values of the estimates are adjusted for the number of pairs."""

    a: Item
    b: Item
    verdict: Verdict
    raw: Estimate
    adjusted: Estimate
    adjustment: Adjustment
    table: PairTable
    simpson: bool = False
    opposite_signs: bool = False
    in_source: Estimate | None = None
    # An item of the pair, and the conditioning variable that is nearly a copy of it.
    twins: tuple[Item, str] | None = None
    # The least stable of the learnt arrows that the verdict rests on, with its stability.
    shaky: tuple[Edge, float] | None = None
    # Neighbours that may be causes of the pair or effects of it, where the verdict turns on which.
    unplaced: tuple[str, ...] = ()

    @property
    def is_explained(self) -> bool:
        return self.verdict in EXPLAINED


class Judge:
    """Holds the thresholds, and the p-values of all frequent pairs, against which each one is adjusted."""

    def __init__(self, family: Sequence[Measured], alpha: float, min_effect: float) -> None:
        self._alpha, self._min_effect, self._pairs = alpha, min_effect, max(len(family), 1)
        self._raw = FalseDiscoveries(pair.raw.p for pair in family)
        self._adjusted = {
            sized: FalseDiscoveries(e.p for pair in family for how, e in pair.adjusted.items() if how.sized == sized)
            for sized in (False, True)
        }

    def finding(self, pair: Measured) -> Finding:
        """An explained pair comes back as `indirect`, for the graph to name more closely if it can."""
        raw = pair.raw._replace(p=self._raw.adjust(pair.raw.p))
        adjusted = {how: self._corrected(how, estimate) for how, estimate in pair.adjusted.items()}
        plain = next(iter(adjusted))
        strata = informative(pair.table.tables(plain))
        significant = all(estimate.p <= self._alpha for estimate in adjusted.values())
        explaining = [how for how, estimate in adjusted.items() if self._explains(raw, estimate)]
        absent = [estimate for estimate in pair.in_sources if estimate.furthest(raw.is_positive) < NEGLIGIBLE]
        opposite = self._has_opposite_signs(strata)
        is_negligible = raw.furthest(raw.is_positive) < NEGLIGIBLE

        if absent and raw.p <= self._alpha and not is_negligible:
            verdict = Verdict.SELECTION
        elif significant and all(estimate.low > self._min_effect for estimate in adjusted.values()):
            verdict = Verdict.DIRECT
        elif significant and all(estimate.high < 1 / self._min_effect for estimate in adjusted.values()):
            verdict = Verdict.SUBSTITUTE
        elif opposite:
            verdict = Verdict.WEAK
        elif is_negligible:
            verdict = Verdict.NEGLIGIBLE
        elif explaining:
            verdict = Verdict.INDIRECT
        elif significant and all(estimate.is_positive == raw.is_positive for estimate in adjusted.values()):
            verdict = Verdict.WEAK
        else:
            verdict = Verdict.INCONCLUSIVE

        if verdict is Verdict.INDIRECT:
            how, shown = self._shrink(pair.table, raw, explaining[-1], adjusted[explaining[-1]])
            # With nothing else held fixed, what explains it is that baskets too small to record were left out.
            how = how if how.given else how._replace(sized=True)
        else:
            how, shown = max(adjusted.items(), key=lambda entry: (entry[1].p, entry[0].sized))
        simpson = self._is_reversal(raw, adjusted[plain], strata)
        in_source = absent[0] if verdict is Verdict.SELECTION else None
        twins = pair.table.near_duplicate(plain.given) if verdict is Verdict.INCONCLUSIVE else None
        return Finding(pair.a, pair.b, verdict, raw, shown, how, pair.table, simpson, opposite, in_source, twins)

    def _corrected(self, how: Adjustment, estimate: Estimate) -> Estimate:
        return estimate._replace(p=self._adjusted[how.sized].adjust(estimate.p))

    def _explains(self, raw: Estimate, adjusted: Estimate) -> bool:
        if raw.p > self._alpha or raw.odds is None:
            return False
        bound = adjusted.furthest(raw.is_positive)
        # An empty cell makes the raw ratio infinite, and any bound would be below its root.
        strength = raw.odds if 0 < raw.odds < math.inf else raw.low or raw.high
        return bound < NEGLIGIBLE or (adjusted.p > self._alpha and bound < math.sqrt(max(strength, 1 / strength)))

    def _shrink(self, table: PairTable, raw: Estimate, how: Adjustment, shown: Estimate) -> tuple[Adjustment, Estimate]:
        """Drop from the adjustment whatever the explanation does not need, the least useful first."""

        def still_explaining(options: list[Adjustment]) -> list[tuple[Adjustment, Estimate]]:
            found = [(option, self._corrected(option, mantel_haenszel(table.tables(option)))) for option in options]
            # A smaller set that turns the association round has not explained it.
            vanished = not shown.clears(NEGLIGIBLE)
            kept = [(o, e) for o, e in found if self._explains(raw, e) and not (vanished and e.clears(NEGLIGIBLE))]
            return sorted(kept, key=lambda entry: entry[1].furthest(raw.is_positive))

        def without(variable: str) -> Adjustment:
            return how._replace(given=tuple(other for other in how.given if other != variable))

        spare = list(how.given)
        for option, _ in still_explaining([without(variable) for variable in spare]):
            variable = next(name for name in spare if name not in option.given)
            how, shown = next(iter(still_explaining([without(variable)])), (how, shown))
        return next(iter(still_explaining([how._replace(sized=False)] * (how.sized and bool(how.given)))), (how, shown))

    def _has_opposite_signs(self, strata: Array) -> bool:
        """The common odds ratio averages such strata away. A G-test does not."""
        if len(strata) < 2:
            return False
        deviation, variance = deviations(strata)
        clear = strata[np.abs(deviation) > _CLEAR_SIGN * np.sqrt(variance)]
        signs = {e.is_positive for cells in clear if (e := mantel_haenszel(cells[None])).clears(NEGLIGIBLE)}
        return (
            len(signs) == 2
            and outcome_of(strata.astype(np.int64).reshape(-1, 2, 2), "g").p * self._pairs <= self._alpha
        )

    def _is_reversal(self, raw: Estimate, adjusted: Estimate, strata: Array) -> bool:
        """Simpson's paradox: the whole leans one way and its strata the other, by more than noise."""

        def leans(estimate: Estimate) -> bool:
            return estimate.odds is not None and not 1 / NEGLIGIBLE < estimate.odds < NEGLIGIBLE

        if raw.is_positive == adjusted.is_positive or not (leans(raw) or raw.p <= self._alpha):
            return False
        unanimous = len(strata) > 1 and bool(((deviations(strata)[0] > 0) == adjusted.is_positive).all())
        return adjusted.p <= self._alpha or (unanimous and leans(adjusted))
