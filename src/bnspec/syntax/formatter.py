"""The canonical layout. Only white space changes: every token and comment stays as it was written."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise, zip_longest
from typing import Any, NamedTuple

from lark import Token

from bnspec.diagnostics import Problems, Source, Span, SpecError, text
from bnspec.diagnostics.phrasing import width
from bnspec.syntax.layout import Line, lay_out
from bnspec.syntax.meaning import means_the_same
from bnspec.syntax.parser import all_tokens, parse

LINE_WIDTH = 100
_INDENT = "  "
_COMMENT = re.compile(r'"(?:\\.|[^"\\\n])*"|(#[^\n]*)')
_CELL = re.compile(r'(?:"[^"]*"|[^,\s])+')
_OPERANDS = frozenset({"NAME", "STRING", "NUMBER", "RPAR", "RBRACE"})
_SPREAD = ("cpt", "data", "exercise")


class _Comment(NamedTuple):
    start: int
    text: str


class _Row(NamedTuple):
    """A line of output. A table's row has `cells` in place of text, until its block is lined up."""

    text: str
    comment: str = ""
    cells: tuple[list[str], list[str]] | None = None


def formatted(source: Source) -> str:
    """Return the text in the canonical layout.

    Raises `SpecError` for a syntax error, and if the result would not mean just what the source does.
    """
    problems = Problems()
    parse(source, problems)
    problems.raise_any()
    result = Source(source.name, "".join(_finished(_Formatter(source).rows())))
    if result.text == source.text:
        return result.text
    if not means_the_same(source, result) or [c.text for c in _comments(source)] != [c.text for c in _comments(result)]:
        raise SpecError(text.unformattable(Span(source, 0, 0)))
    return result.text


def aligned(rows: Sequence[tuple[Sequence[str], Sequence[str]]]) -> list[str]:
    """Line up a table's labels, and its entries too if they then fit.

    >>> aligned([(["true", "a"], ["0.5", "0.5"]), (["false", "bb"], ["1", "0"]), (["else"], ["uniform"])])
    ['true,  a:  0.5, 0.5', 'false, bb: 1,   0', 'else:      uniform']
    """
    labels = _in_columns([labels for labels, _ in rows], ":")
    room = max(map(width, labels), default=0)
    entries = _in_columns([entries for _, entries in rows], "")
    if room + max(map(len, entries), default=0) > LINE_WIDTH:
        entries = [", ".join(entries) for _, entries in rows]
    return [f"{label}{' ' * (room - width(label))} {entry}" for label, entry in zip(labels, entries, strict=True)]


def _in_columns(rows: Sequence[Sequence[str]], ending: str) -> list[str]:
    widths = [max(map(width, set(column))) for column in zip_longest(*(row[:-1] for row in rows), fillvalue="")]
    return [
        "".join([f"{cell}, " + " " * (room - width(cell)) for cell, room in zip(row[:-1], widths, strict=False)])
        + row[-1]
        + ending
        for row in rows
    ]


def _comments(source: Source) -> list[_Comment]:
    found = _COMMENT.finditer(source.text) if "#" in source.text else ()
    return [_Comment(comment.start(), comment[1].rstrip()) for comment in found if comment[1]]


class _Formatter:
    def __init__(self, source: Source) -> None:
        self._source, self._comments = source, _comments(source)
        self._tokens: list[Any] = all_tokens(source)
        self._position = 0

    def rows(self) -> list[_Row]:
        return self._block(lay_out(self._tokens), len(self._source.text), "", is_table=False)

    def _block(self, lines: Sequence[Line], end: int, indent: str, is_table: bool) -> list[_Row]:
        rows: list[_Row] = []
        for line, following in zip_longest(lines, lines[1:]):
            rows += self._gap(line.first.start_pos or 0, indent)
            rows += self._line(line, (following and following.first.start_pos) or end, indent, is_table)
        rows += self._gap(end, indent)
        while rows and not any(rows[-1]):
            rows.pop()
        rows = rows[next((index for index, row in enumerate(rows) if any(row)), 0) :]
        texts = iter(aligned([row.cells for row in rows if row.cells]))
        return [_Row(indent + next(texts), row.comment) if row.cells else row for row in rows]

    def _gap(self, end: int, indent: str) -> Iterator[_Row]:
        """Yield the comments on lines of their own, with one empty line wherever there were any."""
        for start, words in [*self._take(end), (end, "")]:
            if self._source.text.count("\n", self._position, start) > 1:
                yield _Row("")
            self._position = start + len(words)
            if words:
                yield _Row(indent + words)

    def _take(self, end: int) -> list[_Comment]:
        first = bisect_left(self._comments, (self._position,))
        return self._comments[first : bisect_left(self._comments, (end,))]

    def _trailing(self, position: int, limit: int) -> str:
        """Move on to `position`, and past a comment that ends its line."""
        self._position = position
        for start, words in self._take(limit)[:1]:
            if "\n" not in self._source.text[position:start]:
                self._position = start + len(words)
                return words
        return ""

    def _line(self, line: Line, limit: int, indent: str, is_table: bool) -> list[_Row]:
        tokens: list[Any] = line.tokens
        if tokens[0].type == "PLAIN_ROWS":
            plain, self._position = tokens[0].value.content, tokens[0].end_pos
            return [
                _Row("", cells=(_CELL.findall(a), _CELL.findall(b)))
                for a, b in zip(plain.labels, plain.numbers, strict=True)
            ]
        if line.block:
            return self._with_block(line, limit, indent)
        rows = self._wrapped(tokens, indent)
        comment = self._trailing(tokens[-1].end_pos, limit)
        if is_table and len(rows) == 1:
            colon = next(index for index, token in enumerate(tokens) if token == ":")
            return [_Row("", comment, (_cells(tokens[:colon]), _cells(tokens[colon + 1 :])))]
        return [*rows[:-1], rows[-1]._replace(comment=comment)]

    def _with_block(self, line: Line, limit: int, indent: str) -> list[_Row]:
        block: Any = line.block
        *head, last = self._wrapped(line.tokens, indent)
        end = block.closer.start_pos
        opening = self._trailing(block.opener.end_pos, block.lines[0].first.start_pos if block.lines else end)
        inner = self._block(block.lines, end, indent + _INDENT, is_table=line.first == "cpt")
        closing = self._trailing(end + 1, limit)
        if not opening and not inner:
            return [*head, _Row(f"{last.text} {{}}", closing)]
        if not opening and len(inner) == len(block.lines) == 1 and not inner[0].comment and line.first not in _SPREAD:
            joined = f"{last.text} {{ {inner[0].text.strip()} }}"
            if width(joined) <= LINE_WIDTH:
                return [*head, _Row(joined, closing)]
        return [*head, _Row(f"{last.text} {{", opening), *inner, _Row(indent + "}", closing)]

    def _wrapped(self, tokens: Sequence[Any], indent: str) -> list[_Row]:
        """A statement goes on one line if it fits and holds no comment. Otherwise it keeps its line breaks."""
        self._position = tokens[0].start_pos
        words = list(_spaced(tokens))
        if not self._take(tokens[-1].start_pos) and width(whole := indent + "".join(words)) <= LINE_WIDTH:
            return [_Row(whole)]
        rows = [_Row(indent + words[0])]
        for (before, token), word in zip(pairwise(tokens), words[1:], strict=True):
            if "\n" not in self._source.text[before.end_pos : token.start_pos]:
                rows[-1] = _Row(rows[-1].text + word)
                continue
            rows[-1] = rows[-1]._replace(comment=self._trailing(before.end_pos, token.start_pos))
            rows += (_Row(indent + 2 * _INDENT + comment.text) for comment in self._take(token.start_pos))
            rows.append(_Row(indent + (2 * _INDENT if token.type not in ("RPAR", "RBRACE") else "") + word.lstrip()))
        return rows


def _cells(tokens: Sequence[Token]) -> list[str]:
    cells: list[list[Token]] = [[]]
    depth = 0
    for token in tokens:
        depth += (token.type in ("LPAR", "LBRACE")) - (token.type in ("RPAR", "RBRACE"))
        if token == "," and not depth:
            cells.append([])
        else:
            cells[-1].append(token)
    return ["".join(_spaced(cell)) for cell in cells]


def _spaced(tokens: Sequence[Any]) -> Iterator[str]:
    """Yield each token, with the space that goes before it."""
    kinds = ["", "", *(token.type for token in tokens), ""]
    for index, token in enumerate(tokens):
        earlier, before, kind, after = kinds[index : index + 4]
        is_tight = (
            before in ("", "LPAR", "LBRACE", "NOT_SIGN")
            or kind in ("COMMA", "COLON", "RPAR", "RBRACE")
            or ".." in (token, tokens[index - 1])
            or (before, kind) == ("NAME", "LPAR")
            or (before == "MINUS" != kind and earlier not in _OPERANDS)
            or ("NUMBER", "SLASH", "NUMBER") in ((earlier, before, kind), (before, kind, after))
        )
        word = token.value.source.text[token.start_pos : token.end_pos] if kind == "PLAIN_STATES" else token
        yield word if is_tight else f" {word}"


def _finished(rows: Sequence[_Row]) -> Iterator[str]:
    """The comments at the ends of neighbouring lines start in one column."""
    for has_comment, run in groupby(rows, key=lambda row: bool(row.comment)):
        lines = list(run)
        column = max(width(line.text) for line in lines) if has_comment else 0
        for line in lines:
            yield (
                f"{line.text}{' ' * (column - width(line.text))}  {line.comment}\n" if has_comment else line.text + "\n"
            )
