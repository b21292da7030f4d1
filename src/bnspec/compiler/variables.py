"""Variables and their states."""

from collections.abc import Iterable

from bnspec.compiler.environment import Environment
from bnspec.compiler.events import not_a
from bnspec.compiler.expressions import whole
from bnspec.compiler.options import read_options
from bnspec.diagnostics import Span, SpecError, each, names, text
from bnspec.diagnostics.quotas import Quotas
from bnspec.model.values import BOOLEAN, state_tuple
from bnspec.syntax import tree


def states_of(declaration: tree.Var, environment: Environment, quotas: Quotas) -> tuple[str, ...]:
    if declaration.states is None:
        return BOOLEAN
    seen: dict[str, Span] = {}
    # Once the quota is spent, later ranges are refused before they are expanded.
    quotas.states.spend(0, place := declaration.variables[0].name.span)

    def add(written: tree.Expression | tree.Range) -> None:
        for state in _expand(written, environment):
            if state in seen:
                raise SpecError(names.duplicate(written.span, f"the state `{state}`", seen[state]))
            if len(seen) == tree.MAX_STATES:
                raise SpecError(
                    text.past_limit(written.span, "states", tree.MAX_STATES, "group the values into ranges")
                )
            seen[state] = written.span

    each(add, declaration.states)
    quotas.states.spend(len(seen) * len(declaration.variables), place)
    return state_tuple(seen)


def is_hidden(declaration: tree.Var, environment: Environment) -> bool:
    if not declaration.options:
        return False
    from bnspec.compiler.settings import VarOptions

    return read_options(VarOptions, declaration.options, declaration.variables[0].name.span, environment).hidden


def _expand(written: tree.Expression | tree.Range, environment: Environment) -> Iterable[str]:
    if isinstance(written, tree.Name):
        return [written.text]
    if isinstance(written, tree.Number) and written.value.denominator == 1 and written.step == 1:
        return [str(written.value)]
    if isinstance(written, tree.Set):
        raise not_a("a state", written, "list the states without braces")
    if isinstance(written, tree.Range):
        low, high = each(lambda bound: whole(environment, bound), (written.low, written.high))
        if low > high:
            raise SpecError(names.empty_range(written.span, low, high))
        return map(str, range(low, high + 1))
    raise not_a(
        "a state", written, f'a state is a name or a whole number; put anything else in quotes: "{written.span.text}"'
    )
