"""The text of an exercise, in which braces hold expressions."""

import re
from collections.abc import Callable, Iterator

from bnspec.diagnostics import Problems, Source, Span, text
from bnspec.syntax import tree
from bnspec.syntax.builder import unescaped

_PIECE = re.compile(r"\{\{|\}\}|\{|[^{}]+|\}")
_INSIDE = re.compile(r'\\"(?:[^\\]|\\[^"])*+\\"|[{}]')


def pieces(
    quoted: Span, parse: Callable[[Span], tree.Expression], problems: Problems
) -> Iterator[str | tree.Expression]:
    source, position, end = quoted.source, quoted.start + 1, quoted.end - 1
    while position < end:
        piece = _PIECE.match(source.text, position, end)
        assert piece
        position = piece.end()
        if piece[0] != "{":
            yield piece[0][0] if piece[0] in ("{{", "}}") else unescaped(piece[0])
        elif closer := _closer(source, position, end):
            yield parse(_with_plain_quotes(Span(source, position, closer - 1)))
            position = closer
        else:
            problems.add(text.unclosed(Span(source, position - 1, position), "}", "for a brace itself, write `{{`"))
            yield tree.Invalid(quoted)
            return


def _closer(source: Source, start: int, end: int) -> int | None:
    depth = 1
    for found in _INSIDE.finditer(source.text, start, end):
        depth += (found[0] == "{") - (found[0] == "}")
        if not depth:
            return found.end()
    return None


def _with_plain_quotes(span: Span) -> Span:
    """Inside the text, a quoted name has backslashes before its quotes. Spaces take their place, so nothing moves."""
    source, start, end = span
    if '\\"' not in span.text:
        return span
    plain = re.sub(r'\\"(.*?)\\"', r' "\1" ', span.text)
    return Span(Source(source.name, source.text[:start] + plain + source.text[end:]), start, end)
