"""Pieces of wording that the catalogue shares."""

import unicodedata
from collections.abc import Collection, Iterable
from functools import lru_cache
from itertools import islice

from bnspec.diagnostics.spelling import SpellingIndex

# A file's mistakes are looked up among the same few sets of names, again and again.
_index_of = lru_cache(maxsize=8)(SpellingIndex)


def listing(words: Collection[str], conjunction: str = "and", quote: str = "`", most: int = 8) -> str:
    """
    >>> listing(["a", "b", "c"], "or")
    '`a`, `b` or `c`'
    """
    shown = [f"{quote}{word}{quote}" for word in islice(words, most)]
    if len(words) > most:
        shown.append(f"{len(words) - most:,} more")
    return f" {conjunction} ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def closest(word: str, known: Iterable[str]) -> str | None:
    """Return the known word that `word` most likely stands for, ignoring case and accents."""
    return _index_of(tuple(known)).closest(word)


def suggestion(word: str, known: Collection[str], otherwise: str = "") -> str:
    if match := closest(word, known):
        return f"did you mean `{match}`?"
    return otherwise or f"use {listing(known, 'or')}"


def width(text: str) -> int:
    """Return the number of columns that a terminal gives the text."""
    if text.isascii():
        return len(text)
    return sum(0 if unicodedata.combining(c) else 2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in text)
