"""Answers and reports as data: a few kinds of block with exact values, which each format renders once."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from bnspec.model.values import Edge, Item, Number

DEFAULT_TOP = 20


class Sentence:
    """A phrase of the locale, by its key, and the values that fill it in."""

    def __init__(self, key: str, /, **values: object) -> None:
        self.key, self.values = key, values


class Heading(NamedTuple):
    sentence: Sentence


class Table(NamedTuple):
    """`columns` are keys of the locale. `total` counts the rows before any were left out.

    All the rows of a `bulk` table can be written with `--tables`.
    """

    columns: Sequence[str]
    rows: Sequence[Sequence[object]]
    total: int | None = None
    bulk: bool = False


class Figure(NamedTuple):
    """A drawing of a graph. `marked` edges stand out, and `faded` ones have been removed."""

    nodes: Sequence[str]
    edges: Sequence[Edge]
    observed: Collection[str] = ()
    hidden: Collection[str] = ()
    marked: Collection[Edge] = ()
    faded: Collection[Edge] = ()
    descriptions: Mapping[str, str] = {}


Block = Sentence | Heading | Table


class Text(NamedTuple):
    """A user's own words, shown as they are."""

    text: str


class Items(NamedTuple):
    """Items for reading, without braces. Past `most` of them, the rest are only counted."""

    items: Sequence[Item]
    most: int = 50


class Remarks(NamedTuple):
    """Several short phrases in one cell."""

    sentences: Sequence[Sentence]


class Share(NamedTuple):
    """A proportion, shown as a percentage."""

    value: Number | None


class Threshold(NamedTuple):
    """A proportion that the user chose, shown as a percentage with the digits that it needs."""

    value: Number


class Rounded(NamedTuple):
    """A number of which only a few decimals mean anything."""

    value: Number | None
    places: int = 2


class Interval(NamedTuple):
    estimate: float | None
    low: float
    high: float


class Significance(NamedTuple):
    """A p-value, shown to two significant digits."""

    value: float


class View(NamedTuple):
    """How an `ask` wants its answer shown."""

    top: int | None = None
    sort: str | None = None
    digits: int | None = None

    @property
    def rows(self) -> int:
        return DEFAULT_TOP if self.top is None else self.top


@dataclass(frozen=True)
class Answer:
    """`value` is whole. `listed` is the part of it that an explicit `top` or `sort` picks, in that order.

    A `tabular` answer is shown by its blocks alone.
    """

    question: str
    value: Any
    blocks: Sequence[Block] = field(default=(), repr=False)
    view: View = field(default=View(), repr=False)
    listed: Sequence[object] | None = field(default=None, repr=False)
    tabular: bool = field(default=False, repr=False)
    prompt: str | None = field(default=None, repr=False)


class Section(NamedTuple):
    """What a data set, mining or filter came to. `facts` are its headline figures, for programs."""

    kind: str
    name: str
    facts: Mapping[str, object]
    blocks: Sequence[Block]


class Report(NamedTuple):
    title: str
    locale: str
    sections: Sequence[Section]
    answers: Sequence[Answer]
    asserts: int = 0
    passed: int = 0
