"""dagitty's older format: a line for each node, an empty line, then each parent's children or an adjacency matrix."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import product
from typing import NamedTuple
from urllib.parse import unquote

from bnspec.diagnostics import Source, Span, SpecError, exchange
from bnspec.formats.reading import name_at
from bnspec.syntax.tree import Name

_FIRST_NODE = re.compile(r"\s*\S+ +[EOUA1]+\b")
_GAP = re.compile(r"\n[^\S\n]*\n")
# A word that starts with `@` is a position.
_WORD = re.compile(r"(?<!\S)[^\s@]\S*")
_MARKS = {"U": "latent", "A": "adjusted", "S": "selected"}
# Spaces in a name are usually written `%20`. A name with more bare ones than this is not looked for.
_MOST_SPACES = 15


class Lines(NamedTuple):
    """Each node with its marks, the edges from parent to child, and the edges with two heads."""

    nodes: list[tuple[Name, list[str]]]
    directed: list[tuple[Name, Name]]
    two_headed: list[tuple[Name, Name]]


def is_in_lines(content: str) -> bool:
    if "{" in content:
        return False
    has_arrow = any(arrow in content for arrow in ("->", "<-", "--"))
    return bool(_FIRST_NODE.match(content) or (_GAP.search(content.strip()) and not has_arrow))


def read_lines(source: Source) -> Lines:
    gap = _GAP.search(source.text, len(source.text) - len(source.text.lstrip()))
    middle = gap.start() if gap else len(source.text)
    nodes = [_node(words) for words in _lines(source, 0, middle)]
    names = [name for name, _ in nodes]
    known, rows = {name.text for name in names}, list(_lines(source, middle, len(source.text)))
    words = [word for row in rows for word in row]
    if words and all(word.text in ("0", "1") for word in words):
        if len(words) == len(names) ** 2:
            pairs = zip(product(names, names), words, strict=True)
            return Lines(nodes, [pair for pair, entry in pairs if entry.text == "1"], [])
        if not known.issuperset(word.text for word in words):
            problem = f"this matrix has {len(words):,} entries for {len(names):,} nodes"
            raise SpecError(exchange.malformed(words[0], problem, "give it a row and a column for each node"))
    found = Lines(nodes, [], [])
    directed: dict[tuple[str, str], tuple[Name, Name]] = {}
    most_spaces = min(max((name.count(" ") for name in known), default=0), _MOST_SPACES)
    for row in rows:
        parent, *children = _names(row, known, most_spaces)
        for child in children:
            # An edge that is listed in both directions has two heads.
            if directed.pop((child.text, parent.text), None):
                found.two_headed.append((parent, child))
            else:
                directed[parent.text, child.text] = parent, child
    return found._replace(directed=list(directed.values()))


def _lines(source: Source, start: int, end: int) -> Iterator[list[Span]]:
    for line in re.compile(r"[^\n]+").finditer(source.text, start, end):
        if words := [Span(source, *word.span()) for word in _WORD.finditer(source.text, *line.span())]:
            yield words


def _node(words: Sequence[Span]) -> tuple[Name, list[str]]:
    """Read a node's line, whose last word is its status unless that is the only one."""
    if len(words) == 1:
        return _name(words), []
    return _name(words[:-1]), [mark for letter, mark in _MARKS.items() if letter in words[-1].text]


def _names(words: Sequence[Span], known: Collection[str], most_spaces: int) -> Iterator[Name]:
    """Yield the names in a line. Each is the fewest words that spell a known node, or else one word."""
    start = 0
    while start < len(words):
        lengths = range(1, most_spaces + 2)
        length = next((n for n in lengths if _name(words[start : start + n]).text in known), 1)
        yield _name(words[start : start + length])
        start += length


def _name(words: Sequence[Span]) -> Name:
    return name_at(words[0].to(words[-1]), unquote(" ".join(word.text for word in words)))
