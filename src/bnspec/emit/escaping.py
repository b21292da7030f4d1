"""Keeping users' text as text, in each format."""

import html as _html
import re

# Control characters, the marks that would reorder what is shown, and what XML cannot hold.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_MARKDOWN = re.compile(r"[\\`*\[\]<>|~$&#{}@^]|(?<![^\W_])_|_(?![^\W_])")
_LINKISH = re.compile(r"(?<=\w):(?=//)|(?<=\bwww)\.")
_MARKDOWN_OPENER = re.compile(r"\A( *[0-9]*)([-+=:%.)])(?= |[-=:]|\Z)")
# pandoc also numbers lists with letters and Roman numerals, and takes `Table:` to open a caption.
_PANDOC_OPENER = re.compile(r"\A(\(?(?:[0-9]+|[A-Za-z]|[ivxlcdm]+|[IVXLCDM]+)(?=[.)](?: |\Z))|[Tt]able(?=:))")
# pandoc would make curly quotes, dashes and an ellipsis of these.
_SMART = re.compile(r"""["']|-(?=-)|(?<=-)-|\.(?=\.\.)""")
_SHORTCODE_BRACKET = re.compile(r"(?<=\\{\\{)\\<|\\>(?=\\}\\})")
_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "{}$&#_%"}
    | {character: f"{{{character}}}" for character in "[]*-"}
    | {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}", '"': r"\textquotedbl{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "`": r"\textasciigrave{}"}
    | {"'": r"\textquotesingle{}"}
)
_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
_COMMAND_OPENER = re.compile(r"^([^\S\n]*?) ?(?=::)", re.MULTILINE)
# A spreadsheet would run a cell that starts like this as a formula.
FORMULA = r"^[=+@\t\r]|^-.*[^0-9.]"


def terminal(text: str) -> str:
    r"""
    >>> terminal("a\x1b[31m")
    'a\\x1b[31m'
    """
    return _UNPRINTABLE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def plain(text: str) -> str:
    """Escape text for a terminal or a CI log, where GitHub's runner takes `##[` anywhere to open a command."""
    return terminal(text).replace("##[", "##\\[")


def for_log(document: str) -> str:
    r"""Return finished lines in which GitHub's runner finds no command.

    A command is `::` after nothing but white space, or `##[`. Only whole lines show either for certain, since texts
    are joined and wrapped. The backslash takes the place of a space if there is one, so that columns stay in line.

    >>> print(for_log("::a\n  ::b :: ##[c]"))
    \::a
     \::b :: ##\[c]
    """
    return _COMMAND_OPENER.sub(r"\1\\", document).replace("##[", "##\\[")


def markdown(text: str) -> str:
    return _LINKISH.sub(r"\\\g<0>", _MARKDOWN.sub(r"\\\g<0>", terminal(text)))


def markdown_line(escaped: str) -> str:
    """At the start of a line, more than the usual characters would open a list, a rule or a block of code."""
    return _PANDOC_OPENER.sub(r"\1\\", _MARKDOWN_OPENER.sub(r"\1\\\2", escaped.lstrip()))


def markdown_code(text: str) -> str:
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    padding = " " * (len(fence) > 1)
    return f"{fence}{padding}{terminal(text)}{padding}{fence}"


def quarto(text: str) -> str:
    """In a title Quarto finds a shortcode even after escapes, so a span is put round each of its angle brackets."""
    return _SHORTCODE_BRACKET.sub(r"[\g<0>]{}", _SMART.sub(r"\\\g<0>", markdown(text)))


def quarto_code(text: str) -> str:
    """Set text as code, unless it has what Quarto would run even there: a shortcode."""
    return quarto(text) if "{{<" in text else markdown_code(text)


def mermaid(text: str) -> str:
    return re.sub(r"[^\w ]|_", lambda found: f"#{ord(found[0])};", terminal(text))


def html(text: str) -> str:
    return _html.escape(terminal(text))


def html_text(text: str) -> str:
    """Jupyter and Moodle would take a dollar sign or a backslash to open mathematics, unless it stands apart."""
    return re.sub(r"[$\\]", r"<span>\g<0></span>", html(text))


def latex(text: str) -> str:
    return terminal(text).translate(_LATEX).replace(",,", ",{},")


def typst(text: str) -> str:
    return _PUNCTUATION.sub(r"\\\g<0>", terminal(text))


def string_literal(text: str) -> str:
    """Quote text for Typst or DOT."""
    return '"' + terminal(text).replace("\\", "\\\\").replace('"', '\\"') + '"'


def spreadsheet(text: str) -> str:
    return "'" + text if re.search(FORMULA, text) else text
