"""What a failed assert shows: the values that it compared."""

from collections.abc import Iterator, Mapping, Set

from bnspec.compiler.operators import kind_of, rounds_to
from bnspec.model.notation import show
from bnspec.model.values import OrderedSet
from bnspec.questions.signature import Kind, Result
from bnspec.syntax import tree
from bnspec.syntax.parser import on_one_line

_MEMBERS = 8
_COMPARABLE = 100_000


def findings(expression: tree.Expression, results: Mapping[int, Result]) -> Iterator[str]:
    """Describe the parts that gave a condition its outcome."""
    result = results[id(expression)]
    match expression:
        case tree.Not(inner):
            yield from findings(inner, results)
        case tree.Within(inner) if not isinstance(inner, tree.Call):
            yield from findings(inner, results)
        case tree.Logic(_, operands):
            for operand in operands:
                if results[id(operand)].value is result.value:
                    yield from findings(operand, results)
        case tree.Compare(left, symbol, right):
            yield from _comparison(left, symbol, right, results)
        case _:
            evidence = f", with {result.evidence[0]} {show(result.evidence[1], most=3)}" if result.evidence else ""
            yield _statement(expression, result.value) + evidence


def rounded(expression: tree.Expression, results: Mapping[int, Result]) -> str | None:
    """Return the decimal that an `=` was given, if the value would round to it."""
    if (
        isinstance(expression, tree.Compare)
        and expression.operator == "="
        and isinstance(written := expression.right, tree.Number)
    ):
        value = results[id(expression.left)].value
        if kind_of(value) is Kind.NUMBER and written.step < 1 and rounds_to(value, written.value, written.step):
            return written.span.text
    return None


def _comparison(
    left: tree.Expression, symbol: str, right: tree.Expression, results: Mapping[int, Result]
) -> Iterator[str]:
    found, wanted = (results[id(side)].value for side in (left, right))
    worded = [side for side in (left, right) if show(results[id(side)].value, most=_MEMBERS) != side.span.text]
    computed: list[tree.Expression] = [side for side in worded if not isinstance(side, tree.Number)]
    if symbol == "=" and isinstance(found, Set) and isinstance(wanted, Set) and len(found) + len(wanted) < _COMPARABLE:
        yield _statement(left, found)
        for verb, some, others in (("lacks", wanted, frozenset(found)), ("also has", found, frozenset(wanted))):
            if differing := OrderedSet(member for member in some if member not in others):
                yield f"it {verb} {show(differing, most=_MEMBERS)[1:-1]}"
        return
    for side in computed or [left]:
        yield _statement(side, results[id(side)].value)


def _statement(expression: tree.Expression, value: object) -> str:
    return f"`{on_one_line(expression.span)}` is {show(value, most=_MEMBERS)}"
