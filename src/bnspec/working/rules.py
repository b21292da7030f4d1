"""From itemsets to rules: every split, with its confidence."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations
from typing import TYPE_CHECKING, Any

from bnspec.data.counting import joint_counts
from bnspec.model.answers import Block, Heading, Sentence, Share, Table, Text, Threshold, View, Worked
from bnspec.model.events import CERTAIN, having
from bnspec.model.formulas import Ratio
from bnspec.model.measures import MEASURES, Cells
from bnspec.model.values import Item, OrderedSet, Rule
from bnspec.questions.display import ranked
from bnspec.questions.signature import Asked, Subject
from bnspec.working.apriori import gaps, selection
from bnspec.working.measures import worked_measure
from bnspec.working.registry import works

if TYPE_CHECKING:
    from bnspec.mining.mining import Mining

_MOST_ITEMSETS, _MOST_ITEMS = 12, 4


@works("rules", on=[Subject.MINING])
def splits(asked: Asked, view: View) -> Iterator[Block]:
    mining = asked.request.subject
    yield from rules(mining) if view.is_first((mining, "rules")) else [Sentence("worked_above")]


def rules(mining: "Mining") -> Iterator[Block]:
    sizes = mining.itemsets.column("size")
    chosen = mining.itemsets.take((sizes > 1) & (sizes <= _MOST_ITEMS))
    yield from selection(mining)
    yield Sentence("splits", confidence=Threshold(mining.options.min_confidence or 0))
    yield from gaps(mining)
    rows = (
        [row for itemset in ranked(chosen, _MOST_ITEMSETS, None) for row in _rows(mining, itemset)]
        if len(chosen)
        else []
    )
    if rows:
        kept = [index for index, row in enumerate(rows) if row[-1] == Sentence("split_kept")]
        yield Table(["itemset", "rule", "counts", "confidence", "outcome"], rows, marked=kept)
    if (total := int((sizes > 1).sum())) > (shown := min(len(chosen), _MOST_ITEMSETS)):
        yield Sentence("splits_cut", count=shown, total=total)
    if len(mining.rules):
        first: Any = ranked(mining.rules, 1, None)
        (rule,), found = first, first.cells()
        cells = Cells(*(int(column[0]) for column in (found.both, found.only_a, found.only_b, found.neither)))
        yield Heading(Sentence("measures_of", rule=rule))
        for name in MEASURES:
            yield from worked_measure(name, having(rule.antecedent), having(rule.consequent), CERTAIN, cells, True)


def _rows(mining: "Mining", itemset: frozenset[Item]) -> Iterator[list[object]]:
    """Moving an item to the consequent can only lower confidence, so a failure rules out every larger consequent."""
    options, failed = mining.options, list[Rule]()
    heading: object = itemset
    for size in range(1, min(len(itemset), (options.max_consequent or len(itemset)) + 1)):
        for right in map(OrderedSet, combinations(itemset, size)):
            rule = Rule(OrderedSet(item for item in itemset if item not in right), right)
            if cause := next((earlier for earlier in failed if earlier.consequent < right), None):
                yield [heading, rule, Text(""), Share(None), Sentence("split_skipped", rule=cause)]
            else:
                cells = Cells(*joint_counts(mining.data, [having(side) for side in rule])[0].ravel().tolist())
                both, left, lift = cells.both, cells.a, Fraction(*MEASURES["lift"](cells))
                if Fraction(both, left) < (options.min_confidence or 0):
                    failed.append(rule)
                outcome = (
                    "low"
                    if rule in failed
                    else "lift"
                    if lift < (options.min_lift or 0)
                    else "kept"
                    if rule in mining.rules
                    else "side"
                )
                yield [
                    heading,
                    rule,
                    Worked(Ratio(both, left)),
                    Share(Fraction(both, left)),
                    Sentence(f"split_{outcome}"),
                ]
            heading = Text("")
