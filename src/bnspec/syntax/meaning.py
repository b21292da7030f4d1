"""Whether two layouts of a file mean the same, by the full parser and nothing that the formatter writes with."""

from collections.abc import Iterator
from itertools import zip_longest
from typing import Any, NamedTuple

from lark import Token

from bnspec.diagnostics import Problems, Source, Span
from bnspec.syntax.builder import span_of
from bnspec.syntax.engine import tokens_of
from bnspec.syntax.layout import Line, lay_out, opens_block
from bnspec.syntax.parser import parse_lines

_NESTING = {"LPAR": 1, "LBRACE": 1, "RPAR": -1, "RBRACE": -1}


class _Piece(NamedTuple):
    """What one run of the parser takes: a statement, or a row of a table."""

    rule: str
    tokens: list[Token]

    @property
    def text(self) -> str:
        return span_of(self.tokens[0]).to(span_of(self.tokens[-1])).text


def means_the_same(before: Source, after: Source) -> bool:
    """Return whether the texts differ only in white space, and parse to the same trees.

    >>> [means_the_same(Source("a", "ask not A"), Source("b", text)) for text in ("ask  not A", "ask notA")]
    [True, False]
    """
    if "".join(before.text.split()) != "".join(after.text.split()):
        return False
    problems = Problems()
    for old, new in zip_longest(_pieces(before), _pieces(after)):
        if old is None or new is None or old.rule != new.rule:
            return False
        if old.text != new.text and _tree(old, problems) != _tree(new, problems):
            return False
    return not problems.failed


def _pieces(source: Source) -> Iterator[_Piece]:
    """Yield each statement, after the rows of its table.

    A large network has more tokens than the quota lets anyone hold, so only one piece is held at a time.
    """
    tokens: list[Token] = []
    # The tokens before the rows, while in a table.
    header: list[Token] = []
    depth, in_block = 0, False
    for token in _tokens(source):
        depth += _NESTING.get(token.type, 0)
        if in_block and depth == 0:
            if header and tokens:
                yield _Piece("row", tokens)
            yield _Piece("statement", [*(header or tokens), token])
            header, tokens, in_block = [], [], False
        elif token.type == "NEWLINE" and depth == (1 if header else 0) and tokens[-1:] != [","]:
            if tokens:
                yield _Piece("row" if header else "statement", tokens)
            tokens = []
        elif token.type == "LBRACE" and depth == 1 and opens_block(Line(tokens), []):
            tokens.append(token)
            in_block = True
            if tokens[0] == "cpt":
                header, tokens = tokens, []
        else:
            tokens.append(token)
    if header or tokens:
        yield _Piece("statement", header + tokens)


def _tokens(source: Source) -> Iterator[Token]:
    start = 0
    for line in source.lines:
        end = start + len(line) + 1
        yield from tokens_of(Span(source, start, end))
        start = end


def _tree(piece: _Piece, problems: Problems) -> Any:
    return _without_places(parse_lines(lay_out(piece.tokens), piece.rule, problems))


def _without_places(node: Any) -> Any:
    if isinstance(node, tuple | list):
        return [type(node), *[_without_places(part) for part in node if not isinstance(part, Span)]]
    return node
