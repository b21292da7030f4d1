"""`random` and `choice`: numbers that differ from one variant to the next."""

import hashlib
import json
from collections.abc import Iterator
from fractions import Fraction
from itertools import count
from typing import NamedTuple

from bnspec.compiler.calls import DRAWS
from bnspec.compiler.environment import Environment
from bnspec.compiler.expressions import constant
from bnspec.diagnostics import SpecError, each, exercises, questions
from bnspec.syntax import tree


class Draws(NamedTuple):
    seed: int
    variant: int
    attempt: int

    def pick(self, name: str, occurrence: int, options: int) -> int:
        """Issued exams rest on this, so it must never change, as a library's generator might."""
        key = json.dumps([*self, name, occurrence], separators=(",", ":"))
        return int.from_bytes(hashlib.sha256(key.encode()).digest(), "big") % options


def has_draw(let: tree.Let) -> bool:
    return any(isinstance(part, tree.Call) and part.function.text in DRAWS for part in tree.walk(let.value))


def value_of(let: tree.Let, environment: Environment, draws: Draws | None) -> Fraction:
    """`draws` is None in a file that is only used."""
    return constant(environment, _Drawer(let.name.text, environment, draws).settled(let.value))


class _Drawer:
    def __init__(self, name: str, environment: Environment, draws: Draws | None) -> None:
        self._name, self._environment, self._draws = name, environment, draws
        self._occurrences: Iterator[int] = count()

    def settled(self, expression: tree.Expression) -> tree.Expression:
        """Return the expression with a number in place of each draw."""
        if isinstance(expression, tree.Arithmetic):
            return expression._replace(operands=tuple(each(self.settled, expression.operands)))
        if isinstance(expression, tree.Negative):
            return expression._replace(operand=self.settled(expression.operand))
        if isinstance(expression, tree.Call) and expression.function.text in DRAWS:
            return tree.Number(self._draw(expression), Fraction(1), expression.span)
        return expression

    def _number(self, expression: tree.Expression) -> Fraction:
        return constant(self._environment, self.settled(expression))

    def _draw(self, call: tree.Call) -> Fraction:
        if self._draws is None:
            raise SpecError(exercises.draw_in_used_file(call.span))
        occurrence, keys = next(self._occurrences), [option.key.text for option in call.options]
        named = [its.text for its in call.arguments if isinstance(its, tree.Name)]
        if len(named) > 1 and self._environment.constants.keys().isdisjoint(named):
            problem = f"`{call.function.text}` draws numbers, and `{named[0]}` is no constant"
            raise SpecError(questions.wrong_arguments(call.span, problem, "`choice(0.9, 0.95)`"))
        values = each(self._number, call.arguments)
        if call.function.text == "choice":
            if not values or keys or call.given:
                raise SpecError(questions.wrong_arguments(call.span, "`choice` takes numbers", "`choice(0.9, 0.95)`"))
            return values[self._draws.pick(self._name, occurrence, len(values))]
        written = [bound.step for bound in call.arguments if isinstance(bound, tree.Number)]
        if len(values) != 2 or call.given or (keys != ["step"] and (keys or len(written) != 2)):
            usage = "`random(0.1, 0.5, step: 0.05)`"
            raise SpecError(questions.wrong_arguments(call.span, "`random` takes two bounds and a `step`", usage))
        (low, high), step = values, self._number(call.options[0].values[0]) if keys else min(written)
        if low > high or step <= 0:
            raise SpecError(exercises.nothing_to_draw(call.span, backwards=low > high))
        return low + step * self._draws.pick(self._name, occurrence, (high - low) // step + 1)
