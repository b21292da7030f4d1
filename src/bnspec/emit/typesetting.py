"""What LaTeX and Typst need beyond their templates."""

import re
import unicodedata
from base64 import b64encode
from collections.abc import Mapping, Sequence
from functools import cache
from tempfile import TemporaryDirectory
from typing import Any

from bnspec.diagnostics import Source, Span, SpecError, text

_CHARACTERS = "% characters"
_SYMBOLS = {"→": "rightarrow", "←": "leftarrow", "⇒": "Rightarrow", "¬": "neg", "≈": "approx", "≠": "ne", "≤": "le"}
_SYMBOLS |= {"≥": "ge", "−": "mathord{-}", "⊥": "perp", "∈": "in", "∨": "lor", "∧": "land", "∞": "infty", "Σ": "Sigma"}
_SMALL_DIGIT = re.compile(r"<(super|sub)> 003([0-9])$")
_GREEK = re.compile(r"GREEK SMALL LETTER (?!OMICRON|LAMDA)([A-Z]+)$")
# About as many characters as fit across the page, in the size that tables have.
_PAGE = 100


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


def latex_columns(part: Mapping[str, Any], is_long: bool) -> str:
    """In a table that is too wide, the columns of text share what the numbers leave, and wrap.

    A long table has its widths set too, so that its header lines up after a single run of LaTeX.
    """
    columns = part["columns"]
    widths = [
        max(len(re.sub(r"\\[a-z]+|[{}\\]", "", cell)) for cell in [column["title"], *cells]) + 2
        for column, cells in zip(columns, zip(*(row["cells"] for row in part["rows"]), strict=True), strict=True)
    ]
    if sum(widths) <= _PAGE and not is_long:
        return "".join("r" if column["numeric"] else "l" for column in columns)
    if sum(widths) > _PAGE:
        widths = [
            min(n, 13) if n <= 18 or c["numeric"] else round(6 + n**0.8) for n, c in zip(widths, columns, strict=True)
        ]
    scale = 0.98 * min(1 / sum(widths), 1.2 / _PAGE) if is_long else 0.98 / sum(widths)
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
        raise SpecError(text.missing_package("PDF", "typst", "pdf")) from None
    compile_to_pdf: Any = typst.compile
    # With an empty folder for its root, a document can read no file.
    with TemporaryDirectory() as root:
        try:
            return bytes(compile_to_pdf(document.encode(), root=root, font_paths=_fonts()))
        except typst.TypstError as error:
            if template is None:
                raise
            raise SpecError(text.bad_template(Span(template, 0, 0), f"Typst says: {error.message}")) from None


@cache
def _fonts() -> Any:
    import typst

    return typst.Fonts()
