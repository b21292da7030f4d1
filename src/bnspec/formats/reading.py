"""What the readers of other tools' files share."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any

from lark import Token, UnexpectedInput

from bnspec.diagnostics import Problems, Source, Span, SpecError, exchange, text
from bnspec.diagnostics.quotas import TOKENS_AT_ONCE, Quotas
from bnspec.syntax import tree
from bnspec.syntax.grammars import parser_for

STRING = r'"(?:[^"\\]++|\\(?s:.))*+"'
C_COMMENT = r"//[^\n]*+|/\*(?s:.*?)(?:\*/|\Z)"
_ESCAPE = re.compile(r"\\(\n\s*|.)")
_ESCAPED = {"n": "\n", "t": "\t"}
_WORD = re.compile(rf'{STRING}|[^\s,()"]+')
_lark = cache(parser_for)
_PUNCTUATION = str.maketrans("(),", "   ")


class Declarations:
    """Gathers a file's statements. A mistake in one node is reported, and the others are still read."""

    def __init__(self, source: Source, problems: Problems) -> None:
        self.source, self.problems = source, problems
        self._quotas = Quotas()
        self.states: dict[str, Sequence[tree.Name]] = {}
        self._statements: list[tree.Statement] = []
        self._families: list[tuple[tree.Name, Sequence[tree.Name], tree.Body | None]] = []
        self._refused: set[str] = set()

    def title(self, title: str | None) -> None:
        if title and title.strip() and title not in ("unknown", "Unnamed", "anonymousBN"):
            self._statements.append(tree.Model(" ".join(title.split()), (), Span(self.source, 0, 0)))

    def variable(
        self, name: tree.Name, states: Sequence[tree.Name] | None, label: str | None = None, hidden: bool = False
    ) -> None:
        if states is not None and not states:
            raise SpecError(exchange.malformed(name.span, f"`{name.text}` has no states", "list its states"))
        self._quotas.states.spend(len(states or ()), name.span)
        label = " ".join(label.split()) if label else None
        option = tree.Option(tree.Name("hidden", name.span), (tree.Name("true", name.span),), name.span)
        variable = tree.Variable(name, label if label != name.text else None)
        self._statements.append(tree.Var((variable,), None if states is None else tuple(states), (option,) * hidden))
        self.states[name.text] = states or ()

    def family(self, child: tree.Name, parents: Sequence[tree.Name], body: tree.Body | None = None) -> None:
        """Without a body, this gives only edges."""
        self._quotas.edges.spend(len(parents), child.span)
        self._families.append((child, parents, body))

    @contextmanager
    def about(self, keyword: str, name: tree.Name) -> Iterator[None]:
        """Read the `var` or the `cpt` of one node."""
        try:
            yield
        except SpecError as error:
            if self.problems.is_full or any(found.code == "E107" for found in error.diagnostics):
                raise
            self.problems.add(*error.diagnostics)
            self._statements += (tree.Broken(kind, (name.text,), name.span) for kind in {keyword, "cpt"})
            self._refused.update([name.text] * (keyword == "var"))

    def finish(self) -> list[tree.Statement]:
        if not self.states and not self._refused:
            raise SpecError(
                exchange.malformed(Span(self.source, 0, 0), "this file declares no variable", "check that it is whole")
            )
        families = [family for family in self._families if family[0].text not in self._refused]
        tables = [tree.Cpt(child, tuple(parents), body) for child, parents, body in families if body is not None]
        links = [tree.Link((tuple(parents), (child,))) for child, parents, _ in families if parents]
        return [*self._statements, *(links if len(tables) < len(families) else []), *tables]


def parsed(source: Source, name: str, title: str, hint: str) -> Any:
    """Return the Lark tree of a whole file. Raises `SpecError` at the first mistake."""
    try:
        parser, quota = _lark(name).parse_interactive(source.text), Quotas().tokens
        token = None
        for count, token in enumerate(parser.iter_parse(), start=1):
            if not count % TOKENS_AT_ONCE:
                quota.spend(TOKENS_AT_ONCE, span_of(source, token))
        return parser.feed_eof(token)
    except UnexpectedInput as error:
        at_end = getattr(getattr(error, "token", None), "type", "") == "$END"
        start = len(source.text.rstrip()) if at_end else min(error.pos_in_stream or 0, len(source.text))
        span = Span(source, start, start + len((source.text[start : start + 80].split() or [""])[0]))
        raise SpecError(
            exchange.malformed(span, "this file ends too soon" if at_end else f"this is not valid {title}", hint)
        ) from None


def span_of(source: Source, token: Token) -> Span:
    return Span(source, token.start_pos or 0, token.end_pos or 0)


def name_at(span: Span, word: str) -> tree.Name:
    return tree.Name(unicodedata.normalize("NFC", word), span, True)


def name_of(source: Source, token: Token) -> tree.Name:
    return name_at(span_of(source, token), token.strip('"'))


def unquoted(word: str) -> str:
    """Take the quotes off a string with backslash escapes, where a backslash also continues a line."""
    if not word.startswith('"'):
        return word
    return _ESCAPE.sub(lambda found: "" if found[1][0] == "\n" else _ESCAPED.get(found[1], found[1]), word[1:-1])


def blanked(span: Span, comment: str) -> str:
    """Return the text with its comments as spaces, so that every offset still points into the file."""
    content = span.text
    if not any(opener in content for opener in ("/", "%", "#", "<")):
        return content
    return re.sub(rf"{STRING}|({comment})", lambda found: " " * len(found[0]) if found[1] else found[0], content)


def words(span: Span, comment: str) -> list[tree.Name]:
    """Return the words and strings of a value, whatever brackets and commas lie between them."""
    return [
        name_at(Span(span.source, span.start + found.start(), span.start + found.end()), unquoted(found[0]))
        for found in _WORD.finditer(blanked(span, comment))
    ]


def numbers(span: Span, comment: str, **layout: Any) -> tree.Flat:
    """Return a table whose numbers may be grouped by brackets and commas."""
    return tree.Flat(blanked(span, comment).translate(_PUNCTUATION), span, **layout)


def numbered(count: int, span: Span) -> list[tree.Name]:
    """Name the states of a variable whose file gives only their number."""
    if count > tree.MAX_STATES:
        raise SpecError(text.past_limit(span, "states", tree.MAX_STATES, "group the values into ranges"))
    return [tree.Name(str(index), span, True) for index in range(count)]


def whole(word: tree.Name, what: str, below: int = 10**18) -> int:
    if not (word.text.isascii() and word.text.isdigit() and len(word.text) < 19 and int(word.text) < below):
        hint = "give a whole number" + (f" from 0 to {below - 1:,}" if below < 10**18 else "")
        raise SpecError(exchange.malformed(word.span, f"`{word.text}` is not {what}", hint))
    return int(word.text)


def require_count(name: tree.Name, count: tree.Name, states: Sequence[tree.Name]) -> None:
    if whole(count, "a number of states") != len(states):
        problem = f"`{name.text}` is said to have {count.text} states, but {len(states)} are listed"
        raise SpecError(exchange.malformed(count.span, problem, "make the count and the list agree"))
