"""Keeping users' text as text, in each format."""

import re
import unicodedata

# Control characters, and the marks that would reorder what a terminal shows.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_MARKDOWN = re.compile(r"[\\`*\[\]<>|~$&#{}@^]|(?<![^\W_])_|_(?![^\W_])")
_LINKISH = re.compile(r"(?<=\w):(?=//)|(?<=\bwww)\.")


def terminal(text: str) -> str:
    r"""
    >>> terminal("a\x1b[31m")
    'a\\x1b[31m'
    """
    return _UNPRINTABLE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def markdown(text: str) -> str:
    return _LINKISH.sub(r"\\\g<0>", _MARKDOWN.sub(r"\\\g<0>", terminal(text)))


def markdown_code(text: str) -> str:
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    padding = " " * (len(fence) > 1)
    return f"{fence}{padding}{terminal(text)}{padding}{fence}"


def width(text: str) -> int:
    """Return the number of columns that a terminal gives the text."""
    if text.isascii():
        return len(text)
    return sum(0 if unicodedata.combining(c) else 2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in text)
