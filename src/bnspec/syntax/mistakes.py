"""Turning what the parser could not take into words for a person."""

import re
from collections.abc import Iterator

from lark import Token

from bnspec.diagnostics import Diagnostic, Problems, Span, text
from bnspec.diagnostics.diagnostic import replacements
from bnspec.syntax.builder import span_of
from bnspec.syntax.layout import STATEMENT_KEYWORDS, Line, opens_statement

MAX_DIGITS = 300
_LONG_EXPONENT = re.compile(r"[eE][-+]?0*([3-9][0-9]{2}|[1-9][0-9]{3,})")
_WHOLE = re.compile(r"[0-9]+%?")

_SPELLING = {
    "NAME": "a name",
    "STRING": "text in double quotes",
    "NUMBER": "a number",
    "COLON": "`:`",
    "COMMA": "`,`",
    "EQUALS": "`=`",
    "VBAR": "`|`",
    "_ARROW": "`->`",
    "LBRACE": "`{`",
    "RPAR": "`)`",
    "RBRACE": "`}`",
    "AS": "`as`",
    "FROM": "`from`",
    "WHERE": "`where`",
    **dict.fromkeys(["OPTIONS", "ROWS", "LINKS", "BASKETS", "PARTS"], "a `{ }` block"),
    "$END": "the end of the line",
}
_USAGE = {
    "model": 'write `model "Title"`',
    "let": "write `let hit = 0.95`",
    "var": "write `var Rain, Wet`, or with states `var Sky: clear, dark`",
    "edge": "write `edge Rain -> Wet`",
    "cpt": "write `cpt Rain = 0.2`, or `cpt Wet | Rain {` with its rows on the lines below",
    "graph": "write `graph fork { B -> A, C }`",
    "use": 'write `use "alarm.bif"` or `use "old.bn" as before`',
    "data": 'write `data shop = baskets("shop.csv")`, or `data shop {` with its baskets on the lines below',
    "mine": "write `mine found from shop { min_support: 1% }`",
    "filter": "write `filter checked from found`",
    "ask": "write a question such as `ask P(Rain | Wet)`",
    "assert": 'write `assert P(Rain) < 0.5`, optionally followed by `, "why"`',
    "text": 'write `text "One in {1 / prior} is ill."`',
    "show": "write `show graph, tables`, or the name of a data set or graph",
    "claim": 'write `claim "Rain is likely.": P(Rain) > 0.5`',
    "require": "write `require P(Rain | Wet) < 0.5`",
    "exercise": 'write `exercise "Title" {`, with its parts on the lines below',
    "row": "write a row as the parents' states, a colon and the probabilities: `clear, true: 0.9, 0.1`",
    "option": "write one `name: value` on each line, with no comma between lines",
    "link": "write one chain on each line: `A -> B -> C`",
    "basket": "write one basket on each line: `{Tea, Milk}`, `T1: {Tea}` or `3 * {Tea}`",
}


def explain(line: Line, index: int, rule: str, accepted: set[str]) -> Diagnostic:
    """Describe why the token at `index` cannot be parsed. An index past the end means the block or the line's end."""
    usage = _USAGE.get(str(line.first) if rule in ("statement", "part") else rule, "check the form of this line")
    if index >= len(line.tokens):
        if line.open_brackets:
            opener = line.open_brackets[-1]
            return text.unclosed(span_of(opener), ")" if opener == "(" else "}")
        if line.block and index == len(line.tokens):
            return text.unexpected(span_of(line.block.opener), "`{`", _expected(accepted), usage)
        source, _, end = span_of(line.tokens[-1])
        if "ROWS" in accepted:
            usage += "; the `{` goes at the end of this line"
        return text.unexpected(Span(source, end, end), "the end of the line", _expected(accepted), usage)

    token, before = line.tokens[index], line.tokens[index - 1]
    span = span_of(token)
    if token.type == "STRAY":
        return text.stray_character(span)
    if token.type == "UNCLOSED":
        return text.unclosed(span, '"')
    if index == 0 and rule in ("statement", "part"):
        return text.not_a_statement(span, ["edge"] if "->" in line.tokens else STATEMENT_KEYWORDS)
    if index == 0 and rule != "expression" and opens_statement(line.tokens[:2]):
        return text.unexpected(span, f"the statement `{token}`", ["an entry of this block"], usage)
    if token.type != "NAME" and token.isidentifier() and "NAME" in accepted:
        return text.keyword_as_name(span)
    if index and before == "=" == token:
        both = span_of(before).to(span)
        found = text.unexpected(both, "`==`", ["`=`"], "compare with a single `=`")
        return found._replace(fixes=replacements(both, "="))
    if index and line.open_brackets and "\n" in span.source.text[before.end_pos : token.start_pos]:
        return explain(line, len(line.tokens), rule, accepted)
    return text.unexpected(span, f"`{token}`", _expected(accepted), (index and _habit(line, rule, index)) or usage)


def _habit(line: Line, rule: str, index: int) -> str | None:
    before, token = line.tokens[index - 1 : index + 1]
    if rule == "row" and token == ":":
        return "write one row on each line, with no comma at its end"
    if line.first == "var" and token.type in ("NAME", "MINUS", "COMPARE", "PLUS"):
        return 'states follow a colon, and a name with spaces or signs needs quotes: `var "Wet grass": "<5", high`'
    if token.type == "NOT" and "in" in line.tokens[index + 1 : index + 2]:
        return "write `not Die in {1, 2}`"
    if token == "<" or (before == "<" and token == "-"):
        return "write an edge from its cause, `A -> B`, and join two comparisons with `and`"
    if token.type == "NAME" and before.type == "NUMBER" and before.end_pos == token.start_pos:
        return f'a name that starts with a digit needs quotes: `"{before}{token}"`'
    if token.type == before.type == "NAME" and line.first != "var" and "(" in line.tokens[:index]:
        return f'a name with spaces needs quotes, `"{before} {token}"`, and two names need a comma between them'
    return None


def _expected(accepted: set[str]) -> list[str]:
    if {"NAME", "NUMBER", "LPAR"} <= accepted:
        return ["a value"]
    if "NAME" in accepted:
        return ["a state" if "NUMBER" in accepted else "a name"]
    if "PLUS" in accepted:
        return ["an operator", *_expected(accepted - {"PLUS", "EQUALS", "_ARROW"})]
    return list(dict.fromkeys(words for kind, words in _SPELLING.items() if kind in accepted))


def screen(line: Line, rule: str, problems: Problems) -> Iterator[Token]:
    """Yield the line's tokens, with names that are no identifiers made stray, and unusable numbers reported."""
    tokens = line.tokens
    in_labels, depth, index = rule == "row", 0, 0
    while index < len(tokens):
        token = tokens[index]
        if token.type == "NUMBER":
            lists_states = in_labels or depth > 0 or line.first == "var"
            if len(token) > MAX_DIGITS or _LONG_EXPONENT.search(token):
                problems.add(text.past_limit(span_of(token), "digits in a number", MAX_DIGITS, "shorten the number"))
                token = _retyped(token, "INVALID", span_of(token))
            elif not lists_states and _has_decimal_comma(tokens, index):
                span = span_of(token).to(span_of(tokens[index + 2]))
                problems.add(text.decimal_comma(span))
                token = _retyped(token, "INVALID", span)
                index += 2
        elif token.type == "NAME" and not token.isidentifier():
            bad = next(i for i in range(len(token)) if not token[: i + 1].isidentifier())
            source, start, _ = span_of(token)
            token = _retyped(token, "STRAY", Span(source, start + bad, start + bad + 1))
        in_labels &= token.type != "COLON"
        depth += (token.type == "LBRACE") - (token.type == "RBRACE")
        index += 1
        yield token


def _has_decimal_comma(tokens: list[Token], index: int) -> bool:
    if index + 2 >= len(tokens):
        return False
    whole, comma, fraction = tokens[index : index + 3]
    touching = whole.end_pos == comma.start_pos and comma.end_pos == fraction.start_pos
    # In `1/2,1/2` the comma plainly separates two fractions.
    in_fraction = "/" in tokens[index - 1 : index] or (whole != "0" and "/" in tokens[index + 3 : index + 4])
    return comma == "," and touching and whole.isdigit() and bool(_WHOLE.fullmatch(fraction)) and not in_fraction


def _retyped(token: Token, kind: str, span: Span) -> Token:
    made = Token(kind, span.text, span.start, end_pos=span.end)
    made.value = span.source
    return made
