"""A rule's measures: the formula, the numbers, and what the result says."""

from collections.abc import Iterator, Sequence
from itertools import product
from math import inf, prod
from typing import Any

from bnspec.data.counting import joint_counts
from bnspec.graphs.separators import adjustment
from bnspec.inference.network import Network
from bnspec.model.answers import Block, Heading, Items, Passage, Rounded, Sentence, Share, Table, Text, View, Worked
from bnspec.model.errors import ImpossibleEvidenceError
from bnspec.model.events import BASKET_SIZE, CERTAIN, And, Event, Is, Not, all_of, conjuncts, variables_of
from bnspec.model.formulas import BESIDE, IMPLIES, MINUS, TIMES, Apply, Outcome, Ratio, Series, equation
from bnspec.model.measures import MEASURES, Cells, measure
from bnspec.model.values import Number, equal, ratio
from bnspec.questions.signature import Asked
from bnspec.working.probability import intervened, tally
from bnspec.working.problem import chance
from bnspec.working.registry import works

_MOST_STRATA = 12


@works(*(name for name in MEASURES if name != "support"))
def rule_measure(asked: Asked, _: View) -> Iterator[Block]:
    (a, b), subject, given = asked.arguments[0], asked.request.subject, asked.request.given.event
    if isinstance(subject, Network):
        subject, given = yield from intervened(subject, asked.request.given)
    cells, left_out = _cells(subject, a, b, given)
    is_counted = not isinstance(subject, Network)
    yield Sentence("cells_counted" if is_counted else "cells_inferred")
    yield from [Sentence("cells_given", given=Worked(given))] * (given != CERTAIN)
    yield from [Sentence("left_out_missing", count=left_out)] * bool(left_out)
    rows: list[list[object]] = [
        [Worked(a), *map(Worked, (cells.both, cells.only_a, cells.a))],
        [Worked(Not(a)), *map(Worked, (cells.only_b, cells.neither, cells.not_a))],
        [Sentence("total"), *map(Worked, (cells.b, cells.not_b, cells.total))],
    ]
    yield Table(["blank", Worked(b), Worked(Not(b)), "total"], rows)
    yield from worked_measure(asked.name, a, b, given, cells, is_counted)
    if asked.name == "lift" and not asked.request.given.do:
        yield from _strata(subject, a, b, given)


def _cells(subject: Any, a: Event, b: Event, given: Event) -> tuple[Cells, int]:
    if isinstance(subject, Network):
        weights = subject.joint([a, b], given).ravel().tolist()
        return Cells(*(ratio(weight, sum(weights)) for weight in weights)), 0
    table, left_out = joint_counts(subject, [a, b], given)
    return Cells(*table.ravel().tolist()), left_out


def worked_measure(name: str, a: Event, b: Event, given: Event, cells: Cells, is_counted: bool) -> Iterator[Block]:
    def p(event: Event, *conditions: Event) -> object:
        return chance(event, all_of([*conditions, given]))

    def share(part: Number) -> object:
        return Ratio(part, cells.total) if is_counted else part

    c, both = cells, all_of([a, b])
    definition, numbers = {
        "support": (p(both), share(c.both)),
        "confidence": (
            Ratio(tally(both, given), tally(a, given)) if is_counted else Ratio(p(both), p(a)),
            Ratio(c.both, c.a),
        ),
        "lift": (Ratio(p(b, a), p(b)), Ratio(Ratio(c.both, c.a), share(c.b))),
        "leverage": (
            Series(MINUS, [p(both), Series(BESIDE, [p(a), p(b)])]),
            Series(MINUS, [share(c.both), Series(TIMES, [share(c.a), share(c.b)])]),
        ),
        "conviction": (Ratio(p(Not(b)), p(Not(b), a)), Ratio(share(c.not_b), Ratio(c.only_a, c.a))),
        "sufficiency": (Ratio(p(b, a), p(b, Not(a))), Ratio(Ratio(c.both, c.a), Ratio(c.only_b, c.not_a))),
        "necessity": (Ratio(p(Not(b), a), p(Not(b), Not(a))), Ratio(Ratio(c.only_a, c.a), Ratio(c.neither, c.not_a))),
    }[name]
    value = measure(name, cells)
    head = Apply(Sentence(f"name_{name}"), [Series(IMPLIES, [a, b])], list(conjuncts(given)))
    yield equation(head, definition, numbers, Outcome(value))
    if name == "conviction" and value == inf and not cells.not_b:
        yield Sentence("conviction_convention")
    reading = _reading(name, value, a, b)
    yield reading if given == CERTAIN else Sentence("reading_given", given=Worked(given), reading=reading)


def _reading(name: str, value: Number | None, a: Event, b: Event) -> Sentence:
    if value is None:
        return Sentence("reading_undefined")
    neutral = 0 if name == "leverage" else 1
    level = "infinite" if value == inf else "neutral" if equal(value, neutral) else "high" if value > neutral else "low"
    key = f"reading_{name}" if name in ("support", "confidence") else f"reading_{name}_{level}"
    key = "reading_independent" if level == "neutral" and name not in ("support", "confidence") else key
    sides = {"a": _as_one(a), "b": _as_one(b), "items": Worked(all_of([a, b]))}
    return Sentence(key, share=Share(max(value, -value)), times=Rounded(value), **sides)


def _as_one(event: Event) -> object:
    return Passage([Text("{"), Worked(event), Text("}")]) if isinstance(event, And) else Worked(event)


def _strata(subject: Any, a: Event, b: Event, given: Event) -> Iterator[Block]:
    """Split by what is given or else, in a network, by what blocks the back door, and in data by its context."""
    sides = variables_of(a), variables_of(b)
    names: Sequence[str] = variables_of(given)
    if not names and set(sides[0]).isdisjoint(sides[1]):
        if isinstance(subject, Network):
            names = list(adjustment(subject.dag, *sides, subject.annotations.hidden) or ())
        else:
            names = subject.context
    states = subject.states
    names = [name for name in names if name not in (*sides[0], *sides[1], BASKET_SIZE)]
    if not names or prod(len(states[name]) for name in names) > _MOST_STRATA:
        return
    rows: list[list[Any]] = []
    for stratum in [
        *(all_of(Is(n, (s,)) for n, s in zip(names, its, strict=True)) for its in product(*(states[n] for n in names))),
        CERTAIN,
    ]:
        try:
            cells, _ = _cells(subject, a, b, stratum)
        except ImpossibleEvidenceError:
            continue
        label = Sentence("all_strata") if stratum == CERTAIN else Worked(stratum)
        shares = measure("confidence", cells), ratio(cells.b, cells.total)
        rows.append([label, *map(Share, shares), Rounded(measure("lift", cells))])
    yield Heading(Sentence("lift_by_stratum", names=Items(names)))
    yield Table(["stratum", Worked(chance(b, a)), Worked(chance(b)), "lift"], rows)
    *inside, whole = (row[-1].value for row in rows)
    if whole is not None and not equal(whole, 1) and all(lift is not None and equal(lift, 1) for lift in inside):
        yield Sentence("strata_explain", names=Items(names))
    elif whole is not None and all(lift is not None and (lift - 1) * (whole - 1) < 0 for lift in inside):
        yield Sentence("note_simpson")
