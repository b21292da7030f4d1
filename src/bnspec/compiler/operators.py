"""The operators, on values."""

import math
import operator
from collections.abc import Callable, Iterable, Mapping, Set
from fractions import Fraction
from itertools import islice
from typing import Any, NamedTuple

from bnspec.diagnostics import Span, SpecError, questions
from bnspec.model.values import (
    ROUNDING_ERROR,
    Edge,
    Family,
    Independence,
    Number,
    Rule,
    State,
    Verdict,
    equal,
    ratio,
    round_half_up,
)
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
    (Independence | Family, Kind.INDEPENDENCE),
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


def require_comparable(collection: object, members: Iterable[object], span: Span) -> None:
    """A member of the wrong kind would never be found, and `not contains` or `!=` would pass without checking."""
    held = {kind_of(member) for member in islice(collection, 100)} if isinstance(collection, Set) else set()
    for kind in map(kind_of, islice(members, 100)):
        if len(held) == 1 and kind and kind not in held:
            wanted = str(*held)
            hint = (
                "assert the `dsep` itself"
                if Kind.INDEPENDENCE in held
                else "write `A -> B`, `A => B` or `{A, B}` to match"
            )
            raise SpecError(questions.wrong_kind(span, f"{wanted} as a member", kind, hint))


def calculate(left: Number | None, symbol: str, right: Number | None) -> Number | None:
    """What has no value, such as 0/0 or `inf - inf`, is `none`, and so is anything made from it."""
    if left is None or right is None:
        return None
    result: Number | None = _ARITHMETIC[symbol](left, right)
    return None if isinstance(result, float) and math.isnan(result) else result


def less_rounding(total: Number | None, terms: Iterable[Number]) -> Number | None:
    """Return a sum, or 0 if it is a float that is no more than the rounding in its terms."""
    if not isinstance(total, float) or math.isinf(total):
        return total
    return 0.0 if abs(total) <= ROUNDING_ERROR * max(map(math.fabs, terms)) else total


def in_order(left: Number, symbol: str, right: Number) -> bool:
    return "=" in symbol if equal(left, right) else ORDERINGS[symbol](left, right)


def rounds_to(value: Number, written: Fraction, step: Fraction) -> bool:
    return value not in (math.inf, -math.inf) and round_half_up(value, step) == written
