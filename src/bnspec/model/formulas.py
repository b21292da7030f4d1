"""Mathematics as data. A term is one of these, a number, an event, a variable's name or any other value."""

from collections.abc import Sequence
from dataclasses import dataclass

from bnspec.model.values import Number

PLUS, MINUS, TIMES, BESIDE, IMPLIES = "+", "−", "×", "", "⇒"


@dataclass(frozen=True)
class Apply:
    """`P(arguments | given)`, or with an `index`, `f₂(arguments)`. The name is text, or a phrase of the locale."""

    name: object
    arguments: Sequence[object]
    given: Sequence[object] = ()
    index: int | None = None


@dataclass(frozen=True)
class Series:
    """Terms with an operator between each two. `BESIDE` multiplies without a sign."""

    operator: str
    terms: Sequence[object]


@dataclass(frozen=True)
class Ratio:
    top: object
    bottom: object


@dataclass(frozen=True)
class Power:
    base: object
    exponent: int


@dataclass(frozen=True)
class SumOver:
    variables: Sequence[object]
    body: object


@dataclass(frozen=True)
class Ranging:
    """A true/false variable that takes each state in turn, written `±Rain`."""

    variable: str


@dataclass(frozen=True)
class About:
    """A step that is only nearly equal to the one before."""

    term: object


@dataclass(frozen=True)
class Approximately:
    """A number as a decimal, which is exact if it is short, and otherwise rounded."""

    value: Number


@dataclass(frozen=True)
class Outcome:
    """The number that a calculation ends in, shown as the exact fraction and then the decimal."""

    value: Number | None


@dataclass(frozen=True)
class Formula:
    """A block of terms that are all equal, from the question to its answer."""

    terms: Sequence[object]


def series(operator: str, terms: Sequence[object]) -> object:
    """A lone term needs no operator, and no terms at all are 0 or 1."""
    return Series(operator, terms) if len(terms) > 1 else terms[0] if terms else int(operator != PLUS)


def equation(*terms: object) -> Formula:
    """A step that only repeats the one before is left out."""
    return Formula([term for index, term in enumerate(terms) if not index or term != terms[index - 1]])
