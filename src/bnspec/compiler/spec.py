"""A compiled file, which runs its directives and answers questions on demand."""

from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from bnspec.compiler import asking
from bnspec.compiler.environment import Scope
from bnspec.compiler.lints import lint
from bnspec.compiler.project import settings_for, unsilenced
from bnspec.compiler.sources import Access, Module
from bnspec.compiler.variants import Hand, Sheet
from bnspec.diagnostics import Diagnostic, Problems, Source, exercises
from bnspec.inference.network import Network
from bnspec.model import notation
from bnspec.model.answers import Answer, Exercise, Report, View
from bnspec.questions.signature import Subject
from bnspec.syntax import tree
from bnspec.syntax.parser import parse_expression

# What was read comes first, and verdicts come before the raw rules that they judge.
_REPORT_ORDER = (Subject.DATA, Subject.GRAPH, Subject.NETWORK, Subject.FILTER, Subject.MINING)
_PLAIN = View()


class Check(NamedTuple):
    """An assert, and the errors that it ended in. One that rests on an error elsewhere fails with none."""

    statement: tree.Assert
    passed: bool
    diagnostics: list[Diagnostic]


class Outcome(NamedTuple):
    """`report` holds whatever could be worked out, even where there are errors."""

    report: Report
    diagnostics: list[Diagnostic]
    checks: list[Check] = []  # noqa: RUF012 (a field of a tuple, and never changed)

    @property
    def failed(self) -> bool:
        return any(diagnostic.severity == "error" for diagnostic in self.diagnostics)

    def __bool__(self) -> bool:
        """As a tuple it would always be true, and `assert spec.run()` would pass a broken model."""
        return not self.failed


class Spec:
    """One variant of a file. `diagnostics` are those of the declarations. Directives and questions add theirs later."""

    def __init__(self, sheet: Sheet, access: Access) -> None:
        self._access, self.units = access, [hand.unit for hand in sheet.hands]
        self._sheet, self.variant, self.repeats = sheet, sheet.variant, sheet.repeats
        self.unit = unit = sheet.file.unit
        self.own_title = next((model.title for model in unit.all(tree.Model) if model.title), None)
        self.title, self.locale = self.own_title or unit.module.path.name, unit.locale
        problems = Problems()
        problems.add(*(self._in_variant(found, hand) for hand in sheet.hands for found in hand.diagnostics))
        self._settings = settings_for(unit.module.path)
        problems.add(*filter(None, [self._settings.problem]))
        self.diagnostics = unsilenced(problems.in_order(), self._settings)

    def __repr__(self) -> str:
        return f"<Spec {self.title!r}>"

    @property
    def network(self) -> Network:
        network: Network = self.unit.environment.network.subject()
        network.origins = self._access.origins
        return network

    @property
    def modules(self) -> list[Module]:
        """The file, and those that it uses."""
        return list(self._access.modules.values())

    @property
    def access(self) -> Access:
        return self._access

    @property
    def inputs(self) -> set[Path]:
        """Every path that the file reads, or tries to."""
        return self._access.touched

    @property
    def warnings(self) -> list[Diagnostic]:
        """What the data that has been read so far gave cause for."""
        return [warning for hand in self._sheet.hands for warning in hand.unit.environment.warnings]

    def __getitem__(self, name: str) -> Any:
        """Return the data set, graph, mining or filter of this name, running it if need be."""
        return self.unit.environment.scopes[name].subject()

    def results(self) -> dict[str, Any]:
        """Return what each `mine`, `filter` and `learn` found, by name."""
        return {directive.name.text: self[directive.name.text] for directive in self.unit.all(tree.Directive)}

    def ask(self, question: str, steps: bool = False) -> Answer:
        """Answer one expression of the language, with its working if `steps` is set. Raises `SpecError`."""
        return self.answer(Source("<question>", question), View(steps=steps))

    def answer(self, question: Source, view: View) -> Answer:
        problems = Problems()
        expression = parse_expression(question, problems)
        with problems:
            answer, _ = asking.answer(tree.Ask(None, expression, ()), self.unit.environment, view)
        problems.raise_any()
        return answer if self.locale == answer.locale else replace(answer, locale=self.locale)

    def run(self, view: View | None = _PLAIN, dry: bool = False, as_exam: bool = False, lints: bool = True) -> Outcome:
        """Run every directive, assert and question. Without a `view`, the report has values but no blocks.

        A `dry` run makes only the checks that need no data and no inference. `as_exam` makes the file's own
        questions an exercise too, and leaves out its sections.
        """
        sheet, problems, checks = self._sheet, Problems(), list[Check]()
        problems.add(*self.diagnostics)
        file, view = sheet.file, view and view._replace(worked=set())
        found = Problems()
        ready = self._prepare(file, dry, checks, found)
        answers, shown = [], {directive.source.text for directive in file.unit.all(tree.Directive)}
        for ask in [] if as_exam else file.unit.all(tree.Ask):
            if found.is_full:
                break
            with found:
                answer, evaluator = asking.answer(ask, file.unit.environment, view, dry)
                answers.append(answer)
                shown.update(scope.name for scope in (evaluator.scopes if answer.tabular else ()))
        ready.sort(key=lambda scope: _REPORT_ORDER.index(scope.kind))
        sections = [s.summary(view, s.name not in shown) for s in ready if s.summary and view and not as_exam]
        problems.add(*(self._in_variant(diagnostic, file) for diagnostic in found.in_order()))

        listed: list[tuple[str | None, Hand]] = [(None, file)] * (as_exam and bool(file.unit.all(tree.Ask)))
        worked = []
        for title, hand in listed + [(exercise.title, hand) for exercise, hand in sheet.exercises]:
            from bnspec.compiler.exercises import parts_of

            if problems.is_full:
                break
            found = Problems()
            if hand is not file:
                self._prepare(hand, dry, checks, found)
            parts = parts_of(hand.unit.module.statements, hand.unit.environment, view, dry, found)
            worked.append(Exercise(title, parts, dict(file.drawn + hand.drawn)))
            problems.add(*(self._in_variant(diagnostic, hand) for diagnostic in found.in_order()))
        problems.add(*self.warnings)
        # Next to an error, a warning is often only its echo.
        if (
            (self.variant or 1) == 1
            and lints
            and all(d.severity != "error" or d.code == "E401" for d in problems.in_order())
        ):
            with problems:
                problems.add(*lint(self.units))
        passed = sum(check.passed for check in checks)
        report = Report(self.title, self.locale, sections, answers, len(checks), passed, worked, self.variant)
        return Outcome(report, unsilenced(problems.in_order(), self._settings), checks)

    def _prepare(self, hand: Hand, dry: bool, checks: list[Check], problems: Problems) -> list[Scope]:
        """Run the directives and asserts, and return the scopes that have something to report."""
        environment, ready = hand.unit.environment, []
        for scope in (*environment.scopes.values(), environment.network):
            with problems:
                if scope.summary and not dry:
                    scope.subject()
                    ready.append(scope)
        for statement in hand.unit.all(tree.Assert):
            if problems.is_full:
                break
            own = Problems()
            with own:
                asking.check_assert(statement, environment, dry)
            problems.add(*own.in_order())
            checks.append(Check(statement, not own.failed, [self._in_variant(found, hand) for found in own.in_order()]))
        return ready

    def _in_variant(self, diagnostic: Diagnostic, hand: Hand) -> Diagnostic:
        if self.variant is None or not exercises.can_depend_on_draws(diagnostic, self.variant):
            return diagnostic
        is_the_files = diagnostic in self._sheet.file.diagnostics
        drawn = dict(self._sheet.file.drawn + (() if is_the_files else hand.drawn))
        values = [f"{notation.name(name)} = {notation.number(value)}" for name, value in drawn.items()]
        return exercises.in_variant(diagnostic, self.variant, values)
