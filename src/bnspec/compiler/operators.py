"""The operators, on values."""

import math
import operator
from collections.abc import Callable, Mapping, Set
from fractions import Fraction
from typing import Any, NamedTuple

from bnspec.model.values import Edge, Number, Rule, State, Verdict, equal, ratio, round_half_up
from bnspec.questions.signature import Kind

ORDERINGS: dict[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_ARITHMETIC: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": ratio,
}
_KINDS: list[tuple[Any, Kind]] = [
    (bool, Kind.TRUTH),
    (int | float | Fraction, Kind.NUMBER),
    (Verdict, Kind.VERDICT),
    (str | State, Kind.NAME),
    (Rule, Kind.RULE),
    (Edge, Kind.EDGE),
    (Mapping, Kind.DISTRIBUTION),
    (Set, Kind.SET),
    (type(None), Kind.NONE),
]


class Unknown(NamedTuple):
    """Stands for a value that was not computed, so that what is done with it can still be checked."""

    kind: Kind | None = None


def kind_of(value: object) -> Kind | None:
    if isinstance(value, Unknown):
        return value.kind
    return next((kind for types, kind in _KINDS if isinstance(value, types)), Kind.DATA)


def calculate(left: Number | None, symbol: str, right: Number | None) -> Number | None:
    """What has no value, such as 0/0 or `inf - inf`, is `none`, and so is anything made from it."""
    if left is None or right is None:
        return None
    result: Number | None = _ARITHMETIC[symbol](left, right)
    return None if isinstance(result, float) and math.isnan(result) else result


def same(left: Any, right: Any) -> bool:
    if kind_of(left) is kind_of(right) is Kind.NUMBER:
        return equal(left, right)
    if isinstance(left, Mapping) and isinstance(right, Mapping):
        return left.keys() == right.keys() and all(same(left[key], right[key]) for key in left)
    if isinstance(left, Set) and isinstance(right, Set):
        # Looking a member up in a mining is slow, and listing a mining is not.
        return len(left) == len(right) and frozenset(left) == frozenset(right)
    return bool(left == right)


def in_order(left: Number, symbol: str, right: Number) -> bool:
    return "=" in symbol if equal(left, right) else ORDERINGS[symbol](left, right)


def rounds_to(value: Number, written: Fraction, step: Fraction) -> bool:
    return value not in (math.inf, -math.inf) and round_half_up(value, step) == written
