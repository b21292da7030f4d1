"""The working of a whole expression: that of each call in it, then the arithmetic and comparisons that join them."""

from collections.abc import Iterator, Mapping, Set
from dataclasses import replace

from bnspec.compiler.expressions import Evaluator
from bnspec.compiler.operators import Unknown
from bnspec.model.answers import Block, Heading, Sentence, Text, View, Worked
from bnspec.model.events import conjuncts, having
from bnspec.model.formulas import (
    IMPLIES,
    MINUS,
    PLUS,
    TIMES,
    Apply,
    Approximately,
    Formula,
    Outcome,
    Ratio,
    Series,
    equation,
)
from bnspec.model.measures import MEASURES
from bnspec.model.values import Number, Verdict
from bnspec.questions.signature import Asked, Result
from bnspec.syntax import tree
from bnspec.syntax.parser import on_one_line
from bnspec.working import working_of

_SIGNS = {"+": PLUS, "-": MINUS, "*": TIMES, "!=": "≠", "<=": "≤", ">=": "≥", "~": "≈"}
_MOST_MEMBERS = 20
# The working of these ends by saying their answer.
_SPOKEN = ("dsep", "independent", "equivalent")

Results = Mapping[int, Result]


def steps_of(expression: tree.Expression, evaluator: Evaluator, view: View) -> list[Block]:
    results = evaluator.results
    if asked := results[id(expression)].asked:
        view.is_first(_topic(expression, asked))
        return working_of(asked, view)
    return justification(expression, evaluator, view)


def justification(expression: tree.Expression, evaluator: Evaluator, view: View) -> list[Block]:
    """Without `steps` in the view, each call gives only its value and its short explanation."""
    results = evaluator.results
    made = ((part, results[id(part)].asked) for part in _inside_out(expression) if id(part) in results)
    calls = {_topic(part, asked): (part, asked) for part, asked in made if asked and isinstance(part, tree.Call)}
    blocks: list[Block] = []
    for topic, (call, asked) in calls.items():
        result = results[id(call)]
        is_known = isinstance(result.value, Number) and not isinstance(result.value, bool) and not view.is_first(topic)
        steps = working_of(asked, view) if view.steps and not is_known else []
        if len(calls) > 1 and steps:
            blocks.append(Heading(Sentence("working_for", question=Worked(term(call, results)))))
        if not steps or not isinstance(result.value, Number):
            steps += [*_stated(call, results), *(result.explain(view) if not steps and not result.tabular else ())]
        blocks += steps
    return [*blocks, *_joining(expression, results)]


def _topic(expression: tree.Expression, asked: Asked) -> object:
    """A number that the report has worked out already need only be stated."""
    call = next(part for part in tree.walk(expression) if isinstance(part, tree.Call))
    return on_one_line(call.span), id(asked.request.subject if asked.request.subject is not None else call)


def _inside_out(expression: tree.Expression) -> Iterator[tree.Expression]:
    for operand in tree.operands(expression):
        yield from _inside_out(operand)
    yield expression


def _stated(call: tree.Call, results: Results) -> Iterator[Block]:
    value, question = results[id(call)].value, term(call, results)
    if isinstance(value, Number) and not isinstance(value, bool):
        yield Formula([question, Outcome(value)])
    elif not isinstance(value, bool | Mapping):
        is_long = isinstance(value, Set) and len(value) > _MOST_MEMBERS
        yield Sentence(
            "has_members" if is_long else "has_value", question=Worked(question), value=len(value) if is_long else value
        )


def _joining(expression: tree.Expression, results: Results) -> Iterator[Block]:
    result = results.get(id(expression))
    if result is None or isinstance(result.value, Unknown):
        return
    if isinstance(expression, tree.Arithmetic | tree.Negative):
        if any(isinstance(part, tree.Call) for part in tree.walk(expression)):
            yield equation(term(expression, results), term(expression, results, valued=True), Outcome(result.value))
    elif isinstance(expression, tree.Within | tree.Not | tree.Logic | tree.Compare):
        for operand in tree.operands(expression):
            yield from _joining(operand, results)
    if isinstance(expression, tree.Compare):
        values = [results[id(side)].value for side in (expression.left, expression.right)]
        are_numbers = all(isinstance(value, Number) and not isinstance(value, bool) for value in values)
        compared = Series(_SIGNS.get(expression.operator, expression.operator), list(map(Approximately, values)))
        statement = compared if are_numbers else term(expression, results)
        yield Sentence("comparison_holds" if result.value else "comparison_fails", comparison=Worked(statement))
    elif (
        isinstance(expression, tree.Call) and isinstance(result.value, bool) and expression.function.text not in _SPOKEN
    ):
        key = "comparison_holds" if result.value else "comparison_fails"
        yield Sentence(key, comparison=Worked(term(expression, results)))


def term(expression: tree.Expression, results: Results, valued: bool = False) -> object:
    """Return an expression as mathematics, with constants as their values, and if `valued` its calls too."""
    result = results.get(id(expression))
    value = result.value if result else None
    is_number = isinstance(value, Number) and not isinstance(value, bool)
    if is_number and (
        isinstance(expression, tree.Number | tree.Name) or (valued and isinstance(expression, tree.Call))
    ):
        return value
    if isinstance(expression, tree.Name) and isinstance(value, Verdict | bool):
        return value
    parts = [term(operand, results, valued) for operand in tree.operands(expression)]
    if isinstance(expression, tree.Within):
        return parts[0]
    if isinstance(expression, tree.Negative):
        return Series(MINUS, [0, parts[0]])
    if isinstance(expression, tree.Compare):
        return Series(_SIGNS.get(expression.operator, expression.operator), parts)
    if isinstance(expression, tree.Arithmetic):
        whole = parts[0]
        for operator, part in zip(expression.operators, parts[1:], strict=True):
            if isinstance(whole, Series) and whole.operator == _SIGNS.get(operator):
                whole = replace(whole, terms=[*whole.terms, part])
            else:
                whole = Ratio(whole, part) if operator == "/" else Series(_SIGNS[operator], [whole, part])
        return whole
    return (result and result.asked and _call(result.asked)) or Text(on_one_line(expression.span))


def _call(asked: Asked) -> Apply | None:
    event, settings, _ = asked.request.given
    given = [*([Apply("do", [having(settings)])] if settings else []), *conjuncts(event)]
    if asked.name in ("P", "count"):
        return Apply("P" if asked.name == "P" else "n", asked.arguments, given)
    if asked.name == "verdict":
        return Apply(Sentence("name_verdict"), asked.arguments)
    if asked.name in MEASURES:
        (argument,) = asked.arguments
        return Apply(
            Sentence(f"name_{asked.name}"),
            [Series(IMPLIES, argument) if isinstance(argument, tuple) else argument],
            given,
        )
    return None
