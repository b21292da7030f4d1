"""Pieces of wording that the catalogue shares."""

import unicodedata
from collections.abc import Collection, Iterable
from difflib import get_close_matches
from heapq import nsmallest
from itertools import islice

_MOST_CANDIDATES, _LONGEST = 200, 200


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
    typed, plain = _plain(word), {_plain(candidate): candidate for candidate in known}
    candidates: Iterable[str] = plain
    if len(plain) > _MOST_CANDIDATES:
        # One slip leaves a word's start or its end as it was, and those are quick to compare.
        half = len(typed) // 2
        start, end = typed[:half], typed[half + 1 :]
        alike = [other for other in plain if other.startswith(start) or other.endswith(end)]
        candidates = nsmallest(_MOST_CANDIDATES, alike, key=lambda other: len(set(other) ^ set(typed)))
    matches = get_close_matches(typed[:_LONGEST], candidates, n=1)
    return plain[matches[0]] if matches else None


def suggestion(word: str, known: Collection[str], otherwise: str = "") -> str:
    if match := closest(word, known):
        return f"did you mean `{match}`?"
    return otherwise or f"use {listing(known, 'or')}"


def _plain(word: str) -> str:
    if word.isascii():
        return word.lower()
    return "".join(c for c in unicodedata.normalize("NFD", word.casefold()) if not unicodedata.combining(c))


def width(text: str) -> int:
    """Return the number of columns that a terminal gives the text."""
    if text.isascii():
        return len(text)
    return sum(0 if unicodedata.combining(c) else 2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in text)
