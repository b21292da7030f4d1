"""Answers and reports as data: a few kinds of block with exact values, which each format renders once."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from bnspec.model.comparison import same
from bnspec.model.display import Displayed
from bnspec.model.formulas import Formula
from bnspec.model.values import Edge, Item, Number, Rule, Verdict

DEFAULT_TOP = 20
# A table that can be sorted and filtered is worth more rows.
INTERACTIVE_TOP = 500


@dataclass(init=False)
class Sentence:
    """A phrase of the locale, by its key, and the values that fill it in."""

    key: str
    values: Mapping[str, object]

    def __init__(self, key: str, /, **values: object) -> None:
        self.key, self.values = key, values


class Heading(NamedTuple):
    sentence: Sentence


class Table(NamedTuple):
    """A column is a key of the locale, or any other value. `total` counts the rows before any were left out.

    All the rows of a `bulk` table can be written with `--tables`. `marked` rows stand out.
    """

    columns: Sequence[object]
    rows: Sequence[Sequence[object]]
    total: int | None = None
    bulk: bool = False
    marked: Collection[int] = ()


class Figure(NamedTuple):
    """A drawing of a graph. `marked` nodes and edges stand out, and `faded` edges have been removed.

    A node with `labels` shows those lines in place of its name. A `tree` has boxes, and grows from its first node.
    Figures with the same `order` of nodes, from top to bottom, and the same skeleton are laid out alike.
    """

    nodes: Sequence[str]
    edges: Sequence[Edge]
    caption: Sentence | None = None
    observed: Collection[str] = ()
    hidden: Collection[str] = ()
    marked: Collection[str | Edge] = ()
    faded: Collection[Edge] = ()
    labels: Mapping[str, Sequence[object]] = {}
    tree: bool = False
    order: Sequence[str] = ()


class Point(NamedTuple):
    rule: Rule
    support: float
    confidence: float
    verdict: Verdict | None


class Plot(NamedTuple):
    """Rules by support and confidence. `total` counts them before any were left out."""

    points: Sequence[Point]
    total: int


class Passage(NamedTuple):
    """A user's own text, with values set into it."""

    pieces: Sequence[object]


Block = Sentence | Heading | Table | Formula | Figure | Plot | Passage


class Text(NamedTuple):
    """A user's own words, shown as they are."""

    text: str


class StateName(NamedTuple):
    """A state, which is translated if it is `true` or `false`."""

    state: str


class Worked(NamedTuple):
    """A term of a formula, in a sentence or a cell. As a number it keeps the digits that the next step needs."""

    term: object


class Items(NamedTuple):
    """Items for reading, without braces. Past `most` of them, the rest are only counted."""

    items: Sequence[Item]
    most: int = 50


class Joined(NamedTuple):
    """Values in a row. Past `most` of them, the rest are only counted."""

    values: Sequence[object]
    most: int = 20
    separator: str = "; "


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


class Change(NamedTuple):
    """A difference, shown with its sign."""

    value: Number


class Interval(NamedTuple):
    estimate: float | None
    low: float
    high: float


class Significance(NamedTuple):
    """A p-value, shown to two significant digits."""

    value: float


class View(NamedTuple):
    """How an answer is to be shown: the options of its `ask`, and then those of the whole report.

    `worked` holds what the report has worked through already, so that nothing long is repeated, unless each
    answer is to stand `alone`.
    """

    top: int | None = None
    sort: str | None = None
    digits: int | None = None
    method: str | None = None
    steps: bool = False
    interactive: bool = False
    alone: bool = False
    worked: set[object] | None = None

    @property
    def rows(self) -> int:
        return DEFAULT_TOP if self.top is None else self.top

    @property
    def bulk_rows(self) -> int:
        return INTERACTIVE_TOP if self.interactive and self.top is None else self.rows

    def is_first(self, topic: object) -> bool:
        first = self.alone or self.worked is None or topic not in self.worked
        if self.worked is not None:
            self.worked.add(topic)
        return first


@dataclass(frozen=True, eq=False)
class Answer(Displayed):
    """`value` is whole. `listed` is the part of it that an explicit `top` or `sort` picks, in that order.

    A `tabular` answer is shown by its blocks alone. `steps` are its working, if that was asked for.
    The claims of one `group` are scored all or nothing.
    """

    question: str
    value: Any
    blocks: Sequence[Block] = field(default=(), repr=False)
    view: View = field(default=View(), repr=False)
    listed: Sequence[object] | None = field(default=None, repr=False)
    tabular: bool = field(default=False, repr=False)
    prompt: Passage | Sentence | None = field(default=None, repr=False)
    steps: Sequence[Block] = field(default=(), repr=False)
    is_claim: bool = field(default=False, repr=False)
    group: str | None = field(default=None, repr=False)
    locale: str = field(default="en", repr=False)
    # Where the question starts and ends in its file.
    place: tuple[int, int] | None = field(default=None, repr=False)

    def __bool__(self) -> bool:
        """As in the language, only a truth can be asserted."""
        if not isinstance(self.value, bool):
            raise TypeError(f"`{self.question}` is neither true nor false; compare it with something, or use .value")
        return self.value

    def __eq__(self, other: object) -> bool:
        """Compare values as `=` does, so that a third equals the float `1 / 3`."""
        return same(self.value, other.value if isinstance(other, Answer) else other)


class Section(NamedTuple):
    """What a data set, mining or filter came to. `facts` are its headline figures, for programs."""

    kind: str
    name: str
    facts: Mapping[str, object]
    blocks: Sequence[Block]


class Exercise(NamedTuple):
    """`parts` are what is given and what is asked, in the order of the sheet."""

    title: str | None
    parts: Sequence[Block | Answer]
    draws: Mapping[str, Number] = {}

    @property
    def answers(self) -> list[Answer]:
        return [part for part in self.parts if isinstance(part, Answer)]


class Report(NamedTuple):
    """`variant` is set for a file with draws."""

    title: str
    locale: str
    sections: Sequence[Section] = ()
    answers: Sequence[Answer] = ()
    asserts: int = 0
    passed: int = 0
    exercises: Sequence[Exercise] = ()
    variant: int | None = None
