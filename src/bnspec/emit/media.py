"""How text and mathematics are written in each kind of document."""

from bnspec.emit import escaping, mathematics
from bnspec.emit.parts import Medium
from bnspec.emit.wording import Style

HTML = Medium(Style(escaping.html_text, lambda code: f"<code>{escaping.html(code)}</code>", True), mathematics.MATHML)
MEDIA = {
    "terminal": Medium(Style(escaping.plain), mathematics.PLAIN, draws=False, line_width=118),
    "markdown": Medium(Style(escaping.markdown, escaping.markdown_code, True), mathematics.MARKDOWN, draws=False),
    "quarto": Medium(Style(escaping.quarto, escaping.quarto_code, True), mathematics.MARKDOWN, draws=False),
    "html": HTML,
    "latex": Medium(Style(escaping.latex, lambda code: rf"\texttt{{{escaping.latex(code)}}}", True), mathematics.LATEX),
    "typst": Medium(
        Style(escaping.typst, lambda code: f"#raw({escaping.string_literal(code)});", True), mathematics.TYPST
    ),
}
