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
_ROW = re.compile(rf"\n *+({_WORDS}): *+([0-9][-0-9.e, ]*+)")
_LITERAL = re.compile(r'"[^"]+"|0|[1-9][0-9]{0,15}')
_ODD_NUMBER = re.compile(r"\.(?![0-9])|e-?[0-9]{3}")


def plain_runs(source: Source, parse_rows: Callable[[Span, Problems], tree.Rows]) -> Iterator[tuple[str, Span, object]]:
    """Yield the type, place and value of each token that stands for a run."""
    for run in _RUN.finditer(source.text):
        span = Span(source, *run.span(run.lastgroup or 0))
        if run["states"]:
            if states := _states(span):
                yield "PLAIN_STATES", span, states
        else:
            rows = tree.plain_rows(span, _ROW, _name, partial(parse_rows, span), imported=False)
            if rows and _are_plain_numbers("\n".join({*rows.numbers, ""})):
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


def _are_plain_numbers(rows: str) -> bool:
    """numpy would also take `0,5` for two numbers, and `1.` for one."""
    return rows.count(",") == rows.count(", ") and not _ODD_NUMBER.search(rows)
