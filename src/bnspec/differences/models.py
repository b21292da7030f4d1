"""Two models side by side: each of their networks, their answers, and all else that they state."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from typing import Any, NamedTuple

from bnspec.compiler.spec import Outcome, Spec
from bnspec.differences.networks import NetworkChanges, network_changes
from bnspec.differences.statements import Stated, spelling, statements_of
from bnspec.inference.network import Network
from bnspec.model import notation
from bnspec.model.answers import Answer
from bnspec.model.comparison import same
from bnspec.model.values import ROUNDING_ERROR, Factorization, OrderedSet
from bnspec.questions.signature import Subject
from bnspec.syntax import tree
from bnspec.syntax.parser import on_one_line


class Difference(NamedTuple):
    """`subject` is a question or a statement. `where` names an exercise, or is empty.

    `change` is added, removed or changed, or else unchanged for an answer and reordered for a statement.
    `old` and `new` are an answer's values, or as `Stated.shown`.
    """

    where: str
    subject: str
    change: str
    old: Any = None
    new: Any = None


class Differences(NamedTuple):
    """`networks` go by where they stand: the file's own under "", then those of exercises and of `use ... as`."""

    networks: Mapping[str, NetworkChanges]
    answers: list[Difference]
    statements: list[Difference]

    @property
    def is_changed(self) -> bool:
        is_answered_otherwise = any(answer.change != "unchanged" for answer in self.answers)
        return bool(self.statements) or is_answered_otherwise or any(its.is_changed for its in self.networks.values())


class Version:
    """One side of a comparison, from a spec that has run without errors but for false asserts."""

    def __init__(self, spec: Spec, outcome: Outcome) -> None:
        places = ["", *_exercise_names(spec.unit.all(tree.Exercise))]
        answers = [outcome.report.answers, *(exercise.answers for exercise in outcome.report.exercises)]
        passed = {id(check.statement): check.passed for check in outcome.checks}
        self.networks: dict[str, Network] = {}
        self.answers = {place: _by_question(its) for place, its in zip(places, answers, strict=True)}
        self.statements = dict(zip(places, statements_of(spec, places[1:]), strict=True))
        # Asserts and named graphs, which are listed only if they differ.
        self.claims: dict[str, dict[object, Answer]] = {}
        for place, unit in zip(places, spec.units, strict=True):
            self.networks[place] = unit.environment.network.subject()
            claims = [
                Answer(f"assert {on_one_line(statement.condition.span)}", passed[id(statement)])
                for statement in unit.all(tree.Assert)
            ]
            for name, scope in unit.environment.scopes.items():
                if place and scope is spec.unit.environment.scopes.get(name):
                    continue
                if scope.kind is Subject.GRAPH:
                    graph = scope.subject()
                    claims.append(Answer(f"graph {name}", OrderedSet([*graph.states, *graph.edges()])))
                elif scope.kind is Subject.NETWORK:
                    self.networks[f"{place}: {name}" if place else notation.name(name)] = scope.subject()
            self.claims[place] = _by_question(claims)


def differences(before: Version, after: Version, most: int) -> Differences:
    """Compare two versions, listing at `most` so many entries of each network's tables."""
    networks = {}
    for place, new in after.networks.items():
        old = before.networks.get(place)
        is_inherited = bool(place) and old is before.networks[""] and new is after.networks[""]
        if old is not None and not is_inherited:
            networks[place] = network_changes(old, new, most)
    answers: list[Difference] = []
    statements: list[Difference] = []
    for place in {**after.answers, **before.answers}:
        answers += _answer_changes(place, before.answers.get(place, {}), after.answers.get(place, {}))
        claims = _answer_changes(place, before.claims.get(place, {}), after.claims.get(place, {}))
        answers += (found for found in claims if found.change != "unchanged")
        if place in before.statements and place in after.statements:
            statements += _statement_changes(place, before.statements[place], after.statements[place])
    return Differences(networks, answers, statements)


def _exercise_names(exercises: Iterable[tree.Exercise]) -> Iterator[str]:
    """An exercise goes by its title, and by its place among those with the same title or with none."""
    seen = Counter[str | None]()
    for exercise in exercises:
        seen[exercise.title] += 1
        if exercise.title is None:
            yield f"exercise {seen[None]}"
        elif seen[exercise.title] == 1:
            yield f"exercise {notation.quoted(exercise.title)}"
        else:
            yield f"exercise {notation.quoted(exercise.title)} {seen[exercise.title]}"


def _by_question(answers: Iterable[Answer]) -> dict[object, Answer]:
    seen = Counter[object]()
    found: dict[object, Answer] = {}
    for answer in answers:
        seen[words := spelling(answer.question)] += 1
        found[words, seen[words]] = answer
    return found


def _answer_changes(place: str, old: Mapping[object, Answer], new: Mapping[object, Answer]) -> Iterator[Difference]:
    for key, answer in new.items():
        if key not in old:
            yield Difference(place, answer.question, "added", new=answer.value)
        else:
            change = "unchanged" if is_unchanged(old[key].value, answer.value) else "changed"
            yield Difference(place, answer.question, change, old[key].value, answer.value)
    for key, answer in old.items():
        if key not in new:
            yield Difference(place, answer.question, "removed", old=answer.value)


def is_unchanged(old: object, new: object) -> bool:
    """What a number loses on its way through another tool's file is no change, though it shows in a fraction."""
    if isinstance(old, Mapping) and isinstance(new, Mapping):
        return old.keys() == new.keys() and all(is_unchanged(old[key], new[key]) for key in old)
    if isinstance(old, Fraction) and isinstance(new, Fraction):
        return math.isclose(old, new, rel_tol=ROUNDING_ERROR)
    if isinstance(old, Factorization) and isinstance(new, Factorization):
        return {child: set(parents) for child, parents in old} == {child: set(parents) for child, parents in new}
    return same(old, new)


def _statement_changes(place: str, old: Mapping[str, Stated], new: Mapping[str, Stated]) -> Iterator[Difference]:
    for key, stated in new.items():
        if key not in old:
            if not stated.is_order:
                yield Difference(place, stated.label, "added", new=stated.shown)
        elif stated.meaning != old[key].meaning:
            if not stated.is_order:
                yield Difference(place, stated.label, "changed", old[key].shown, stated.shown)
            elif Counter(stated.meaning) == Counter(old[key].meaning):
                yield Difference(place, stated.label, "reordered")
    for key, stated in old.items():
        if key not in new and not stated.is_order:
            yield Difference(place, stated.label, "removed", old=stated.shown)
