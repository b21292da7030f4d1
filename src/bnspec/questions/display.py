"""Values that read best as a table."""

from collections.abc import Mapping, Sequence, Set
from itertools import islice
from typing import Any

import numpy as np

from bnspec.mining.results import Columnar, Itemsets, Rules
from bnspec.model.answers import (
    Answer,
    Block,
    Interval,
    Items,
    Plot,
    Point,
    Rounded,
    Share,
    StateName,
    Table,
    Text,
    View,
)
from bnspec.model.measures import MEASURES, Cells, measure
from bnspec.model.notation import fraction
from bnspec.model.values import Factorization, Independence, Rule, ratio
from bnspec.questions.signature import Result
from bnspec.questions.verdicts import reason
from bnspec.structure.checked import CheckedRules

# A longer set goes into a table, one member a row.
_INLINE_MEMBERS = 12
_MOST_PLOTTED = 2_000
_MINED_MEASURES = ("support", "confidence", "lift", "leverage", "conviction")
_CHECKED_MEASURES = ("confidence", "lift")


def sortable(value: object) -> Sequence[str]:
    return value.sortable if isinstance(value, Columnar) else ()


def answer(question: str, result: Result, view: View) -> Answer:
    value = result.value
    picked = view.top is not None or view.sort is not None
    listed: Sequence[object] | None = None
    tables: list[Block] = []
    if isinstance(value, Columnar) and len(value):
        tables = columnar_blocks(value, view)
        listed = list(ranked(value, view.top or len(value), view.sort)) if picked else None
    elif isinstance(value, Mapping) and value:
        tables = [_distribution_table(value, view)]
    elif isinstance(value, Set) and not isinstance(value, Factorization):
        listed = list(islice(value, view.top)) if picked else None
        is_nested = any(isinstance(member, Set | Independence) for member in value)
        if not result.tabular and (is_nested or len(value) > min(_INLINE_MEMBERS, view.rows)):
            tables = [Table(("member",), [(member,) for member in islice(value, view.rows)], len(value))]
    blocks = [*tables, *result.explain(view)]
    return Answer(question, value, blocks, view, listed, tabular=result.tabular or bool(tables))


def ranked(found: Columnar[Any], most: int, sort: str | None) -> Columnar[Any]:
    """Rules go by lift, within their verdicts. Itemsets go level by level if all fit, and otherwise by count."""
    if sort:
        return found.top(most, [found.column(sort)])
    if isinstance(found, Itemsets):
        return found.top(most, [] if len(found) <= most else [found.column("count")])
    by_verdict = [-found.verdict_numbers()] if isinstance(found, CheckedRules) else []
    return found.top(most, [*by_verdict, found.column("lift"), found.column("confidence")])


def columnar_blocks(found: Columnar[Any], view: View) -> list[Block]:
    is_plotted = view.interactive and isinstance(found, Rules) and len(found) > 1 and view.is_first(("plot", id(found)))
    return [columnar_table(found, view), *([plot(found)] if is_plotted and isinstance(found, Rules) else [])]


def plot(rules: Rules) -> Plot:
    top = ranked(rules, _MOST_PLOTTED, None)
    assert isinstance(top, Rules)
    verdicts = [found.verdict for found in top.evidence()] if isinstance(top, CheckedRules) else [None] * len(top)
    measures = (top.column(name).tolist() for name in ("support", "confidence"))
    return Plot(list(map(Point, top, *measures, verdicts)), len(rules))


def columnar_table(found: Columnar[Any], view: View) -> Table:
    top = ranked(found, view.bulk_rows, view.sort)
    if isinstance(top, Rules):
        return _rule_table(top, view)._replace(total=len(found), bulk=True)
    assert isinstance(top, Itemsets)
    counted = zip(top, top.column("count").tolist(), top.rows().tolist(), strict=True)
    rows = [(Items(list(items)), count, Share(ratio(count, total))) for items, count, total in counted]
    return Table(("itemset", "count", "support"), rows, len(found), bulk=True)


def _rule_table(rules: Rules, view: View) -> Table:
    checked = isinstance(rules, CheckedRules)
    names = [name for name in MEASURES if name in (*(_CHECKED_MEASURES if checked else _MINED_MEASURES), view.sort)]

    def row(rule: Rule, cells: Cells) -> list[object]:
        values = [(name, measure(name, cells)) for name in names]
        shown = [
            Share(v) if n in ("support", "confidence") else Rounded(v, 4 if n == "leverage" else 2) for n, v in values
        ]
        return [Items(list(rule.antecedent)), Items(list(rule.consequent)), cells.both, *shown]

    whole = rules.cells()
    counted = np.column_stack([whole.both, whole.only_a, whole.only_b, whole.neither]).tolist()
    rows = [row(rule, Cells(*cells)) for rule, cells in zip(rules, counted, strict=True)]
    columns = ["antecedent", "consequent", "count", *names]
    if isinstance(rules, CheckedRules):
        columns += ["odds_ratio", "verdict", "why"]
        for cells, rule, found in zip(rows, rules, rules.evidence(), strict=True):
            several = len(rule.antecedent) + len(rule.consequent) > 2
            cells += [Interval(*found.adjusted[:3]), found.verdict, reason(found, several)]
    return Table(columns, rows)


def _distribution_table(value: Mapping[str, Any], view: View) -> Table:
    def rows_of(distribution: Mapping[str, Any]) -> list[tuple[object, ...]]:
        return [(StateName(state), share, Text(fraction(share) or "")) for state, share in distribution.items()]

    columns: tuple[str, ...] = ("state", "probability", "fraction")
    if any(isinstance(entry, Mapping) for entry in value.values()):
        columns = ("variable", *columns)
        rows = [(Text(name), *row) for name, entry in value.items() for row in rows_of(entry)]
    else:
        rows = rows_of(value)
    return Table(columns, rows[: view.top], len(rows))
