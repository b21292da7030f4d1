"""Parsing a file, one logical line at a time."""

import re
from functools import partial
from typing import Any

from lark import Token

from bnspec.diagnostics import Problems, Source, Span, text
from bnspec.diagnostics.phrasing import closest
from bnspec.diagnostics.quotas import Quotas
from bnspec.syntax import tree
from bnspec.syntax.builder import Run, span_of, text_of
from bnspec.syntax.engine import MAX_NESTING, RejectedError, parsed, tokens_of
from bnspec.syntax.layout import STATEMENT_KEYWORDS, Line, lay_out
from bnspec.syntax.mistakes import explain, screen
from bnspec.syntax.passages import pieces
from bnspec.syntax.plain import plain_runs

# By a line's keyword: the token that its block becomes, and the rule for the block's entries.
_BLOCKS = {
    "cpt": ("ROWS", "row"),
    "graph": ("LINKS", "link"),
    "data": ("BASKETS", "basket"),
    "exercise": ("PARTS", "part"),
}
_OPTIONS = ("OPTIONS", "option")
_BLOCKLESS = (None, "let", "edge", "use", "assert", "require")
_LINE_BREAK = re.compile(r'("(?:\\.|[^"\\])*")|(?:[ \t]*+(?:#.*)?\n\s*)+')


def parse(source: Source, problems: Problems, in_bulk: bool = True) -> list[tree.Statement]:
    """Return the file's statements. Each syntax error goes to `problems` and leaves a `Broken` in its place."""
    return parse_lines(lay_out(all_tokens(source, in_bulk)), "statement", problems)


def parse_expression(source: Source, problems: Problems) -> tree.Expression:
    return _expression_at(Span(source, 0, len(source.text)), problems)


def _expression_at(whole: Span, problems: Problems) -> tree.Expression:
    tokens = [token for token in tokens_of(whole) if token.type != "NEWLINE"]
    if not tokens:
        problems.add(text.unexpected(whole, "nothing", ["a question"], "ask something like `P(Rain | Wet)`"))
        return tree.Invalid(whole)
    lines = lay_out(tokens)
    line = lines[0] if len(lines) == 1 and not lines[0].block else Line(tokens)
    found = _parse_line(line, "expression", problems)
    return tree.Invalid(whole) if isinstance(found, tree.Broken) else found


def on_one_line(span: Span) -> str:
    """Return the text of an expression without its comments and line breaks."""
    return _LINE_BREAK.sub(lambda found: found[1] or " ", span.text)


def all_tokens(source: Source, in_bulk: bool = True) -> list[Token]:
    """Raises `SpecError` if there are too many."""
    tokens, position, quota = [], 0, Quotas().tokens
    for kind, span, value in plain_runs(source, _parse_rows) if in_bulk else ():
        tokens += tokens_of(Span(source, position, span.start), quota)
        tokens.append(Token(kind, "…", span.start, end_pos=span.end))
        tokens[-1].value, position = Run(source, value), span.end
    return tokens + tokens_of(Span(source, position, len(source.text)), quota)


def _parse_rows(body: Span, problems: Problems) -> tree.Rows:
    return tree.Rows(tuple(parse_lines(lay_out(tokens_of(body, Quotas().tokens)), "row", problems)))


def parse_lines(lines: list[Line], rule: str, problems: Problems) -> list[Any]:
    """Return what the grammar's `rule` makes of each line."""
    found: list[Any] = []
    for line in lines:
        if problems.is_full:
            # As after a file that cannot be used, any name may have been declared in what is left.
            return [*found, tree.Broken("use", (), span_of(line.first))]
        if found and isinstance(found[-1], tree.Broken) and _continues_broken_statement(line, rule):
            found[-1] = found[-1]._replace(names=found[-1].names + _names(line))
        else:
            found.append(_parse_line(line, rule, problems))
    return found


def _continues_broken_statement(line: Line, rule: str) -> bool:
    """The entries of a block whose `{` is missing are not mistakes of their own."""
    if rule != "statement" or line.first in STATEMENT_KEYWORDS:
        return False
    is_entry = line.first.type in ("LBRACE", "RBRACE", "NUMBER") or ":" in line.tokens[1:2]
    return is_entry or span_of(line.first).column > 1


def _parse_line(line: Line, rule: str, problems: Problems) -> Any:
    line.tokens = list(screen(line, rule, problems))
    stream = list(line.tokens)
    if line.block:
        stream.append(_parse_block(line, problems))
    try:
        result = parsed(stream, rule)
    except RejectedError as error:
        if not error.accepted:
            hint = "name the inner parts with `let`, or split the question"
            problems.add(text.past_limit(span_of(line.first), "levels of nesting", MAX_NESTING, hint))
        elif error.index == len(stream) or stream[error.index].type != "INVALID":
            problems.add(
                explain(line, error.index + (error.index == len(stream) and bool(line.block)), rule, error.accepted)
            )
        return _broken(line)
    if isinstance(result, tree.Text):
        return result._replace(
            pieces=tuple(pieces(result.quoted, partial(_expression_at, problems=problems), problems))
        )
    return result


def _parse_block(line: Line, problems: Problems) -> Token:
    assert line.block
    kind, rule = _BLOCKS.get(_keyword(line) or "", _OPTIONS)
    token, lines = Token(kind, "{"), line.block.lines
    if lines and lines[0].first.type == "PLAIN_ROWS":
        token.value = lines[0].first.value.content
        return token
    has_entries = _keyword(line) not in _BLOCKLESS and (_keyword(line) != "var" or _has_options(line))
    entries = parse_lines(lines, rule, problems) if has_entries else []
    if not line.block.closer and not (entries and isinstance(entries[-1], tree.Broken)):
        problems.add(text.unclosed(span_of(line.block.opener), "}"))
        entries.append(tree.Broken(None, (), span_of(line.block.opener)))
    if not has_entries:
        token.type = "UNWANTED"
    token.value = tree.Rows(tuple(entries)) if kind == "ROWS" else tuple(entries)
    return token


def _has_options(line: Line) -> bool:
    """`var Sky {clear, dark}` is a slip for a list of states, and is best reported as one."""
    return bool(line.block and any(":" in entry.tokens for entry in line.block.lines))


def _keyword(line: Line) -> str | None:
    return str(line.first) if line.first in (*STATEMENT_KEYWORDS, "claim") else closest(line.first, STATEMENT_KEYWORDS)


def _names(line: Line) -> tuple[str, ...]:
    words = (token for token in line.tokens if token.type == "STRING" or token.isidentifier())
    return tuple(text_of(token) for token in words if token is not line.first or token.type in ("NAME", "STRING"))


def _broken(line: Line) -> tree.Broken:
    return tree.Broken(_keyword(line), _names(line), span_of(line.first).to(span_of(line.tokens[-1])))
