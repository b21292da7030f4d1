"""Long runs of plain names and numbers, cut out before lexing so that each is one token.

This is what makes a large converted network quick to load. Anything unusual is left to the parser.
"""

import re
import unicodedata
from collections.abc import Callable, Iterator
from functools import partial

from bnspec.diagnostics import Problems, Source, Span
from bnspec.syntax import tree
from bnspec.syntax.layout import KEYWORDS

_WORDS = r'(?:[\w ,]++|"[^"\\\n]*+")++'
_RUN = re.compile(
    rf'^ *(?:cpt {_WORDS}(?:\|{_WORDS})?(?<=[\w"] )\{{(?P<rows>\n[^}}]*+)(?=\}})|var {_WORDS}: (?P<states>{_WORDS})$)',
    re.MULTILINE,
)
_LABEL = re.compile(r'\w++|"[^"\\\n]*+"')
_ROW = re.compile(rf"\n *+((?:{_LABEL.pattern})(?: *+, *+(?:{_LABEL.pattern}))*+) *+: *+([0-9][-0-9.e, ]*+)")
_LITERAL = re.compile(r'"[^"]+"|0|[1-9][0-9]{0,15}')
# A decimal from 0 to 1. Whether any other number is in range could be lost in rounding it to a float.
_PROBABILITY = r"(?:[0-9](?:\.[0-9]{1,99}+)?+e-(?:[1-9][0-9]?+|0[1-9])|0(?:\.[0-9]{1,99}+)?+|1(?:\.0{1,99}+)?+)"
# A space follows each comma, since `0,1` is a decimal comma to the parser.
_NUMBERS = re.compile(rf"{_PROBABILITY}(?: *+, ++{_PROBABILITY})*+ *+")
# This also finds a `let` in a comment, which only sends a table the slow way.
_CONSTANT = re.compile(r'let(?=[\s"]++([^\s="]++))')


def plain_runs(source: Source, parse_rows: Callable[[Span, Problems], tree.Rows]) -> Iterator[tuple[str, Span, object]]:
    """Yield the type, place and value of each token that stands for a run."""
    constants = {unicodedata.normalize("NFC", name) for name in _CONSTANT.findall(source.text)}
    for run in _RUN.finditer(source.text):
        span = Span(source, *run.span(run.lastgroup or 0))
        if run["states"]:
            if states := _states(span):
                yield "PLAIN_STATES", span, states
        else:
            rows = tree.plain_rows(span, _ROW, _name, partial(parse_rows, span), imported=False)
            if rows and _are_plain(rows, constants):
                yield "PLAIN_ROWS", span, rows


def _states(span: Span) -> tuple[tree.Name, ...] | None:
    states, position = [], span.start
    for word in span.text.split(", "):
        if (name := _name(word)) is None:
            return None
        states.append(tree.Name(name, Span(span.source, position, position + len(word)), name != word))
        position += len(word) + 2
    return tuple(states)


def _name(word: str) -> str | None:
    is_plain = _LITERAL.fullmatch(word) or (word.isidentifier() and word not in KEYWORDS)
    return unicodedata.normalize("NFC", word.strip('"')) if is_plain else None


def _are_plain(rows: tree.PlainRows, constants: set[str]) -> bool:
    """Return whether each label can only be the name of a state, and each entry is one number."""
    labels = ",".join(rows.labels)
    names = {_name(label.strip()) for label in set(labels.split(","))}
    if None in names:
        # A label in quotes may hold a comma.
        names = {_name(label) for label in set(_LABEL.findall(labels))}
    return None not in names and constants.isdisjoint(names) and all(map(_NUMBERS.fullmatch, set(rows.numbers)))
