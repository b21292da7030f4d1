"""Finding the word that a misspelt one stands for, without comparing it with every word."""

import unicodedata
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from heapq import nlargest

# Up to this many words are all compared in full. Among more, this many neighbours on each side are looked at.
_FEW = 200
# Of those neighbours, this many are compared in full.
_FINALISTS = 20
_LONGEST = 200


class SpellingIndex:
    """Words, sorted by their starts and by their ends. A slip leaves what is before it and after it as it was."""

    def __init__(self, words: Iterable[str]) -> None:
        self._words = {_plain(word): word for word in words}
        self._forwards = sorted(self._words)
        self._backwards = sorted(word[::-1] for word in self._words)

    def closest(self, word: str) -> str | None:
        """Return the word that `word` most likely stands for, ignoring case and accents.

        >>> SpellingIndex(f"Sensor{number}" for number in range(5000)).closest("snesor1234")
        'Sensor1234'
        """
        typed = _plain(word)
        candidates = self._forwards if len(self._words) <= _FEW else self._finalists(typed)
        matches = get_close_matches(typed[:_LONGEST], candidates, n=1)
        return self._words[matches[0]] if matches else None

    def _finalists(self, typed: str) -> list[str]:
        """Return the words that differ from `typed` over the shortest stretch."""

        def likeness(word: str) -> int:
            start = _common_start(word, typed)
            end = _common_start(word[start:][::-1], typed[start:][::-1])
            return start + end - max(len(word), len(typed))

        same_start = _neighbours(self._forwards, typed)
        same_end = (word[::-1] for word in _neighbours(self._backwards, typed[::-1]))
        return nlargest(_FINALISTS, dict.fromkeys([*same_start, *same_end]), key=likeness)


def _neighbours(ordered: Sequence[str], word: str) -> Sequence[str]:
    place = bisect_left(ordered, word)
    return ordered[max(place - _FEW, 0) : place + _FEW]


def _common_start(one: str, other: str) -> int:
    """Return the number of letters that both words start with."""
    for place, (letter, counterpart) in enumerate(zip(one, other, strict=False)):
        if letter != counterpart:
            return place
    return min(len(one), len(other))


def _plain(word: str) -> str:
    if word.isascii():
        return word.lower()
    return "".join(c for c in unicodedata.normalize("NFD", word.casefold()) if not unicodedata.combining(c))
