"""Expressions read as events, items and variables."""

from collections.abc import Callable, Container, Sequence
from fractions import Fraction

from bnspec.compiler.operators import ORDERINGS
from bnspec.compiler.vocabulary import Vocabulary
from bnspec.data import spellings
from bnspec.diagnostics import SpecError, each, names, questions
from bnspec.model.events import BASKET_SIZE, Event, Is, Not, Or, all_of, conjuncts
from bnspec.model.values import FALSE, TRUE, Item, State, is_boolean, item_of, state_tuple
from bnspec.syntax import tree
from bnspec.syntax.tree import Expression

_EVENT_HINT = "an event is `Rain`, `Sky = dark`, `Die >= 4` or `Die in {1, 2}`, joined by `not`, `and`, `or` and commas"


def as_name(expression: Expression) -> tree.Name | None:
    """Data often has numbers for items, so a whole number can stand for the name that is spelt the same."""
    if isinstance(expression, tree.Number) and expression.span.text.removeprefix("-").isdigit():
        return tree.Name(expression.span.text, expression.span, quoted=True)
    return expression if isinstance(expression, tree.Name) else None


def not_a(expected: str, expression: Expression, hint: str) -> SpecError:
    if isinstance(expression, tree.Invalid):
        return SpecError()
    return SpecError(questions.wrong_kind(expression.span, expected, f"`{expression.span.text}`", hint))


class EventReader:
    """`number` evaluates a constant expression, and `constants` are the names that it knows."""

    def __init__(
        self, vocabulary: Vocabulary, number: Callable[[Expression], Fraction], constants: Container[str]
    ) -> None:
        self.vocabulary, self._number, self._constants = vocabulary, number, constants

    def variable(self, expression: Expression) -> str:
        if name := as_name(expression):
            return self.vocabulary.variable(name)
        raise not_a("a variable", expression, "give its name alone, or a set of names in braces")

    def variables(self, expressions: Sequence[Expression]) -> list[str]:
        members = [m for e in expressions for m in (e.members if isinstance(e, tree.Set) else [e])]
        return list(dict.fromkeys(each(self.variable, members)))

    def events(self, expressions: Sequence[Expression]) -> Event:
        return all_of(each(self.event, expressions))

    def event(self, expression: Expression) -> Event:
        match expression:
            case tree.Name() | tree.Number() if as_name(expression):
                variable = self.variable(expression)
                if not is_boolean(states := self.vocabulary.states_of(variable)):
                    raise SpecError(questions.state_needed(expression.span, variable, states))
                return Is(variable, (TRUE,))
            case tree.Not(operand):
                return Not(self.event(operand))
            case tree.Logic("or", operands):
                return Or(tuple(each(self.event, operands)))
            case tree.Logic(_, operands) | tree.Set(operands):
                return self.events(operands)
            case tree.Member(subject, listed):
                variable = self._subject(subject)
                found = each(lambda state: self._matching(variable, state), listed.members)
                return Is(variable, state_tuple(dict.fromkeys(state for states in found for state in states)))
            case tree.Compare(subject, "=" | "!=" as operator, state):
                variable = self._subject(subject)
                event = Is(variable, self._matching(variable, state))
                return event if operator == "=" else Not(event)
            case tree.Compare(subject, operator, bound) if operator in ORDERINGS:
                return self._ordered(self._subject(subject), operator, bound)
        raise not_a("an event", expression, _EVENT_HINT)

    def assignments(self, expressions: Sequence[Expression]) -> list[State]:
        """Read events that each fix one variable to one state."""

        def fixed(expression: Expression) -> list[State]:
            states = []
            for event in conjuncts(self.event(expression)):
                if isinstance(event, Not) and isinstance(inner := event.event, Is):
                    others = (s for s in self.vocabulary.states_of(inner.variable) if s not in inner.states)
                    event = Is(inner.variable, tuple(others))
                if not isinstance(event, Is) or len(event.states) != 1 or event.variable == BASKET_SIZE:
                    raise not_a("one state of a variable", expression, "write `Rain` or `Sky = dark`")
                states.append(State(event.variable, event.states[0]))
            return states

        return [state for states in each(fixed, expressions) for state in states]

    def items(self, expressions: Sequence[Expression]) -> list[Item]:
        def held(expression: Expression) -> list[Item]:
            found = [item_of(*state) for state in self.assignments([expression])]
            data = self.vocabulary.data
            if data is not None and not all(item in data.item_numbers for item in found):
                raise not_a("an item", expression, "the absence of an item is not mined")
            return found

        return list(dict.fromkeys(item for found in each(held, expressions) for item in found))

    def state(self, variable: str, expression: Expression) -> str:
        states = self.vocabulary.states_of(variable)
        name = as_name(expression)
        is_constant = name is not None and not name.quoted and name.text in self._constants
        if name and name.text in states:
            if is_constant:
                raise SpecError(names.ambiguous(name.span, name.text, [f"a state of `{variable}`", "the constant"]))
            return name.text
        text = name.text if name else expression.span.text
        if not isinstance(expression, tree.Name) or is_constant:
            value = self._number(expression)
            equal = [state for state in states if spellings.number(state, ".") == float(value)]
            # In data `007` and `7` are different ids, so digits are matched as they are written.
            if len(equal) == 1 and not (
                name and name.quoted and equal[0].isdigit() and self.vocabulary.data is not None
            ):
                return equal[0]
            text = str(value) if is_constant else text
        if self.vocabulary.any_spelling and is_boolean(states) and (truth := spellings.truth(text)) is not None:
            return TRUE if truth else FALSE
        raise SpecError(names.unknown_state(expression.span, variable, text, states))

    def _subject(self, expression: Expression) -> str:
        match expression:
            case tree.Call(tree.Name("items"), (), (), ()):
                if self.vocabulary.data is None:
                    raise not_a("a variable", expression, "`items()` is the size of a basket, so it needs a data set")
                return BASKET_SIZE
        if as_name(expression) is None:
            raise not_a("a variable", expression, _EVENT_HINT)
        return self.variable(expression)

    def _matching(self, variable: str, expression: Expression) -> tuple[str, ...]:
        if variable == BASKET_SIZE:
            size = self._number(expression)
            return tuple(state for state in self.vocabulary.states_of(variable) if int(state) == size)
        return (self.state(variable, expression),)

    def _ordered(self, variable: str, operator: str, bound: Expression) -> Event:
        states = self.vocabulary.states_of(variable)
        compare = ORDERINGS[operator]
        values = [spellings.number(state, ".") for state in states]
        if None not in values:
            named = isinstance(bound, tree.Name) and (bound.quoted or bound.text in states)
            limit = values[states.index(self.state(variable, bound))] if named else float(self._number(bound))
            return Is(
                variable, state_tuple(s for s, value in zip(states, values, strict=True) if compare(value, limit))
            )
        if is_boolean(states) or not self.vocabulary.is_ordered(variable):
            what = f"the {'true/false variable' if is_boolean(states) else 'text column'} `{variable}`"
            raise SpecError(questions.unordered(bound.span, what, f"list the states: `{variable} in {{...}}`"))
        position = states.index(self.state(variable, bound))
        return Is(variable, state_tuple(state for index, state in enumerate(states) if compare(index, position)))
