"""One `ask`, `claim`, `assert` or `require`, evaluated."""

from dataclasses import replace

from bnspec.compiler.asserts import findings, rounded
from bnspec.compiler.environment import Environment
from bnspec.compiler.expressions import Evaluator, constant
from bnspec.compiler.failures import located
from bnspec.compiler.operators import Unknown
from bnspec.compiler.options import read_options, written_option
from bnspec.diagnostics import Problems, Source, Span, SpecError, all_steps, directives, questions
from bnspec.diagnostics.phrasing import listing
from bnspec.model.answers import Answer, Passage, Text, View, Worked
from bnspec.questions import display
from bnspec.questions.signature import GRAPHS, Kind
from bnspec.syntax import tree
from bnspec.syntax.parser import on_one_line, parse_expression


def holds(condition: tree.Expression, environment: Environment, quick: bool) -> bool:
    """To be `quick`, a condition that needs data or a large network is taken to hold."""
    if quick:
        (trial := Evaluator(environment, condition, dry=True)).expect(condition, Kind.TRUTH)
        if any(scope.kind not in GRAPHS or scope.needs_data or not scope.subject().exact for scope, _ in trial.needs):
            return True
    return _truth(condition, Evaluator(environment, condition))


def _truth(condition: tree.Expression, evaluator: Evaluator) -> bool:
    with located(condition.span):
        value = evaluator.expect(condition, Kind.TRUTH)
    if isinstance(value, Unknown) or evaluator.dry:
        raise SpecError
    return bool(value)


def check_assert(statement: tree.Assert, environment: Environment, dry: bool) -> None:
    condition = statement.condition
    if not _truth(condition, evaluator := Evaluator(environment, condition, dry)):
        raise SpecError(
            questions.failed_assert(
                condition.span,
                statement.why,
                list(findings(condition, evaluator.results)),
                rounded(condition, evaluator.results),
            )
        )


def answer(ask: tree.Ask, environment: Environment, view: View | None, dry: bool = False) -> tuple[Answer, Evaluator]:
    """Without a `view`, the answer has its value and no blocks."""
    question = ask.question
    evaluator = Evaluator(environment, question, dry)
    with located(question.span):
        own, value = all_steps(lambda: _view(ask, evaluator, view or View()), lambda: evaluator.value(question))
        if isinstance(value, Unknown):
            raise SpecError
        if own.sort and own.sort not in (columns := display.sortable(value)):
            option = written_option(ask.options, "sort")
            wanted = listing(columns, "or") if columns else "a column of rules or itemsets, and this answer has none"
            raise SpecError(directives.bad_option(option and option.span, "sort", f"`{own.sort}`", wanted))
        text = on_one_line(question.span)
        if view is None:
            return Answer(text, value), evaluator
        found = _with_steps(display.answer(text, evaluator.results[id(question)], own), question, evaluator)
    return replace(
        found, prompt=_prompt(ask.prompt, question.span, environment) if ask.prompt else None, place=question.span[1:]
    ), evaluator


def claim(statement: tree.Claim, environment: Environment, view: View | None, dry: bool) -> tuple[Answer, Evaluator]:
    condition = statement.condition
    evaluator = Evaluator(environment, condition, dry)
    group, value = all_steps(lambda: _group(statement, environment), lambda: _truth(condition, evaluator))
    found = Answer(
        on_one_line(condition.span),
        value,
        prompt=_prompt(statement.prompt, condition.span, environment),
        is_claim=True,
        group=group,
    )
    if view is None:
        return found, evaluator
    from bnspec.compiler.justifying import justification

    with located(condition.span):
        return replace(
            found, view=view, place=condition.span[1:], steps=justification(condition, evaluator, view)
        ), evaluator


def _with_steps(found: Answer, question: tree.Expression, evaluator: Evaluator) -> Answer:
    """The working takes the place of any shorter explanation, but not of a table that is the answer itself."""
    if not found.view.steps:
        return found
    from bnspec.compiler.justifying import steps_of

    steps = steps_of(question, evaluator, found.view)
    return replace(found, steps=steps, blocks=found.blocks if found.tabular or not steps else ())


def _prompt(text: str, place: Span, environment: Environment) -> Passage:
    """Braces round arithmetic on constants give its value. Any others are text, as a set of items would be."""
    pieces: list[object] = []
    for index, piece in enumerate(tree.PROMPT_FORMULA.split(text)):
        words = tree.WORD.findall(piece) if index % 2 else []
        if words and all(word in environment.constants for word in words):
            problems = Problems()
            with problems:
                pieces.append(Worked(constant(environment, parse_expression(Source("", piece), problems))))
            if problems.failed:
                raise SpecError(*(found._replace(span=place, labels=(), fixes=()) for found in problems.in_order()))
        else:
            pieces.append(Text(f"{{{piece}}}" if index % 2 else piece))
    return Passage(pieces)


def _view(ask: tree.Ask, evaluator: Evaluator, view: View) -> View:
    if not ask.options:
        return view
    from bnspec.compiler.settings import AskOptions

    options = read_options(AskOptions, ask.options, ask.question.span, evaluator.environment)
    if order := written_option(ask.options, "order"):
        scope = next(iter(evaluator.scopes), evaluator.environment.network)
        evaluator.order = evaluator.reader(scope.vocabulary(evaluator.dry)).variables(order.values)
    return view._replace(top=options.top, sort=options.sort, digits=options.digits, method=options.method)


def _group(statement: tree.Claim, environment: Environment) -> str | None:
    if not statement.options:
        return None
    from bnspec.compiler.settings import ClaimOptions

    return read_options(ClaimOptions, statement.options, statement.span, environment).group
