"""`bn diff`."""

import json
import os
import sys
from argparse import Namespace
from collections.abc import Iterator, Mapping, Set
from pathlib import Path
from typing import Any

from bnspec.cli.listing import Findings
from bnspec.cli.progress import showing_progress
from bnspec.compiler.failures import located
from bnspec.compiler.operators import same
from bnspec.compiler.pipeline import compile_variants
from bnspec.compiler.sources import read_source
from bnspec.diagnostics import Source, each, start_of
from bnspec.differences import AnswerChange, Differences, Version, differences
from bnspec.emit.json_output import diagnostic_json, value_json
from bnspec.model.answers import Answer, Block, Change, Items, Joined, Report, Section, Sentence, Table, Text, Worked
from bnspec.model.events import having
from bnspec.model.formulas import Approximately
from bnspec.model.values import Number, OrderedSet
from bnspec.questions.signature import Subject
from bnspec.syntax.parser import on_one_line
from bnspec.working.problem import chance

_BLANK = Text("")


def diff(options: Namespace) -> int:
    findings, found = Findings(options.new), None
    with showing_progress(), findings, located(start_of(options.new)):
        old, new = each(lambda path: _evaluated(path, options, findings), (options.old, options.new))
        found = differences(old, new, options.top or sys.maxsize * (options.format == "json") or 20)
    if options.format == "json":
        document = {
            "diagnostics": list(map(diagnostic_json, findings.in_order())),
            **(_as_json(found) if found else {}),
        }
        sys.stdout.write(json.dumps(document, ensure_ascii=False, allow_nan=False) + "\n")
    elif found:
        from bnspec.emit.documents import render

        title = str(_home(options) or f"{options.old} → {options.new}")
        sys.stdout.write(str(render(Report(title, options.locale or "en", list(_sections(found))), options.format)))
    else:
        findings.show(sys.stderr)
    return int(found is None or (options.exit_code and found.is_changed))


def _home(options: Namespace) -> Path | None:
    """git hands a difftool temporary copies, and tells it in `BASE` where the file really is."""
    base = os.environ.get("BASE") if "GIT_DIFF_PATH_TOTAL" in os.environ else None
    home: Path | None = options.home or (Path(base) if base else None)
    return home


def _evaluated(path: Path, options: Namespace, findings: Findings) -> Version:
    """A false assert is what a change often leads to, so it does not stop the comparison."""
    is_absent = str(path) in (os.devnull, "/dev/null")
    source = Source(str(path), "") if is_absent else read_source(path)
    home = Path("absent.bn") if is_absent else _home(options) or path
    spec = next(compile_variants(home, options.grants, source=source))
    outcome = spec.run(None)
    findings.add(*(found for found in outcome.diagnostics if found.severity == "error" and found.code != "E401"))
    stated = [Answer(f"assert {on_one_line(check.statement.condition.span)}", check.passed) for check in outcome.checks]
    findings.raise_any()
    for name, scope in spec.unit.environment.scopes.items():
        if scope.kind is Subject.GRAPH:
            stated.append(Answer(f"graph {name}", OrderedSet([*spec[name].states, *spec[name].edges()])))
    return Version(spec.network, outcome.report, Report("", "en", answers=stated))


def _as_json(found: Differences) -> dict[str, Any]:
    return {
        "changed": found.is_changed,
        "variables": [change._asdict() for change in found.variables],
        "edges": [{"from": edge.tail, "to": edge.head, "change": change} for edge, change in found.edges],
        "markov_equivalent": found.is_equivalent,
        "entries": [
            {"variable": outcome.variable, "state": outcome.state, "given": dict(given), "old": old, "new": new}
            for outcome, given, old, new in found.entries
        ],
        "entry_count": found.entry_count,
        "answers": [
            {"question": question, "change": change, "old": value_json(old), "new": value_json(new)}
            for question, change, old, new in found.answers
        ],
    }


def _sections(found: Differences) -> Iterator[Section]:
    def section(kind: str, *blocks: Block) -> Section:
        return Section(f"diff_{kind}", "", {}, blocks)

    if not found.is_changed:
        yield section("summary", Sentence("diff_none"))
    if found.variables:
        rows = [
            [Items([name]), Sentence(f"diff_{change}"), Items(old), Items(new)]
            for name, change, old, new in found.variables
        ]
        yield section("variables", Table(["variable", "change", "before", "after"], rows))
    if found.edges:
        verdict = {True: "diff_equivalent", False: "diff_not_equivalent", None: "diff_other_variables"}[
            found.is_equivalent
        ]
        yield section(
            "edges",
            Table(["edge", "change"], [[e, Sentence(f"diff_edge_{c}")] for e, c in found.edges]),
            Sentence(verdict),
        )
    if found.entries:
        entries = [
            [Worked(chance(having([o]), having(given))), *_moved(old, new)] for o, given, old, new in found.entries
        ]
        cut = [Sentence("diff_cut", count=len(entries), total=found.entry_count)] * (found.entry_count > len(entries))
        same_graph = [Sentence("diff_same_graph")] * (not found.edges and bool(found.is_equivalent))
        yield section("tables", Table(["entry", "before", "after", "change"], entries), *cut, *same_graph)
    if found.is_changed and found.answers:
        yield section(
            "answers", Table(["question", "before", "after", "change"], [r for a in found.answers for r in _rows(a)])
        )


def _rows(answer: AnswerChange, label: str = "") -> Iterator[list[object]]:
    question, change, old, new = answer
    head = Text(question + label)
    if change == "changed" and isinstance(old, Mapping) and isinstance(new, Mapping):
        for key, value in {**new, **old}.items():
            was, now = (side.get(key, 0 if _is_number(value) else None) for side in (old, new))
            if not same(was, now):
                yield from _rows(AnswerChange(question, change, was, now), f"{label}: {key}")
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
