"""The rule measures, each defined once for a single rule, a column of rules and a network."""

from collections.abc import Callable
from typing import Any

from bnspec.model.values import Number, equal, ratio


class Cells:
    """The two-by-two table of a rule A => B, with its margins. A cell is a count, a probability or an array of them."""

    def __init__(self, both: Any, only_a: Any, only_b: Any, neither: Any) -> None:
        self.both, self.only_a, self.only_b, self.neither = both, only_a, only_b, neither
        self.a, self.not_a = both + only_a, only_b + neither
        self.b, self.not_b = both + only_b, only_a + neither
        self.total = self.a + self.not_a


def _conviction(c: Cells) -> tuple[Any, Any]:
    # At full confidence conviction is infinite even where B always holds, which would otherwise give 0/0.
    return c.a * (c.not_b + (c.only_a == 0)), c.total * c.only_a


def _leverage(c: Cells) -> tuple[Any, Any]:
    agreeing, differing = c.both * c.neither, c.only_a * c.only_b
    # On a network in floats, the sides are independent here just when `lift` is 1 and `independent` holds.
    is_rounding = isinstance(agreeing, float) and equal(agreeing, differing)
    return 0.0 if is_rounding else agreeing - differing, c.total * c.total


# Each gives a numerator and a denominator, so that the caller can divide exactly or in bulk.
MEASURES: dict[str, Callable[[Cells], tuple[Any, Any]]] = {
    "support": lambda c: (c.both, c.total),
    "confidence": lambda c: (c.both, c.a),
    "lift": lambda c: (c.both * c.total, c.a * c.b),
    "leverage": _leverage,
    "conviction": _conviction,
    "sufficiency": lambda c: (c.both * c.not_a, c.a * c.only_b),
    "necessity": lambda c: (c.only_a * c.not_a, c.a * c.neither),
}


def measure(name: str, cells: Cells) -> Number | None:
    """
    >>> measure("lift", Cells(both=5, only_a=1, only_b=2, neither=12))
    Fraction(50, 21)
    """
    return ratio(*MEASURES[name](cells))
