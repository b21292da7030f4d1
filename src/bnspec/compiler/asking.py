"""One `ask`, `claim`, `assert` or `require`, evaluated."""

from dataclasses import replace

from bnspec.compiler.ask_options import require_effect, view_of
from bnspec.compiler.asserts import findings, rounded
from bnspec.compiler.environment import Environment
from bnspec.compiler.expressions import Evaluator, constant
from bnspec.compiler.failures import located
from bnspec.compiler.operators import Unknown
from bnspec.compiler.options import read_options
from bnspec.diagnostics import Problems, Source, Span, SpecError, all_steps, questions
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
        own, value = all_steps(lambda: view_of(ask, evaluator, view or View()), lambda: evaluator.value(question))
        if ask.options:
            require_effect(ask, own, evaluator, value)
        if isinstance(value, Unknown):
            raise SpecError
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


def _group(statement: tree.Claim, environment: Environment) -> str | None:
    if not statement.options:
        return None
    from bnspec.compiler.settings import ClaimOptions

    return read_options(ClaimOptions, statement.options, statement.span, environment).group
