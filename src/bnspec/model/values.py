"""The values of the language."""

import math
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from enum import StrEnum
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple, Self, TypeVar

T = TypeVar("T")

TRUE, FALSE = BOOLEAN = ("true", "false")
RELATIVE_TOLERANCE = 1e-9
# What thousands of products and sums can leave in a float, relative to its size.
ROUNDING_ERROR = 1e-12
# Up to this many states, a search is quicker than a call to look one up.
_MOST_SEARCHED = 32

Number = int | Fraction | float
States = Mapping[str, tuple[str, ...]]


class State(NamedTuple):
    variable: str
    state: str


# A true/false variable that is true goes by its name alone.
Item = str | State


class OrderedSet(frozenset[T]):
    """A frozenset that iterates in the order it was given, so that output never depends on the hash seed."""

    _order: tuple[T, ...]

    def __new__(cls, members: Iterable[T] = ()) -> Self:
        order = tuple(dict.fromkeys(members))
        made = super().__new__(cls, order)
        made._order = order
        return made

    def __iter__(self) -> Iterator[T]:
        return iter(self._order)

    def __repr__(self) -> str:
        return "{" + ", ".join(map(repr, self)) + "}"


class _ManyStates(tuple[str, ...]):
    @cached_property
    def _places(self) -> dict[object, int]:
        return {state: place for place, state in enumerate(self)}

    def __contains__(self, state: object) -> bool:
        return state in self._places

    def index(self, state: object, *_: object) -> int:
        if state not in self._places:
            raise ValueError(f"{state!r} is not among the states")
        return self._places[state]


def state_tuple(states: Iterable[str]) -> tuple[str, ...]:
    """Return distinct states as a tuple in which `in` and `index` are quick, however long it is."""
    listed = tuple(states)
    return listed if len(listed) <= _MOST_SEARCHED else _ManyStates(listed)


class Rule(NamedTuple):
    antecedent: frozenset[Item]
    consequent: frozenset[Item]


class Edge(NamedTuple):
    tail: str
    head: str
    directed: bool = True


class Trail(NamedTuple):
    """A path with its arrows: `forward[i]` says that the edge runs from `nodes[i]` to `nodes[i + 1]`."""

    nodes: tuple[str, ...]
    forward: tuple[bool, ...]


class Independence(NamedTuple):
    variable: str
    others: frozenset[str]
    given: frozenset[str]


class Family(NamedTuple):
    """One term of a factorisation: P(variable | parents)."""

    variable: str
    parents: tuple[str, ...]


class Factorization(OrderedSet[Family]):
    """A joint distribution as a product of families."""


class Verdict(StrEnum):
    """In the order of a report: first what to act on, last what to drop."""

    DIRECT = "direct"
    SUBSTITUTE = "substitute"
    REVERSED = "reversed"
    WEAK = "weak"
    SPURIOUS = "spurious"
    REDUNDANT = "redundant"
    INDIRECT = "indirect"
    SELECTION = "selection"
    NEGLIGIBLE = "negligible"
    INCONCLUSIVE = "inconclusive"


def item_of(variable: str, state: str) -> Item:
    return variable if state == TRUE else State(variable, state)


def state_of(item: Item) -> State:
    return State(item, TRUE) if isinstance(item, str) else item


def undirected(one: str, other: str) -> Edge:
    """Return the edge with its ends in alphabetical order, so that `A -- B` equals `B -- A`."""
    tail, head = sorted((one, other), key=alphabetical)
    return Edge(tail, head, directed=False)


def is_boolean(states: Sequence[str]) -> bool:
    return len(states) == 2 and TRUE in states and FALSE in states


def alphabetical(item: Item) -> tuple[str, ...]:
    """A sort key that ignores case and accents, except to break ties.

    >>> sorted(["Pão", "café", "Água", "Cerveja"], key=alphabetical)
    ['Água', 'café', 'Cerveja', 'Pão']
    """
    if not isinstance(item, str):
        return alphabetical(item.variable) + alphabetical(item.state)
    if item.isascii():
        return item.lower(), item
    return "".join(c for c in unicodedata.normalize("NFKD", item.casefold()) if not unicodedata.combining(c)), item


def equal(one: Number, other: Number) -> bool:
    if isinstance(one, float) or isinstance(other, float):
        return math.isclose(one, other, rel_tol=RELATIVE_TOLERANCE)
    return one == other


def ratio(numerator: Number, denominator: Number) -> Number | None:
    """Divide as the language does: exactly where possible, with x/0 infinite and 0/0 `None`."""
    if denominator == 0:
        return None if numerator == 0 else math.inf if numerator > 0 else -math.inf
    if isinstance(numerator, float) or isinstance(denominator, float):
        return numerator / denominator
    return Fraction(numerator, denominator)


def denoised(value: Number) -> Fraction:
    """Return a finite number as a fraction, less the rounding noise in a float's last digits."""
    return Fraction(f"{value:.13g}") if isinstance(value, float) else Fraction(value)


def round_half_up(value: Number, step: Fraction) -> Fraction:
    """Round to a multiple of `step`, halves away from zero. A float that is all but a half counts as one.

    >>> round_half_up(0.145, Fraction(1, 100))
    Fraction(3, 20)
    """
    return steps_in(value, step.numerator, step.denominator) * step


def steps_in(value: Number, numerator: int, denominator: int) -> int:
    """Return the number of steps of this size that is nearest to the value, with halves away from zero."""
    top, bottom = (denoised(value) if isinstance(value, float) else value).as_integer_ratio()
    steps = (2 * abs(top) * denominator + bottom * numerator) // (2 * bottom * numerator)
    return -steps if top < 0 else steps
