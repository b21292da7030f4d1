"""E1xx: files and syntax."""

import unicodedata
from collections.abc import Collection

from bnspec.diagnostics.diagnostic import Diagnostic
from bnspec.diagnostics.phrasing import listing, suggestion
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
    return Diagnostic("E101", f"expected {listing(expected, 'or', quote='')}, found {found}", hint, span)


def stray_character(span: Span) -> Diagnostic:
    character = span.text
    shown = f"`{character}`" if character.isprintable() else unicodedata.name(character, f"U+{ord(character):04X}")
    hint = _LOOKALIKES.get(character, "remove it, or put the name that holds it in double quotes")
    return Diagnostic("E102", f"unexpected character {shown}", hint, span)


def unclosed(span: Span, closer: str, otherwise: str = "") -> Diagnostic:
    hint = f"add the closing `{closer}`" + (f"; {otherwise}" if otherwise else "")
    return Diagnostic("E103", f"this `{span.text[0]}` is never closed", hint, span)


def decimal_comma(span: Span) -> Diagnostic:
    whole, fraction = span.text.split(",")
    hint = f"write `{whole}.{fraction}` for one number, or `{whole}, {fraction}` for two"
    if len(fraction) == 3 and fraction.isdigit() and int(whole):
        hint += f", or `{whole}{fraction}` for thousands"
    return Diagnostic("E104", f"`{span.text}` could be one number or two", hint, span)


def keyword_as_name(span: Span) -> Diagnostic:
    return Diagnostic("E105", f"`{span.text}` is a keyword", f'to use it as a name, write `"{span.text}"`', span)


def not_a_statement(span: Span, keywords: Collection[str]) -> Diagnostic:
    hint = suggestion(span.text, keywords, "start with a keyword such as `var`, `cpt`, `data`, `mine` or `ask`")
    if len(keywords) == 1:
        hint = f"start the line with {listing(keywords)}"
    hint = {"}": "remove it: no block is open here", "/": "a comment starts with `#`"}.get(span.text, hint)
    return Diagnostic("E106", f"a statement cannot start with `{span.text}`", hint, span)


def past_limit(span: Span | None, what: str, limit: int, hint: str) -> Diagnostic:
    return Diagnostic("E107", f"this is past the limit of {limit:,} {what}", hint, span)


def unreadable(span: Span | None, path: str, reason: str, hint: str) -> Diagnostic:
    return Diagnostic("E110", f"cannot read `{path}`: {reason}", hint, span)


def wrong_encoding(span: Span, encoding: str) -> Diagnostic:
    if encoding.lower().startswith("utf-8"):
        return Diagnostic("E111", "this file is not UTF-8 text", "save it again with the UTF-8 encoding", span)
    return malformed(span, f"this file cannot be read in {encoding}, which it declares", "correct its first line")


def outside_allowed_folders(span: Span, path: str) -> Diagnostic:
    message = f"`{path}` is outside the spec's folder, its git work tree and the working folder"
    return Diagnostic("E112", message, "move the file, or allow its folder with `--allow-read DIR`", span)


def url_refused(span: Span) -> Diagnostic:
    return Diagnostic("E113", "a spec cannot read from a URL", "download the file and give its path", span)


def unknown_format(span: Span, name: str, known: Collection[str]) -> Diagnostic:
    hint = f"a model's file name ends in {listing(known, 'or', most=20)}, with or without `.gz`"
    return Diagnostic("E114", f"cannot tell the format of `{name}`", hint, span)


def malformed(span: Span, problem: str, hint: str) -> Diagnostic:
    return Diagnostic("E115", problem, hint, span)


def unsupported_node(span: Span, name: str, kind: str) -> Diagnostic:
    message = (
        f"`{name}` is {'an' if kind[:1] in 'aeio' else 'a'} {kind} node, and only discrete chance nodes can be read"
    )
    return Diagnostic("E116", message, "in the tool that made it, remove the node or give it a plain table", span)


def unwritable_names(span: Span | None, names: Collection[str], suffix: str, rule: str) -> Diagnostic:
    message = f"a {suffix} file cannot hold the {'name' if len(names) == 1 else 'names'} {listing(names)}"
    return Diagnostic("E117", message, f"it takes {rule}; `--rename` respells the rest, and lists each change", span)


def agrum_order(span: Span) -> Diagnostic:
    message = "pyAgrum wrote this file, so its tables were read with the first parent changing fastest"
    hint = "pyAgrum departs from this format's order; have it write BIF, whose rows carry their labels"
    return Diagnostic("W101", message, hint, span)


def renamed(span: Span | None, old: str, new: str) -> Diagnostic:
    return Diagnostic("W102", f"`{old}` was written as `{new}`", "use the new name with the new file", span)


def hidden_lost(span: Span | None, names: Collection[str], suffix: str) -> Diagnostic:
    message = f"a {suffix} file cannot mark a variable as hidden, so nothing sets {listing(names)} apart there"
    return Diagnostic("W103", message, "write a .bn or .dagitty file to keep the mark", span)


def bad_template(span: Span, problem: str) -> Diagnostic:
    return Diagnostic(
        "E118", f"this template failed: {problem}", "the page on reports lists what a template can use", span
    )


def missing_package(feature: str, package: str, extra: str | None = None) -> Diagnostic:
    hint = f"run `pip install {package}`" + (f", or install bnspec with its `{extra}` extra" if extra else "")
    return Diagnostic("E120", f"{feature} needs the package `{package}`", hint)


def too_deep(span: Span | None) -> Diagnostic:
    message = "this rests on too long a chain of other definitions"
    return Diagnostic("E121", message, "declare each one after those that it uses, or shorten the chain", span)


def out_of_memory(span: Span | None) -> Diagnostic:
    return Diagnostic("E122", "there is not enough memory for this", "raise a threshold, or use less data", span)


def number_too_large(span: Span) -> Diagnostic:
    message = "this comes to more than 1e300, or to a fraction with thousands of digits"
    return Diagnostic("E123", message, "use smaller numbers", span)
