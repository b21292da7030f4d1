"""Rules with their verdicts."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Self

import numpy as np

from bnspec.kernels import Array
from bnspec.mining.results import Rules
from bnspec.model.notation import label, show
from bnspec.model.values import Verdict
from bnspec.structure.verdicts import Finding

if TYPE_CHECKING:
    import polars as pl

# A rule with several items takes the verdict of its pair that comes first here.
WEAKEST_FIRST = (
    *(Verdict.SUBSTITUTE, Verdict.SELECTION, Verdict.SPURIOUS, Verdict.REDUNDANT, Verdict.INDIRECT),
    *(Verdict.NEGLIGIBLE, Verdict.INCONCLUSIVE, Verdict.WEAK, Verdict.REVERSED, Verdict.DIRECT),
)


def weakness(finding: Finding) -> tuple[int, float]:
    """Within a verdict, the pair with the least certain association is the weakest."""
    return WEAKEST_FIRST.index(finding.verdict), finding.adjusted.low


class CheckedRules(Rules):
    """A fourth column of `nodes` indexes `findings`, at the rule's weakest pair."""

    def __init__(self, rules: Rules, findings: Sequence[Finding]) -> None:
        """`findings` holds each frequent pair in both directions."""
        self.findings = sorted(findings, key=weakness)
        super().__init__(rules.tree, np.column_stack([rules.nodes, self._weakest_pairs(rules)]), rules.recounted)

    def _weakest_pairs(self, rules: Rules) -> Array:
        numbers = rules.tree.data.item_numbers
        keys = np.array([numbers[found.a] * len(numbers) + numbers[found.b] for found in self.findings], np.int64)
        by_key = np.argsort(keys)
        left, right = (rules.tree.item_numbers(rules.nodes[:, side]) for side in (1, 2))
        weakest = np.full(len(rules), len(keys), np.int32)
        for i in range(int(left.lengths.max(initial=0))):
            rows = np.flatnonzero(left.lengths > i)
            for j in range(int(right.lengths.max(initial=0))):
                rows = rows[right.lengths[rows] > j]
                wanted = (
                    left.values[left.offsets[rows] + i] * np.int64(len(numbers)) + right.values[right.offsets[rows] + j]
                )
                weakest[rows] = np.minimum(weakest[rows], by_key[np.searchsorted(keys, wanted, sorter=by_key)])
        return weakest

    def verdict_numbers(self) -> Array:
        """Return each rule's verdict as its place in `Verdict`."""
        place = {verdict: number for number, verdict in enumerate(Verdict)}
        return np.array([place[finding.verdict] for finding in self.findings], np.int64)[self.nodes[:, 3]]

    def tally(self) -> dict[Verdict, int]:
        return dict(zip(Verdict, np.bincount(self.verdict_numbers(), minlength=len(Verdict)).tolist(), strict=True))

    def having(self, *verdicts: Verdict) -> Self:
        return self.take(np.isin(self.verdict_numbers(), [list(Verdict).index(verdict) for verdict in verdicts]))

    def evidence(self) -> list[Finding]:
        return [self.findings[index] for index in self.nodes[:, 3].tolist()]

    def to_frame(self, joined: bool = False) -> "pl.DataFrame":
        """As for mined rules, with the verdict and the evidence on the weakest pair."""
        import polars as pl

        texts = dict.fromkeys(["verdict", "pair", "given", "near_duplicate", "unstable_arrow"], pl.String)
        numbers = ["statistic", "p_adjusted", "raw_odds_ratio", "odds_ratio", "odds_ratio_low", "odds_ratio_high"]
        flags = dict.fromkeys(["size_adjusted", "simpson", "opposite_signs"], pl.Boolean)
        rows = [
            (
                *(
                    str(found.verdict),
                    f"{label(found.a)}, {label(found.b)}",
                    ", ".join(map(label, found.adjustment.given)),
                ),
                *(found.twins and found.twins[1], found.shaky and show(found.shaky[0])),
                *(found.adjusted.statistic, found.adjusted.p, found.raw.odds, *found.adjusted[:3]),
                *(found.adjustment.sized, found.simpson, found.opposite_signs),
            )
            for found in self.findings
        ]
        evidence = pl.DataFrame(rows, {**texts, **dict.fromkeys(numbers, pl.Float64), **flags}, orient="row")
        return super().to_frame(joined).hstack(evidence[self.nodes[:, 3]])
