"""Rows of probabilities, checked and scaled to 1: one at a time as people write them, or a table's worth at once."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from bnspec.compiler.environment import Environment
from bnspec.compiler.expressions import constant
from bnspec.diagnostics import Diagnostic, Span, SpecError, each, exchange, tables
from bnspec.inference.factors import Array
from bnspec.model.values import TRUE, is_boolean
from bnspec.syntax import tree

DEFAULT_TOLERANCE = Fraction(1, 10**6)
# Other tools round what they write, so an imported row this close to 1 is scaled, with a warning.
IMPORT_TOLERANCE = 0.002
_ROUNDING = 1e-15


class Leniency(NamedTuple):
    """A row within `tolerance` of 1 is scaled quietly. With `normalize`, any other is scaled with a warning."""

    tolerance: Fraction = DEFAULT_TOLERANCE
    normalize: bool = False


class RowReader:
    """Reads the rows of one variable, in fractions if `exact` and otherwise in floats. Raises `SpecError`."""

    def __init__(
        self, child: str, states: Sequence[str], environment: Environment, leniency: Leniency, exact: bool
    ) -> None:
        self._child, self._states, self._environment, self._exact = child, states, environment, exact
        self._tolerance = leniency.tolerance if exact else float(leniency.tolerance) + _ROUNDING
        self._normalize = leniency.normalize
        self._scaled: list[tuple[Span, float]] = []

    @property
    def warnings(self) -> list[Diagnostic]:
        return [
            tables.row_renormalised(span, self._child, total, len(self._scaled)) for span, total in self._scaled[:1]
        ]

    def array(self, values: Any) -> Array:
        return np.array(values, object if self._exact else float)

    def one(self, entries: tree.Entries | tree.Decimals | tree.Uniform) -> list[Any]:
        states, span = self._states, entries.span
        if isinstance(entries, tree.Uniform):
            return [Fraction(1, len(states))] * len(states)
        if isinstance(entries, tree.Decimals):
            values = self._held(self.floats(entries.words, span).tolist())
        else:
            values = self._entries(entries)
        if len(values) != len(states):
            raise SpecError(tables.entry_count(span, self._child, len(values), states))
        return self._summing_to_one(values, span, imported=isinstance(entries, tree.Decimals))

    def many(self, values: Array, span_of: Callable[[int], Span], imported: bool, counts: bool = False) -> Array:
        """Take a row of floats on each line. With `counts`, a row of whole numbers is scaled too."""
        totals = values.sum(axis=1, keepdims=True)
        sound = not self._exact and values.min() >= 0 and abs(totals - 1).max() <= self._tolerance
        if sound:
            # Dividing by a total that is 1 but for rounding would only turn 0.7 into 0.7000000000000001.
            return np.asarray(values / np.where(abs(totals - 1) <= _ROUNDING, 1, totals))

        def row(index: int) -> list[Any]:
            entries = values[index].tolist()
            is_counts = counts and all(entry.is_integer() for entry in entries)
            return self._summing_to_one(self._held(entries), span_of(index), imported, is_counts)

        return self.array(each(row, range(len(values))))

    def floats(self, words: Sequence[str], span: Span) -> Array:
        try:
            values = np.array(words, float)
        except ValueError:
            values = np.array([np.nan])
        if not (abs(values) < 1e300).all():
            problem = f"the table of `{self._child}` holds something that is not a number"
            raise SpecError(exchange.malformed(span, problem, "give a decimal number for every entry"))
        return values

    def probability(self, expression: tree.Expression) -> Fraction:
        value = constant(self._environment, expression)
        if not 0 <= value <= 1:
            raise SpecError(tables.out_of_range(expression.span, float(value)))
        return value

    def _held(self, values: list[float]) -> list[Any]:
        return list(map(_as_printed, values)) if self._exact else values

    def _summing_to_one(self, values: list[Any], span: Span, imported: bool, is_counts: bool = False) -> list[Any]:
        # A program that works the last entry out by subtraction can leave it a hair below 0.
        values = [0 * abs(value) if -_ROUNDING < value < 0 else value for value in values] if imported else values
        total = sum(values)
        if min(values) < 0:
            raise SpecError(tables.out_of_range(span, float(min(values))))
        if abs(total - 1) > self._tolerance:
            is_rounded = imported and abs(total - 1) <= IMPORT_TOLERANCE + _ROUNDING
            if not total or not (is_rounded or is_counts or self._normalize):
                raise SpecError(
                    tables.row_sum(span, self._child, float(total), imported, () if imported else _unrounded(values))
                )
            self._scaled.append((span, float(total)))
        return values if total == 1 else [value / total for value in values]

    def _entries(self, entries: tree.Entries) -> list[Fraction]:
        rests = [index for index, value in enumerate(entries.values) if isinstance(value, tree.Rest)]
        if len(rests) > 1:
            raise SpecError(tables.second_rest(entries.values[rests[1]].span))
        values = each(self.probability, [value for value in entries.values if not isinstance(value, tree.Rest)])
        if rests:
            if sum(values) - 1 > self._tolerance:
                raise SpecError(tables.nothing_left(entries.span, self._child, float(sum(values))))
            values.insert(rests[0], max(1 - sum(values, Fraction(0)), Fraction(0)))
        elif len(values) == 1 and is_boolean(self._states):
            return [values[0] if state == TRUE else 1 - values[0] for state in self._states]
        return values


@lru_cache(maxsize=4096)
def _as_printed(value: float) -> Fraction:
    return Fraction(repr(value))


def _unrounded(values: Sequence[Any]) -> list[str]:
    """Return the simple fractions that a row is a rounding of, if they sum to 1.

    >>> _unrounded([0.33, 0.66]), _unrounded([0.2, 0.7])
    (['1/3', '2/3'], [])
    """
    guesses = [
        min((Fraction(round(value * n), n) for n in (1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 12)), key=lambda f: abs(f - value))
        for value in values
    ]
    pairs = zip(guesses, values, strict=True)
    # A decimal can stand for a fraction only if that has no short decimal of its own.
    is_rounding = all(
        abs(guess - value) < (Fraction(1, 100) if 1000 % guess.denominator else 1e-12) for guess, value in pairs
    )
    return list(map(str, guesses)) if is_rounding and sum(guesses) == 1 else []
