"""What LaTeX and Typst need beyond their templates."""

import re
import unicodedata
from base64 import b64encode
from collections.abc import Mapping, Sequence
from functools import cache
from tempfile import TemporaryDirectory
from typing import Any

from bnspec.diagnostics import Source, Span, SpecError, reading, resources

_CHARACTERS = "% characters"
_SYMBOLS = {"→": "rightarrow", "←": "leftarrow", "⇒": "Rightarrow", "¬": "neg", "≈": "approx", "≠": "ne", "≤": "le"}
_SYMBOLS |= {"≥": "ge", "−": "mathord{-}", "⊥": "perp", "∈": "in", "∨": "lor", "∧": "land", "∞": "infty", "Σ": "Sigma"}
_SMALL_DIGIT = re.compile(r"<(super|sub)> 003([0-9])$")
_GREEK = re.compile(r"GREEK SMALL LETTER (?!OMICRON|LAMDA)([A-Z]+)$")
# About as many characters as fit across the page, in the size that tables have.
_PAGE = 100
_MOST_LINES = 20


def with_characters_declared(document: str) -> str:
    """pdfLaTeX stops at a character that its fonts lack, so each is given a symbol, or else its code point."""
    lines = []
    for character in sorted(set(re.findall("[^\x00-\xab\xad-\xff]", document))):
        code, greek = f"{ord(character):04X}", _GREEK.match(unicodedata.name(character, ""))
        if symbol := _SYMBOLS.get(character) or (greek and greek[1].lower()):
            lines.append(rf"\DeclareUnicodeCharacter{{{code}}}{{\ensuremath{{\{symbol}}}}}")
        elif small := _SMALL_DIGIT.match(unicodedata.decomposition(character)):
            lines.append(rf"\DeclareUnicodeCharacter{{{code}}}{{\text{small[1]}script{{{small[2]}}}}}")
        else:
            lines.append(rf"\bnfallback{{{character}}}{{{code}}}")
    return document.replace(f"\n{_CHARACTERS}\n", "".join(f"\n{line}" for line in lines) + "\n", 1)


def _latex_texts(part: Mapping[str, Any]) -> list[list[str]]:
    """Return each column's title and cells, without their markup."""
    rows = [[column["title"] for column in part["columns"]], *(row["cells"] for row in part["rows"])]
    return [[re.sub(r"\\[a-z]+|[{}\\]", "", cell) for cell in column] for column in zip(*rows, strict=True)]


def _latex_widths(part: Mapping[str, Any], texts: Sequence[Sequence[str]]) -> tuple[list[int], list[int]]:
    """Return each column's share of the width, and the characters that its longest word needs."""
    widths = [max(map(len, column)) + 2 for column in texts]
    least = [max(map(len, " ".join(column).split(" "))) + 2 for column in texts]
    if sum(widths) > _PAGE:
        pairs = zip(widths, part["columns"], strict=True)
        widths = [min(n, 13) if n <= 18 or column["numeric"] else round(6 + n**0.8) for n, column in pairs]
    return list(map(max, widths, least)), least


def is_long(part: Mapping[str, Any]) -> bool:
    """Does the table have so many lines, with its cells wrapped, that it must be able to break across pages?"""
    texts = _latex_texts(part)
    widths, _ = _latex_widths(part, texts)
    rooms = [width * _PAGE / sum(widths) for width in widths]
    _, *rows = zip(*texts, strict=True)
    return sum(max(1 + len(cell) // room for cell, room in zip(row, rooms, strict=True)) for row in rows) > _MOST_LINES


def latex_columns(part: Mapping[str, Any], breaks: bool) -> str:
    """In a table that is too wide, the columns of text share what the numbers leave, and wrap.

    One that `breaks` has its widths set too, so that its header lines up after a single run of LaTeX.
    """
    columns, texts = part["columns"], _latex_texts(part)
    if not breaks and sum(max(map(len, column)) + 2 for column in texts) <= _PAGE:
        return "".join("r" if column["numeric"] else "l" for column in columns)
    widths, least = _latex_widths(part, texts)
    if sum(least) < _PAGE < sum(widths):
        spare = (_PAGE - sum(least)) / (sum(widths) - sum(least))
        widths = [round(word + (n - word) * spare) for n, word in zip(widths, least, strict=True)]
    elif sum(least) >= _PAGE:
        widths = least
    # Only a table in one piece can be set wider than the page and then shrunk to fit.
    scale = 0.98 * min(1 / sum(widths), 1.2 / _PAGE) if breaks else 0.98 / min(sum(widths), _PAGE)
    return "".join(f"{'R' if c['numeric'] else 'L'}{{{n * scale:.3f}}}" for n, c in zip(widths, columns, strict=True))


def is_portable(lines: Sequence[Mapping[str, Any]]) -> bool:
    """Renderers of Markdown disagree on escapes inside mathematics, so a formula with any is shown as plain text."""
    names = re.findall(r"\\text\{([^}]*)", "".join(line["left"] + line["right"] for line in lines))
    return all(re.fullmatch(r"(?:[^\W_]|[ .,()/])*", name) for name in names)


def base64(content: str) -> str:
    return b64encode(content.encode()).decode()


def pdf(document: str, template: Source | None) -> bytes:
    """Raises `SpecError` without the `pdf` extra, and for a user's template that Typst refuses."""
    try:
        import typst
    except ImportError:
        raise SpecError(resources.missing_package("PDF", "typst", "pdf")) from None
    compile_to_pdf: Any = typst.compile
    # With an empty folder for its root, a document can read no file.
    with TemporaryDirectory() as root:
        try:
            return bytes(compile_to_pdf(document.encode(), root=root, font_paths=_fonts()))
        except typst.TypstError as error:
            if template is None:
                raise
            raise SpecError(reading.bad_template(Span(template, 0, 0), f"Typst says: {error.message}")) from None


@cache
def _fonts() -> Any:
    import typst

    return typst.Fonts()
