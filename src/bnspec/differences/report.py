"""The differences between two models, as sections of a report and as JSON."""

from collections.abc import Iterator, Mapping, Sequence, Set
from typing import Any

from bnspec.differences.models import Difference, Differences, is_unchanged
from bnspec.differences.networks import NetworkChanges
from bnspec.emit.json_output import value_json
from bnspec.model.answers import Block, Change, Items, Joined, Section, Sentence, Table, Text, Worked
from bnspec.model.events import having
from bnspec.model.formulas import Approximately
from bnspec.model.values import Number
from bnspec.working.problem import chance

_BLANK = Text("")
_EQUIVALENCE = {True: "diff_equivalent", False: "diff_not_equivalent", None: "diff_other_variables"}


def differences_json(found: Differences, uncompared: Sequence[str]) -> dict[str, Any]:
    """`changed` is null where only the files that were not compared could tell."""

    def placed(where: str, **fields: object) -> dict[str, object]:
        return {"where": where, **fields} if where else fields

    networks = found.networks.items()
    return {
        "changed": None if uncompared and not found.is_changed else found.is_changed,
        "not_compared": uncompared,
        "variables": [placed(where, **change._asdict()) for where, its in networks for change in its.variables],
        "edges": [
            placed(where, **{"from": edge.tail, "to": edge.head}, change=change)
            for where, its in networks
            for edge, change in its.edges
        ],
        "markov_equivalent": found.networks[""].is_equivalent,
        "entries": [
            placed(where, variable=outcome.variable, state=outcome.state, given=dict(given), old=old, new=new)
            for where, its in networks
            for outcome, given, old, new in its.entries
        ],
        "entry_count": sum(its.entry_count for _, its in networks),
        "statements": [
            placed(where, statement=statement, change=change, old=value_json(old), new=value_json(new))
            for where, statement, change, old, new in found.statements
        ],
        "answers": [
            placed(where, question=question, change=change, old=value_json(old), new=value_json(new))
            for where, question, change, old, new in found.answers
        ],
    }


def sections(found: Differences, uncompared: Sequence[str]) -> Iterator[Section]:
    """`uncompared` are the files that both sides read from one place, whatever they held before."""
    summary: list[Block] = []
    if not found.is_changed:
        summary.append(Sentence("diff_none_here" if uncompared else "diff_none"))
    if uncompared:
        summary.append(Sentence("diff_uncompared", files=Joined(list(map(Text, uncompared)), separator=", ")))
    if summary:
        yield _section("summary", "", *summary)
    for where, changes in found.networks.items():
        yield from _network_sections(where, changes)
    if found.statements:
        table = Table(["statement", "before", "after", "change"], list(map(_statement_row, found.statements)))
        yield _section("statements", "", table)
    if found.is_changed and found.answers:
        rows = [row for answer in found.answers for row in _rows(answer)]
        yield _section("answers", "", Table(["question", "before", "after", "change"], rows))


def _section(kind: str, where: str, *blocks: Block) -> Section:
    return Section(f"diff_{kind}", f"({where})" if where else "", {}, blocks)


def _network_sections(where: str, found: NetworkChanges) -> Iterator[Section]:
    if found.variables:
        rows = [
            [Items([name]), Sentence(f"diff_{change}"), Items(old), Items(new)]
            for name, change, old, new in found.variables
        ]
        is_reordered = any(change.change == "reordered" for change in found.variables)
        notes = [Sentence("diff_order_matters")] if is_reordered else []
        yield _section("variables", where, Table(["variable", "change", "before", "after"], rows), *notes)
    if found.edges:
        table = Table(["edge", "change"], [[edge, Sentence(f"diff_edge_{change}")] for edge, change in found.edges])
        yield _section("edges", where, table, Sentence(_EQUIVALENCE[found.is_equivalent]))
    if found.entries:
        entries = [
            [Worked(chance(having([outcome]), having(given))), *_moved(old, new)]
            for outcome, given, old, new in found.entries
        ]
        blocks: list[Block] = [Table(["entry", "before", "after", "change"], entries)]
        if found.entry_count > len(entries):
            blocks.append(Sentence("diff_cut", count=len(entries), total=found.entry_count))
        if not found.edges and found.is_equivalent:
            blocks.append(Sentence("diff_same_graph"))
        yield _section("tables", where, *blocks)


def _statement_row(found: Difference) -> list[object]:
    sides = [shown if isinstance(shown, Sentence) else Text(str(shown or "")) for shown in (found.old, found.new)]
    return [Text(_placed(found.where, found.subject)), *sides, Sentence(f"diff_statement_{found.change}")]


def _placed(where: str, text: str) -> str:
    return f"{where}: {text}" if where else text


def _rows(answer: Difference, label: str = "") -> Iterator[list[object]]:
    where, question, change, old, new = answer
    head = Text(_placed(where, question) + label)
    if change == "changed" and isinstance(old, Mapping) and isinstance(new, Mapping):
        for key, value in {**new, **old}.items():
            was, now = (side.get(key, 0 if _is_number(value) else None) for side in (old, new))
            if not is_unchanged(was, now):
                yield from _rows(answer._replace(old=was, new=now), f"{label}: {key}")
    elif change == "changed" and isinstance(old, Set) and isinstance(new, Set):
        one, other = frozenset(old), frozenset(new)
        lost, gained = [m for m in old if m not in other], [m for m in new if m not in one]
        yield [head, Joined(lost, 8), Joined(gained, 8), Sentence("diff_members", lost=len(lost), gained=len(gained))]
    elif change == "changed" and _is_number(old) and _is_number(new):
        yield [head, *_moved(old, new)]
    else:
        before, after = (
            _BLANK if change == absent else _brief(value) for absent, value in (("added", old), ("removed", new))
        )
        yield [head, before, after, Sentence(f"diff_answer_{change}")]


def _is_number(value: object) -> bool:
    return isinstance(value, Number) and not isinstance(value, bool)


def _brief(value: Any) -> object:
    is_long = isinstance(value, Mapping) or (isinstance(value, Set) and len(value) > 5)
    return Text("…") if is_long else Approximately(value) if _is_number(value) else value


def _moved(old: Number | None, new: Number | None) -> list[object]:
    if old is None or new is None:
        return [*(_BLANK if side is None else Approximately(side) for side in (old, new)), _BLANK]
    return [Approximately(old), Approximately(new), Change(new - old)]
