"""Parsing a file, one logical line at a time."""

import re
from functools import cache, partial
from typing import Any

from lark import Lark, Token, UnexpectedToken

from bnspec.diagnostics import Problems, Source, Span, text
from bnspec.diagnostics.phrasing import closest
from bnspec.syntax import tree
from bnspec.syntax.builder import Builder, Run, span_of, text_of
from bnspec.syntax.grammars import parser_for
from bnspec.syntax.layout import STATEMENT_KEYWORDS, Line, lay_out
from bnspec.syntax.mistakes import explain, screen
from bnspec.syntax.passages import pieces
from bnspec.syntax.plain import plain_runs

MAX_NESTING = 100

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


def parse(source: Source, problems: Problems) -> list[tree.Statement]:
    """Return the file's statements. Each syntax error goes to `problems` and leaves a `Broken` in its place."""
    return _parse_lines(lay_out(_with_plain_runs(source)), "statement", problems)


def parse_expression(source: Source, problems: Problems) -> tree.Expression:
    return _expression_at(Span(source, 0, len(source.text)), problems)


def _expression_at(whole: Span, problems: Problems) -> tree.Expression:
    tokens = [token for token in tokens_of(whole) if token.type != "NEWLINE"]
    if not tokens:
        problems.add(text.unexpected(whole, "nothing", ["a question"], "ask something like `P(Rain | Wet)`"))
        return tree.Invalid(whole)
    lines = lay_out(tokens)
    line = lines[0] if len(lines) == 1 and not lines[0].block else Line(tokens)
    parsed = _parse_line(line, "expression", problems)
    return tree.Invalid(whole) if isinstance(parsed, tree.Broken) else parsed


def on_one_line(span: Span) -> str:
    """Return the text of an expression without its comments and line breaks."""
    return _LINE_BREAK.sub(lambda found: found[1] or " ", span.text)


@cache
def _lark() -> Lark:
    rules = ["statement", "expression", *(rule for _, rule in [*_BLOCKS.values(), _OPTIONS])]
    # The layout pass uses terminals that no rule does, and the last option keeps Lark from dropping them.
    return parser_for("bn", lexer="basic", start=rules, transformer=Builder(), postlex=_Layout())


class _Layout:
    always_accept = ("NEWLINE", "UNCLOSED", "STRAY")

    def process(self, stream: Any) -> Any:
        return stream


def tokens_of(span: Span) -> list[Token]:
    source, start, _ = span
    tokens: list[Any] = list(_lark().parse_interactive(span.text, "statement").lexer_thread.lex(None))
    for token in tokens:
        token.value = source
        token.start_pos += start
        token.end_pos += start
    return tokens


def _with_plain_runs(source: Source) -> list[Token]:
    tokens, position = [], 0
    for kind, span, value in plain_runs(source, _parse_rows):
        tokens += tokens_of(Span(source, position, span.start))
        tokens.append(Token(kind, "…", span.start, end_pos=span.end))
        tokens[-1].value, position = Run(source, value), span.end
    return tokens + tokens_of(Span(source, position, len(source.text)))


def _parse_rows(body: Span, problems: Problems) -> tree.Rows:
    return tree.Rows(tuple(_parse_lines(lay_out(tokens_of(body)), "row", problems)))


def _parse_lines(lines: list[Line], rule: str, problems: Problems) -> list[Any]:
    parsed: list[Any] = []
    for line in lines:
        if parsed and isinstance(parsed[-1], tree.Broken) and _continues_broken_statement(line, rule):
            parsed[-1] = parsed[-1]._replace(names=parsed[-1].names + _names(line))
        else:
            parsed.append(_parse_line(line, rule, problems))
    return parsed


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
    stream.append(Token("$END", ""))
    parser = _lark().parse_interactive(start=rule)
    for index, token in enumerate(stream):
        try:
            result = parser.feed_token(token)
        except UnexpectedToken:
            if token.type != "INVALID":
                problems.add(explain(line, index + (token.type == "$END" and bool(line.block)), rule, parser.accepts()))
            return _broken(line)
        if _too_deep(parser.parser_state.value_stack):
            hint = "name the inner parts with `let`, or split the question"
            problems.add(text.past_limit(span_of(line.first), "levels of nesting", MAX_NESTING, hint))
            return _broken(line)
    if isinstance(result, tree.Text):
        return result._replace(
            pieces=tuple(pieces(result.quoted, partial(_expression_at, problems=problems), problems))
        )
    return result


def _too_deep(stack: list[Any]) -> bool:
    """Each bracket or operator that is still waiting for its operand is a token on the parser's stack."""
    return len(stack) > MAX_NESTING and sum(isinstance(entry, Token) for entry in stack) > MAX_NESTING


def _parse_block(line: Line, problems: Problems) -> Token:
    assert line.block
    kind, rule = _BLOCKS.get(_keyword(line) or "", _OPTIONS)
    token, lines = Token(kind, "{"), line.block.lines
    if lines and lines[0].first.type == "PLAIN_ROWS":
        token.value = lines[0].first.value.content
        return token
    has_entries = _keyword(line) not in _BLOCKLESS and (_keyword(line) != "var" or _has_options(line))
    entries = _parse_lines(lines, rule, problems) if has_entries else []
    if not line.block.closed and not (entries and isinstance(entries[-1], tree.Broken)):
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
