"""Checking and evaluating an expression, in one walk.

A dry walk makes every check but calls no function and reads no data: each call gives an `Unknown` of its kind.
"""

import math
from collections.abc import Iterator, Sequence, Set
from fractions import Fraction
from functools import cached_property
from typing import Any

from bnspec.compiler import calls
from bnspec.compiler.environment import Environment, Scope
from bnspec.compiler.events import EventReader, as_name, not_a
from bnspec.compiler.operators import (
    Unknown,
    calculate,
    in_order,
    kind_of,
    less_rounding,
    require_comparable,
    rounds_to,
)
from bnspec.compiler.vocabulary import Vocabulary
from bnspec.diagnostics import SpecError, each, names, questions, text
from bnspec.model.comparison import same
from bnspec.model.values import Edge, OrderedSet, Rule, Verdict, item_of, undirected
from bnspec.questions import FUNCTIONS
from bnspec.questions.signature import Kind, Result, Subject
from bnspec.syntax import tree
from bnspec.syntax.tree import Expression

MAX_MAGNITUDE = 10**300
MAX_BITS = 10_000
_WORDS: dict[str, Any] = {"true": True, "false": False, "inf": math.inf, "none": None}
_HINTS = {
    (Kind.TRUTH, Kind.NUMBER): "compare it with something, as in `P(Rain) > 0.5`",
    (Kind.NUMBER, Kind.SET): "for the number of its members, write `size(...)`",
    (Kind.NUMBER, Kind.DISTRIBUTION): "name a state, as in `P(Sky = dark)`",
    (Kind.NUMBER, Kind.NAME): "for its probability, write `P(...)`",
    (Kind.TRUTH, Kind.NAME): "an event has a probability, not a truth: write `P(...)` and compare that",
    (Kind.SET, Kind.NAME): "put it in braces",
}


def constant(environment: Environment, expression: Expression) -> Fraction:
    """Evaluate arithmetic on numbers and `let` constants."""
    if isinstance(expression, tree.Number):
        return expression.value
    for part in tree.walk(expression):
        if isinstance(part, tree.Call):
            calls.refuse_draw(part)
            raise not_a("a number", part, "only numbers, constants and arithmetic can stand here")
        if isinstance(part, tree.Name) and part.text not in environment.constants and part.text not in _WORDS:
            raise environment.doubts.unknown(part, "constant", environment.constants, "declare it with `let`")
    value = Evaluator(environment, expression, names_only_constants=True).expect(expression, Kind.NUMBER)
    if not isinstance(value, Fraction):
        raise not_a("a finite number", expression, "check for a division by zero")
    return value


def whole(environment: Environment, expression: Expression, least: float = -math.inf) -> int:
    value = constant(environment, expression)
    if value.denominator != 1 or value < least:
        wanted = "a whole number" + (f", {least} or more" if math.isfinite(least) else "")
        raise SpecError(questions.wrong_kind(expression.span, wanted, f"{float(value):g}", f"give {wanted}"))
    return value.numerator


def event_reader(environment: Environment, vocabulary: Vocabulary) -> EventReader:
    return EventReader(vocabulary, lambda expression: constant(environment, expression), environment.constants)


class Evaluator:
    """Evaluates `root`, and keeps in `results` what each of its parts came to. Raises `SpecError`."""

    def __init__(
        self,
        environment: Environment,
        root: Expression,
        dry: bool = False,
        names_only_constants: bool = False,
    ) -> None:
        self.environment, self.dry = environment, dry
        self.order: Sequence[str] = ()
        self.scope = environment.network
        self.results: dict[int, Result] = {}
        # Each scope that a call rests on, with the name of its function.
        self.needs: list[tuple[Scope, str]] = []
        self._root, self._names_only_constants = root, names_only_constants

    def value(self, expression: Expression, expected: Kind | None = None) -> Any:
        found = self._evaluate(expression, expected)
        result = self.results[id(expression)] = found if isinstance(found, Result) else Result(found)
        return result.value

    def expect(self, expression: Expression, kind: Kind) -> Any:
        value = self.value(expression, kind)
        found = kind_of(value)
        if found not in (kind, None) and not (found is Kind.NONE and kind is Kind.NUMBER):
            raise SpecError(
                questions.wrong_kind(expression.span, kind, found, _HINTS.get((kind, found), f"give {kind}"))
            )
        return value

    def member(self, expression: Expression) -> Any:
        """Inside a set, `Sky = dark` and `not Wet` are items, and no longer tests."""
        inner = expression.operand if isinstance(expression, tree.Not) else expression
        name = as_name(inner.left if isinstance(inner, tree.Compare) else inner)
        if name is None or (isinstance(expression, tree.Number) and not self._holder(name)):
            return self.value(expression)
        if isinstance(expression, tree.Name) and not expression.quoted and name.text in self.environment.constants:
            return self.value(expression)
        vocabulary = self._holder(name)
        if vocabulary is None:
            return self.value(name) if expression is name else self._unknown_name(name)
        if inner is expression and not isinstance(expression, tree.Compare):
            return name.text
        return item_of(*self.reader(vocabulary).assignments([expression])[0])

    def reader(self, vocabulary: Vocabulary) -> EventReader:
        return event_reader(self.environment, vocabulary)

    def whole(self, expression: Expression, least: int) -> int:
        return whole(self.environment, expression, least)

    @cached_property
    def scopes(self) -> list[Scope]:
        """The scopes that the calls of the whole expression are put to. A bare name must belong to one of them."""
        found: dict[Scope, None] = {}

        def visit(expression: Expression, scope: Scope) -> None:
            if isinstance(expression, tree.Within):
                scope = self.environment.scope(expression.scope)
            elif isinstance(expression, tree.Call) and any(f.on for f in FUNCTIONS.get(expression.function.text, ())):
                found[scope] = None
            for operand in tree.operands(expression):
                visit(operand, scope)

        visit(self._root, self.environment.network)
        return list(found)

    def _evaluate(self, expression: Expression, expected: Kind | None) -> Any:
        match expression:
            case tree.Number(value):
                return value
            case tree.Name():
                return self._name(expression, expected)
            case tree.Call():
                return calls.call(self, expression)
            case tree.Within(inner, name):
                return self._within(inner, name, expected)
            case tree.Set(members):
                return self._set(members)
            case tree.Negative(operand):
                value = self.expect(operand, Kind.NUMBER)
                return Unknown(Kind.NUMBER) if isinstance(value, Unknown) else calculate(0, "-", value)
            case tree.Arithmetic():
                return self._arithmetic(expression)
            case tree.Compare():
                return self._compare(expression)
            case tree.Not(operand):
                value = self.expect(operand, Kind.TRUTH)
                return Unknown(Kind.TRUTH) if isinstance(value, Unknown) else not value
            case tree.Logic():
                return self._logic(expression)
            case tree.Member(left, listed):
                collection, member = self.value(listed), self.member(left)
                return (
                    Unknown(Kind.TRUTH)
                    if _any_unknown(member, collection)
                    else any(same(member, m) for m in collection)
                )
            case tree.Rule(antecedent, consequent):
                sides = each(self._side, (antecedent, consequent))
                return Unknown(Kind.RULE) if _any_unknown(*sides) else Rule(*sides)
            case tree.Arrow(tail, head, directed):
                ends = each(self._node, (tail, head))
                return Unknown(Kind.EDGE) if _any_unknown(*ends) else Edge(*ends) if directed else undirected(*ends)
        raise SpecError

    def _within(self, inner: Expression, name: tree.Name, expected: Kind | None) -> Result:
        if isinstance(inner, tree.Name | tree.Number):
            raise not_a(
                "a call", inner, f"write a call before `in`, as in `count({inner.span.text}) in {name.span.text}`"
            )
        outer, self.scope = self.scope, self.environment.scope(name)
        try:
            self.value(inner, expected)
        finally:
            self.scope = outer
        return self.results[id(inner)]

    def _set(self, members: Sequence[Expression]) -> Any:
        values = each(self.member, members)
        for member, value in zip(members, values, strict=True):
            if kind_of(value) is Kind.DISTRIBUTION:
                raise not_a("a member of a set", member, "a set cannot hold a distribution")
        return Unknown(Kind.SET) if _any_unknown(*values) else OrderedSet(values)

    def _side(self, expression: Expression) -> Any:
        listed = expression.members if isinstance(expression, tree.Set) else [expression]
        items = self._set(listed)
        if not isinstance(items, Unknown) and any(kind_of(item) is not Kind.NAME for item in items):
            raise not_a("items", expression, "write a rule as `A => B` or `{A, B} => C`")
        return items

    def _node(self, expression: Expression) -> Any:
        node = self.member(expression)
        if not isinstance(node, str | Unknown):
            raise not_a("a variable", expression, "write one edge at a time: `A -> B, A -> C`")
        return node

    def _arithmetic(self, expression: tree.Arithmetic) -> Any:
        operands = each(lambda operand: self.expect(operand, Kind.NUMBER), expression.operands)
        if _any_unknown(*operands):
            return Unknown(Kind.NUMBER)
        result = operands[0]
        for symbol, operand in zip(expression.operators, operands[1:], strict=True):
            result = calculate(result, symbol, operand)
            if isinstance(result, Fraction) and (abs(result) > MAX_MAGNITUDE or result.denominator >> MAX_BITS):
                # An ordinary probability can be a very long fraction, through no fault of the question.
                if not 1 / MAX_MAGNITUDE < abs(result) <= MAX_MAGNITUDE or not self.needs:
                    raise SpecError(text.number_too_large(expression.span))
                result = float(result)
        return less_rounding(result, operands) if {"+", "-"} & set(expression.operators) else result

    def _logic(self, expression: tree.Logic) -> Any:
        """Once the outcome is settled, the remaining operands are checked but not computed."""
        settling, was_dry = expression.operator == "or", self.dry

        def operand(part: Expression) -> Any:
            value = self.expect(part, Kind.TRUTH)
            self.dry |= value is settling
            return value

        try:
            values = each(operand, expression.operands)
        finally:
            self.dry = was_dry
        if any(value is settling for value in values):
            return settling
        return Unknown(Kind.TRUTH) if _any_unknown(*values) else not settling

    def _compare(self, expression: tree.Compare) -> Any:
        left_side, symbol, right_side, span = expression
        if symbol in ("=", "!="):
            left, right = self._alike(left_side, right_side)
            return Unknown(Kind.TRUTH) if _any_unknown(left, right) else same(left, right) == (symbol == "=")
        left, right = each(lambda side: self.expect(side, Kind.NUMBER), (left_side, right_side))
        step = self._step(right_side) if symbol == "~" else None
        if _any_unknown(left, right):
            return Unknown(Kind.TRUTH)
        if (left is None or right is None) and self.dry:
            return Unknown(Kind.TRUTH)
        if left is None or right is None:
            culprit = (left_side if left is None else right_side).span.text
            raise SpecError(questions.unordered(span, f"`{culprit}` is `none`, which", "test it with `= none` first"))
        return rounds_to(left, right, step) if step else in_order(left, symbol, right)

    def _alike(self, left: Expression, right: Expression) -> tuple[Any, Any]:
        """Evaluate two sides that must be of one kind. A bare name is read in the light of the other side."""
        first, second = (right, left) if isinstance(left, tree.Name) else (left, right)
        values: list[Any] = []
        each(lambda side: values.append(self.value(side, kind_of(values[0]) if values else None)), (first, second))
        one, other = map(kind_of, values)
        if one and other and one is not other and Kind.NONE not in (one, other):
            hint = _HINTS.get((one, other)) or _HINTS.get((other, one), "compare values of the same kind")
            raise SpecError(questions.wrong_kind(second.span, one, other, hint))
        if isinstance(values[1], Set):
            require_comparable(values[0], values[1], second.span)
        return (values[0], values[1]) if first is left else (values[1], values[0])

    def _step(self, expression: Expression) -> Fraction:
        while isinstance(expression, tree.Name) and expression.text in self.environment.constants:
            expression = self.environment.constants[expression.text][0].value
        if not isinstance(expression, tree.Number):
            raise not_a("a number in digits", expression, "`~` rounds to the digits written, as in `x ~ 0.33`")
        return expression.step

    def _name(self, name: tree.Name, expected: Kind | None) -> Any:
        readings = dict(self._readings(name))
        fitting = {what: value for what, value in readings.items() if kind_of(value) in (expected, Kind.NONE)}
        if len(fitting or readings) > 1:
            raise SpecError(names.ambiguous(name.span, name.text, list(fitting or readings)))
        return next(iter((fitting or readings).values())) if readings else self._unknown_name(name, expected)

    def _readings(self, name: tree.Name) -> Iterator[tuple[str, Any]]:
        environment = self.environment
        if name.text in environment.constants:
            yield "a constant", environment.constants[name.text][1]()
        if name.text in _WORDS and not name.quoted:
            yield f"the value `{name.text}`", _WORDS[name.text]
        if self._names_only_constants:
            return
        if name.text in tuple(Verdict) and any(scope.kind is Subject.FILTER for scope in self.scopes):
            yield "a verdict", Verdict(name.text)
        if self._holder(name):
            yield "a variable", name.text

    @cached_property
    def _vocabularies(self) -> list[Vocabulary | None]:
        """None stands for one that cannot be known now."""
        found: list[Vocabulary | None] = []
        for scope in self.scopes or [self.environment.network]:
            try:
                found.append(scope.vocabulary(self.dry))
            except SpecError:
                found.append(None)
        return found

    def _holder(self, name: tree.Name) -> Vocabulary | None:
        return next((known for known in self._vocabularies if known and name.text in known.states), None)

    def _unknown_name(self, name: tree.Name, expected: Kind | None = None) -> Unknown:
        environment = self.environment
        if expected is Kind.VERDICT:
            raise SpecError(names.unknown(name.span, "verdict", name.text, tuple(Verdict)))
        if name.text in environment.scopes:
            raise not_a(
                "a value", name, f"ask it something, as in `size(...) in {name.text}` or `rules() in {name.text}`"
            )
        if name.text in FUNCTIONS:
            raise not_a("a value", name, f"call the function: `{FUNCTIONS[name.text][0].usage}`")
        if any(known is None or name.text in known.doubts for known in self._vocabularies):
            return Unknown()
        if name.text in environment.doubts:
            raise SpecError
        known = [*environment.constants, *_WORDS, *(v for words in self._vocabularies if words for v in words.states)]
        raise environment.doubts.unknown(
            name, "name", known, "declare it with `var` or `let`; a state goes inside `P(...)`"
        )


def _any_unknown(*values: object) -> bool:
    return any(isinstance(value, Unknown) for value in values)
