"""Options as written, to their pydantic model."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from bnspec.compiler.environment import Environment
from bnspec.compiler.events import as_name, not_a
from bnspec.compiler.expressions import constant
from bnspec.diagnostics import Problems, Span, SpecError, each, names
from bnspec.model.values import Edge, State
from bnspec.syntax import tree

if TYPE_CHECKING:
    from bnspec.model.options import Options

Schema = TypeVar("Schema", bound="Options")


def read_options(
    schema: type[Schema], written: Sequence[tree.Option | tree.Broken], whole: Span, environment: Environment
) -> Schema:
    from bnspec.validation import validate

    problems = Problems()
    values: dict[str, Any] = {}
    places: dict[str, tuple[Span, Span]] = {}
    for option in written:
        with problems:
            if isinstance(option, tree.Broken):
                raise SpecError
            key = option.key.text
            if key in places:
                raise SpecError(names.duplicate(option.key.span, f"the option `{key}`", places[key][0]))
            places[key] = option.key.span, option.span
            plain = _Plain(environment, numeric=key in schema.numeric, flag=key in schema.flags)
            values[key] = plain.several(option.values) if len(option.values) > 1 else plain.one(option.values[0])
    try:
        checked = validate(schema, values, whole, places)
    except SpecError as error:
        # An option that could not be read would only be reported again, as missing.
        problems.add(*(d for d in error.diagnostics if not problems.failed or d.code not in ("E502", "E503")))
    problems.raise_any()
    return checked


def written_option(written: Sequence[tree.Option | tree.Broken], key: str) -> tree.Option | None:
    return next((option for option in written if isinstance(option, tree.Option) and option.key.text == key), None)


class _Plain:
    """Turns syntax into what a Python caller would have passed."""

    def __init__(self, environment: Environment, numeric: bool, flag: bool) -> None:
        self._environment, self._numeric, self._flag = environment, numeric, flag

    def several(self, expressions: Sequence[tree.Expression]) -> list[Any]:
        found = zip(expressions, each(self.one, expressions), strict=True)
        return [v for e, value in found for v in (value if isinstance(e, tree.Arrow) else [value])]

    def one(self, expression: tree.Expression) -> Any:
        match expression:
            case tree.Name("true" | "false" as word, _, False) if self._flag:
                return word == "true"
            case tree.Name() | tree.Number() if not self._numeric and (name := as_name(expression)):
                return name.text
            case tree.Not() | tree.Logic() | tree.Rule():
                raise not_a("a value for this option", expression, "list names or items, separated by commas")
            case tree.Set(members):
                return self.several(members)
            case tree.Compare(left, "=", right):
                return State(self._name(left), self.one(right))
            case tree.Arrow(tail, head, directed):
                return [Edge(a, b, directed) for a in self._names(tail) for b in self._names(head)]
        return constant(self._environment, expression)

    def _names(self, expression: tree.Expression) -> list[str]:
        return each(self._name, expression.members if isinstance(expression, tree.Set) else [expression])

    def _name(self, expression: tree.Expression) -> str:
        if name := as_name(expression):
            return name.text
        raise not_a("a name", expression, "put a name with spaces or signs in double quotes")
