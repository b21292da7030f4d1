"""Lark's lexer and LALR tables, run by two tight loops.

An editor needs a thousand lines checked between keystrokes. Lark's own loops spend most of their time on white space
and on the ten reductions that take a bare name up to `expression`, which change no value.
"""

import re
from collections.abc import Sequence
from functools import cache
from typing import Any

from lark import Lark, Token
from lark.parsers.lalr_analysis import Shift

from bnspec.diagnostics import Span
from bnspec.diagnostics.quotas import TOKENS_AT_ONCE, Quota
from bnspec.syntax.builder import Builder
from bnspec.syntax.grammars import parser_for

MAX_NESTING = 100
_STARTS = ["statement", "expression", "row", "link", "basket", "part", "option"]
_END = "$END"


class RejectedError(Exception):
    """The token at `index` cannot come next, and those of `accepted` could. If none could, nesting is too deep."""

    def __init__(self, index: int, accepted: set[str]) -> None:
        self.index, self.accepted = index, accepted


class _Layout:
    """Keeps Lark from dropping the terminals that only the layout pass uses."""

    always_accept = ("NEWLINE", "UNCLOSED", "STRAY")

    def process(self, stream: Any) -> Any:
        return stream


@cache
def _lark() -> Lark:
    return parser_for("bn", lexer="basic", start=_STARTS, transformer=Builder(), postlex=_Layout())


@cache
def _lexicon() -> tuple[re.Pattern[str], dict[str, str]]:
    """Return one pattern for any token and what is ignored before it, and the type of each fixed spelling."""
    terminals = sorted(_lark().terminals, key=lambda terminal: (-terminal.priority, -terminal.pattern.max_width))
    fixed = {terminal.pattern.value: terminal.name for terminal in terminals if terminal.pattern.type == "str"}
    ignored = "|".join(t.pattern.to_regexp() for t in terminals if t.name in _lark().lexer_conf.ignore)
    patterns = (
        f"(?P<{t.name}>{t.pattern.to_regexp()})"
        for t in terminals
        if t.name not in _lark().lexer_conf.ignore and not t.pattern.value.isidentifier()
    )
    return re.compile(f"(?:{ignored})*+(?:{'|'.join(patterns)}|\\Z)"), fixed


def tokens_of(span: Span, quota: Quota | None = None) -> list[Token]:
    """The parser is shared by all files, so each token brings its own source, in `value`."""
    (pattern, fixed), source, tokens = _lexicon(), span.source, []
    for found in pattern.finditer(source.text, span.start, span.end):
        if kind := found.lastgroup:
            token = str.__new__(Token, word := found[kind])
            token.type, token.value = fixed.get(word, kind), source
            token.start_pos, token.end_pos = found.span(kind)
            tokens.append(token)
            if quota and not len(tokens) % TOKENS_AT_ONCE:
                quota.spend(TOKENS_AT_ONCE, Span(source, *found.span(kind)))
    if quota:
        quota.spend(len(tokens) % TOKENS_AT_ONCE, Span(source, span.end, span.end))
    return tokens


@cache
def _tables() -> tuple[dict[int, dict[str, Any]], dict[str, tuple[int, int]]]:
    """An action is a state to shift to, or a rule's length, name and callback, which is None if it changes nothing."""
    setups = {start: _lark().parse_interactive(start=start).parser_state.parse_conf for start in _STARTS}
    setup: Any = setups["statement"]

    @cache
    def reduction(rule: Any) -> tuple[int, str, Any]:
        only = rule.expansion[0].name if len(rule.expansion) == 1 and not rule.expansion[0].is_term else "_"
        passes_on = rule.options.expand1 and not rule.alias and not only.startswith("_")
        return len(rule.expansion), str(rule.origin.name), None if passes_on else setup.callbacks[rule]

    actions = {
        state: {str(kind): target if action is Shift else reduction(target) for kind, (action, target) in row.items()}
        for state, row in setup.states.items()
    }
    return actions, {start: (its.start_state, its.end_state) for start, its in setups.items()}


def parsed(tokens: Sequence[Token], start: str) -> Any:
    """Return what the builder makes of the tokens. Raises `RejectedError`."""
    actions, ends = _tables()
    state, accepting = ends[start]
    states: list[int] = []
    values: list[Any] = []
    for index, token in enumerate([*tokens, None]):
        kind = _END if token is None else token.type
        while type(action := actions[state].get(kind)) is tuple:
            length, name, build = action
            if build:
                made = build(values[len(values) - length :])
                states.append(state)
                del states[len(states) - length :], values[len(values) - length :]
                values.append(made)
            state = actions[states[-1]][name]
            if state == accepting and token is None:
                return values[-1]
        if action is None:
            raise RejectedError(index, _accepted(tokens[:index], start))
        states.append(state)
        values.append(token)
        state = action
        # Each bracket or operator that is still waiting for its operand is a token on the stack.
        if len(values) > MAX_NESTING and sum(isinstance(value, Token) for value in values) > MAX_NESTING:
            raise RejectedError(index, set())
    raise AssertionError("the end of a line is never shifted")


def _accepted(before: Sequence[Token], start: str) -> set[str]:
    parser = _lark().parse_interactive(start=start)
    for token in before:
        whole = Token(token.type, str(token), token.start_pos, end_pos=token.end_pos)
        whole.value = token.value
        parser.feed_token(whole)
    return {str(kind) for kind in parser.accepts()}
