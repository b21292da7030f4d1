"""A compiled file, which runs its directives and answers questions on demand."""

from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from bnspec.compiler.asserts import findings
from bnspec.compiler.environment import Environment, Scope
from bnspec.compiler.expressions import Evaluator
from bnspec.compiler.failures import located
from bnspec.compiler.operators import Unknown
from bnspec.compiler.options import read_options, written_option
from bnspec.diagnostics import Diagnostic, Problems, Source, SpecError, all_steps, directives, questions
from bnspec.diagnostics.phrasing import listing
from bnspec.inference.network import Network
from bnspec.model.answers import Answer, Report, View
from bnspec.questions import display
from bnspec.questions.signature import Kind, Subject
from bnspec.syntax import tree
from bnspec.syntax.parser import on_one_line, parse_expression

# What was read comes first, and verdicts come before the raw rules that they judge.
_REPORT_ORDER = (Subject.DATA, Subject.GRAPH, Subject.NETWORK, Subject.FILTER, Subject.MINING)


class Outcome(NamedTuple):
    """`report` holds whatever could be worked out, even where there are errors."""

    report: Report
    diagnostics: list[Diagnostic]

    @property
    def failed(self) -> bool:
        return any(diagnostic.severity == "error" for diagnostic in self.diagnostics)


class Spec:
    """`diagnostics` are those of the declarations. Directives and questions add theirs when they run."""

    def __init__(
        self,
        path: Path,
        title: str | None,
        locale: str,
        statements: list[tree.Statement],
        environment: Environment,
        diagnostics: list[Diagnostic],
    ) -> None:
        self.own_title, self.title, self.locale, self.diagnostics = title, title or path.name, locale, diagnostics
        self._statements, self._environment = statements, environment

    def __repr__(self) -> str:
        return f"<Spec {self.title!r}>"

    @property
    def network(self) -> Network:
        network: Network = self._environment.network.subject()
        return network

    @property
    def warnings(self) -> list[Diagnostic]:
        """What the data that has been read so far gave cause for."""
        return self._environment.warnings

    def __getitem__(self, name: str) -> Any:
        """Return the data set, graph, mining or filter of this name, running it if need be."""
        return self._environment.scopes[name].subject()

    def results(self) -> dict[str, Any]:
        """Return what each `mine`, `filter` and `learn` found, by name."""
        return {s.name.text: self[s.name.text] for s in self._statements if isinstance(s, tree.Directive)}

    def ask(self, question: str, source_name: str = "<question>") -> Answer:
        """Answer one expression of the language. Raises `SpecError`."""
        problems = Problems()
        expression = parse_expression(Source(source_name, question), problems)
        with problems:
            answer, _ = self._answer(tree.Ask(None, expression, ()))
        problems.raise_any()
        return answer

    def run(self, explain: bool = True, dry: bool = False) -> Outcome:
        """Run every directive, assert and question. Without `explain`, the report has values but no blocks.

        A `dry` run makes only the checks that need no data and no inference.
        """
        problems = Problems()
        problems.add(*self.diagnostics)
        environment = self._environment
        scopes = [scope for scope in (*environment.scopes.values(), environment.network) if scope.summary and not dry]
        ready = []
        for scope in scopes:
            with problems:
                scope.subject()
                ready.append(scope)

        answers, shown, verdicts = [], set[str](), []
        for statement in self._statements:
            with problems:
                if isinstance(statement, tree.Assert):
                    verdicts.append(False)
                    self._assert(statement, dry)
                    verdicts[-1] = True
                elif isinstance(statement, tree.Ask):
                    answer, asked = self._answer(statement, explain, dry)
                    answers.append(answer)
                    shown.update(scope.name for scope in asked)
                elif isinstance(statement, tree.Directive):
                    shown.add(statement.source.text)
        ready.sort(key=lambda scope: _REPORT_ORDER.index(scope.kind))
        sections = [scope.summary(scope.name not in shown) for scope in ready if scope.summary and explain]
        problems.add(*self.warnings)
        report = Report(self.title, self.locale, sections, answers, len(verdicts), sum(verdicts))
        return Outcome(report, problems.in_order())

    def _assert(self, statement: tree.Assert, dry: bool) -> None:
        condition = statement.condition
        evaluator = Evaluator(self._environment, condition, dry)
        with located(condition.span):
            holds = evaluator.expect(condition, Kind.TRUTH)
        if isinstance(holds, Unknown) or dry:
            raise SpecError
        if not holds:
            raise SpecError(
                questions.failed_assert(condition.span, statement.why, list(findings(condition, evaluator.results)))
            )

    def _answer(self, ask: tree.Ask, explain: bool = True, dry: bool = False) -> tuple[Answer, list[Scope]]:
        question = ask.question
        evaluator = Evaluator(self._environment, question, dry)
        with located(question.span):
            view, value = all_steps(lambda: self._view(ask, evaluator), lambda: evaluator.value(question))
            if isinstance(value, Unknown):
                raise SpecError
            if view.sort and view.sort not in (columns := display.sortable(value)):
                option = written_option(ask.options, "sort")
                wanted = (
                    listing(columns, "or") if columns else "a column of rules or itemsets, and this answer has none"
                )
                raise SpecError(directives.bad_option(option and option.span, "sort", f"`{view.sort}`", wanted))
            text = on_one_line(question.span)
            answer = display.answer(text, evaluator.results[id(question)], view) if explain else Answer(text, value)
        return replace(answer, prompt=ask.prompt) if ask.prompt else answer, evaluator.scopes if answer.tabular else []

    def _view(self, ask: tree.Ask, evaluator: Evaluator) -> View:
        if not ask.options:
            return View()
        from bnspec.compiler.settings import AskOptions

        options = read_options(AskOptions, ask.options, ask.question.span, self._environment)
        if order := written_option(ask.options, "order"):
            scope = next(iter(evaluator.scopes), self._environment.network)
            evaluator.order = evaluator.reader(scope.vocabulary(evaluator.dry)).variables(order.values)
        return View(options.top, options.sort, options.digits)
