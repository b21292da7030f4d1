"""E1xx: the text of a spec, and the limits on it."""

import unicodedata
from collections.abc import Collection

from bnspec.diagnostics.diagnostic import Diagnostic, replacements
from bnspec.diagnostics.phrasing import closest, listing, suggestion
from bnspec.diagnostics.spans import Span

_LOOKALIKES = {
    **dict.fromkeys("“”„‘’'«»`", 'put a name in straight double quotes: "whole milk"'),
    **dict.fromkeys("[]", "a row of probabilities needs no brackets, a call takes `( )`, and a set takes `{ }`"),
    **dict.fromkeys("!~", "write `not`"),
    **dict.fromkeys("&∧", "write `and`"),
    **dict.fromkeys("−–—", "write a plain `-`"),
    "∣": "write a plain `|`",
    "×": "write `*`",
    "∨": "write `or`",
    "≥": "write `>=`",
    "≤": "write `<=`",
    "≠": "write `!=`",
    ";": "a statement ends with its line, and the entries of a list are separated by commas",
    "%": "write the percent sign right after its number: `5%`",
}


def unexpected(span: Span, found: str, expected: Collection[str], hint: str) -> Diagnostic:
    """E101: a line does not have the form that its keyword needs.

    The message says what could have come next, and the hint shows the usual form of the statement.

        var Sky clear, dark
    """
    return Diagnostic("E101", f"expected {listing(expected, 'or', quote='')}, found {found}", hint, span)


def stray_character(span: Span) -> Diagnostic:
    """E102: a character has no meaning here.

    Word processors turn straight quotes into curly ones, and hyphens into dashes. Any character can stand in a name
    that is in straight double quotes.

        var “whole milk”
    """
    character = span.text
    shown = f"`{character}`" if character.isprintable() else unicodedata.name(character, f"U+{ord(character):04X}")
    hint = _LOOKALIKES.get(character, "remove it, or put the name that holds it in double quotes")
    return Diagnostic("E102", f"unexpected character {shown}", hint, span)


def unclosed(span: Span, closer: str, otherwise: str = "") -> Diagnostic:
    """E103: a bracket or quote is never closed.

    The error is shown where it opens.

        var Rain
        ask P(Rain
    """
    hint = f"add the closing `{closer}`" + (f"; {otherwise}" if otherwise else "")
    return Diagnostic("E103", f"this `{span.text[0]}` is never closed", hint, span)


def decimal_comma(span: Span) -> Diagnostic:
    """E104: a comma could be a decimal mark or a separator.

    The decimal mark is a point in every locale. Only reports use a decimal comma.

        let chance = 0,5
    """
    whole, fraction = span.text.split(",")
    # Nobody writes a number of its own as `05`.
    apart = None if fraction[0] == "0" and fraction[1:2].isdigit() else f"{whole}, {fraction}"
    hint = f"write `{whole}.{fraction}` for one number" + f", or `{apart}` for two" * bool(apart)
    if len(fraction) == 3 and fraction.isdigit() and int(whole):
        hint += f", or `{whole}{fraction}` for thousands"
    return Diagnostic(
        "E104",
        f"`{span.text}` could be one number or two",
        hint,
        span,
        fixes=replacements(span, f"{whole}.{fraction}", apart),
    )


def keyword_as_name(span: Span) -> Diagnostic:
    """E105: a keyword is used as a name.

    In double quotes, any keyword can be a name.

        var Rain, data
    """
    return Diagnostic(
        "E105",
        f"`{span.text}` is a keyword",
        f'to use it as a name, write `"{span.text}"`',
        span,
        fixes=replacements(span, f'"{span.text}"'),
    )


def not_a_statement(span: Span, keywords: Collection[str]) -> Diagnostic:
    """E106: a line does not start with a keyword.

    Each statement opens with a keyword in lower case. An edge needs `edge` before it.

        var Rain, Wet
        Rain -> Wet
    """
    hint = suggestion(span.text, keywords, "start with a keyword such as `var`, `cpt`, `data`, `mine` or `ask`")
    if len(keywords) == 1:
        hint = f"start the line with {listing(keywords)}"
    hint = {"}": "remove it: no block is open here", "/": "a comment starts with `#`"}.get(span.text, hint)
    return Diagnostic(
        "E106",
        f"a statement cannot start with `{span.text}`",
        hint,
        span,
        fixes=replacements(span, closest(span.text, keywords)),
    )


def past_limit(span: Span | None, what: str, limit: int, hint: str) -> Diagnostic:
    """E107: the input is past a limit.

    The limits lie well above real use, and keep a check quick whatever a file holds.

        var Die: 1..1000000
    """
    return Diagnostic("E107", f"this is past the limit of {limit:,} {what}", hint, span)


def unformattable(span: Span) -> Diagnostic:
    """E126: a file cannot be formatted safely.

    `bn fmt` parses its own result, and writes it only if the meaning and the comments are unchanged.
    """
    message = "this file was left alone, because its tidied form could not be shown to mean the same"
    return Diagnostic("E126", message, "this is a fault in `bn fmt`; please report it, with the file", span)


def too_deep(span: Span | None) -> Diagnostic:
    """E121: definitions rest on one another too deeply.

    This takes a chain of hundreds of constants or data sets, each defined by one that comes later.
    """
    message = "this rests on too long a chain of other definitions"
    return Diagnostic("E121", message, "declare each one after those that it uses, or shorten the chain", span)


def number_too_large(span: Span) -> Diagnostic:
    """E123: a number is too large to compute with.

    Arithmetic is exact, so a fraction's digits can grow without bound.

        let big = 1e200
        ask big * big
    """
    message = "this comes to more than 1e300, or to a fraction with thousands of digits"
    return Diagnostic("E123", message, "use smaller numbers", span)
