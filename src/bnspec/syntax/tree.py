"""The tree that parsing gives. Readers of other formats build the same declarations."""

import re
from collections.abc import Callable, Iterator, Sequence
from enum import Enum, auto
from fractions import Fraction
from functools import cache
from typing import NamedTuple, Protocol

from bnspec.diagnostics import Problems, Span

MAX_STATES = 100_000
PROMPT_FORMULA = re.compile(r"\{([\w .%+*/()-]+)\}")
WORD = re.compile(r"(?<![\w.])[^\W\d]\w*")


class Expression(Protocol):
    """Any node from `Name` to `Arrow`. As a union of them, a `match` would take mypy minutes."""

    @property
    def span(self) -> Span: ...


class Name(NamedTuple):
    text: str
    span: Span
    quoted: bool = False


class Number(NamedTuple):
    """`step` is the place of the last digit written, which `~` rounds to."""

    value: Fraction
    step: Fraction
    span: Span


class Invalid(NamedTuple):
    """A value whose error has been reported."""

    span: Span


class Set(NamedTuple):
    members: tuple["Expression", ...]
    span: Span


class Call(NamedTuple):
    function: Name
    arguments: tuple["Expression", ...]
    given: tuple["Expression", ...]
    options: tuple["Option", ...]
    span: Span


class Within(NamedTuple):
    """`expression in scope`"""

    expression: "Expression"
    scope: Name
    span: Span


class Member(NamedTuple):
    """`variable in {states}`"""

    variable: "Expression"
    states: Set
    span: Span


class Negative(NamedTuple):
    operand: "Expression"
    span: Span


class Arithmetic(NamedTuple):
    """A run of `+ -` or of `* /`, kept flat so that a long sum is not a deep tree."""

    operands: tuple["Expression", ...]
    operators: tuple[str, ...]
    span: Span


class Compare(NamedTuple):
    left: "Expression"
    operator: str
    right: "Expression"
    span: Span


class Not(NamedTuple):
    operand: "Expression"
    span: Span


class Logic(NamedTuple):
    operator: str
    operands: tuple["Expression", ...]
    span: Span


class Rule(NamedTuple):
    antecedent: "Expression"
    consequent: "Expression"
    span: Span


class Arrow(NamedTuple):
    tail: "Expression"
    head: "Expression"
    directed: bool
    span: Span


class Broken(NamedTuple):
    """A line that could not be parsed. What it mentions is in doubt, so no further error is built on it."""

    keyword: str | None
    names: tuple[str, ...]
    span: Span


class Option(NamedTuple):
    key: Name
    values: tuple[Expression, ...]
    span: Span


Options = tuple[Option | Broken, ...]


class Model(NamedTuple):
    title: str | None
    options: Options
    span: Span


class Let(NamedTuple):
    name: Name
    value: Expression


class Range(NamedTuple):
    low: Expression
    high: Expression
    span: Span


class Variable(NamedTuple):
    name: Name
    label: str | None


class Var(NamedTuple):
    variables: tuple[Variable, ...]
    states: tuple[Expression | Range, ...] | None
    options: Options = ()


class Link(NamedTuple):
    """`A, B -> C -> D`: an edge from each name of a tier to each name of the next.

    `undirected` has the number of each tier that `--` follows.
    """

    tiers: tuple[tuple[Name, ...], ...]
    undirected: frozenset[int] = frozenset()


class Graph(NamedTuple):
    name: Name
    links: tuple[Link | Broken, ...]


class Use(NamedTuple):
    path: Name
    name: Name | None


class Rest(NamedTuple):
    span: Span


class Uniform(NamedTuple):
    span: Span


class Entries(NamedTuple):
    values: tuple[Expression | Rest, ...]
    span: Span


class Decimals(NamedTuple):
    """An imported row: plain numbers, kept as text because a node for each would be too slow."""

    words: list[str]
    span: Span


class AnyState(NamedTuple):
    span: Span


class Row(NamedTuple):
    """`labels` is None for the `else` row."""

    labels: tuple[Expression | AnyState, ...] | None
    entries: Entries | Decimals | Uniform
    span: Span


class Rows(NamedTuple):
    rows: tuple[Row | Broken, ...]


class PlainRows(NamedTuple):
    """Rows of labels and bare numbers, kept as text. `name` reads one label, and `parse` reads the rows in full."""

    labels: list[str]
    numbers: list[str]
    span_of: Callable[[int], Span]
    name: Callable[[str], str | None]
    parse: Callable[[Problems], Rows]
    imported: bool


def plain_rows(
    span: Span,
    row: re.Pattern[str],
    name: Callable[[str], str | None],
    parse: Callable[[Problems], Rows],
    imported: bool,
) -> PlainRows | None:
    """Return the rows of a table that holds nothing but matches of `row`, whose groups are its labels and numbers."""
    parts = row.split(span.text.rstrip())
    if len(parts) == 1 or any(parts[::3]):
        return None
    places = cache(lambda: [found.span(2) for found in row.finditer(span.source.text, span.start, span.end)])
    return PlainRows(parts[1::3], parts[2::3], lambda index: Span(span.source, *places()[index]), name, parse, imported)


class Order(Enum):
    """How an imported table lists its numbers. In `ROWS` the child changes fastest, and then the last parent."""

    ROWS = auto()
    CHILD_SLOWEST = auto()
    FIRST_PARENT_FASTEST = auto()


class Flat(NamedTuple):
    """An imported table without labels. `text` is that of `span`, with all but the numbers turned into spaces.

    With `counts` a row may be whole numbers, and with `last_optional` every row may leave out its last entry.
    """

    text: str
    span: Span
    order: Order = Order.ROWS
    counts: bool = False
    last_optional: bool = False


class Outcomes(NamedTuple):
    """An imported deterministic table: the child's state for each row."""

    states: Sequence[Name]
    span: Span


class NoisyMax(NamedTuple):
    """A row of `parameters` for each state of each parent, in the order of `owners`, and a last one for the leak."""

    parameters: Flat
    owners: Sequence[Sequence[int]]


class When(NamedTuple):
    conditions: tuple[Expression, ...]
    span: Span


Body = Rows | PlainRows | Entries | Uniform | When | Flat | Outcomes | NoisyMax


class Cpt(NamedTuple):
    child: Name
    parents: tuple[Name, ...]
    body: Body

    @property
    def header(self) -> Span:
        return self.child.span.to((self.child, *self.parents)[-1].span)


class Data(NamedTuple):
    name: Name
    source: Expression
    where: tuple[Expression, ...]


class Basket(NamedTuple):
    label: Expression | None
    content: Expression


class InlineData(NamedTuple):
    name: Name
    baskets: tuple[Basket | Broken, ...]


class Directive(NamedTuple):
    """`mine`, `filter` or `learn`."""

    keyword: str
    name: Name
    source: Name
    options: Options
    span: Span


class Fit(NamedTuple):
    source: Name
    options: Options
    span: Span


class Ask(NamedTuple):
    prompt: str | None
    question: Expression
    options: Options


class Assert(NamedTuple):
    condition: Expression
    why: str | None


class Require(NamedTuple):
    condition: Expression
    span: Span


class Text(NamedTuple):
    """`pieces` are the words of `quoted`, and the expressions in its braces."""

    quoted: Span
    pieces: tuple[str | Expression, ...] = ()


class Show(NamedTuple):
    names: tuple[Name, ...]
    span: Span


class Claim(NamedTuple):
    prompt: str
    condition: Expression
    options: Options
    span: Span


class Exercise(NamedTuple):
    title: str | None
    parts: tuple["Statement", ...]
    span: Span


Statement = (
    Model | Let | Var | Link | Graph | Use | Cpt | Data | InlineData | Directive | Fit | Ask | Assert | Require
) | (Exercise | Text | Show | Claim | Broken)


def operands(expression: Expression) -> Iterator[Expression]:
    """Yield the expressions directly inside this one."""
    match expression:
        case Call(_, arguments, given):
            yield from arguments + given
        case Set(members) | Arithmetic(members) | Logic(_, members):
            yield from members
        case Within(inner) | Negative(inner) | Not(inner):
            yield inner
        case Member(left, right) | Compare(left, _, right) | Rule(left, right) | Arrow(left, right):
            yield from (left, right)


def walk(expression: Expression) -> Iterator[Expression]:
    yield expression
    for operand in operands(expression):
        yield from walk(operand)


def mentions(node: object) -> Iterator[Name]:
    """Yield every name in a statement or a part of one, but for those in tables that are read in bulk."""
    if isinstance(node, Name):
        yield node
    elif isinstance(node, tuple) and not isinstance(node, Span | PlainRows):
        if isinstance(node, Ask | Claim):
            formulas = " ".join(PROMPT_FORMULA.findall(node.prompt or ""))
            yield from (Name(word, node[1].span) for word in WORD.findall(formulas))
        for part in node:
            yield from mentions(part)
