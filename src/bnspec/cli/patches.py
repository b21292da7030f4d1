"""The changes that `bn fmt` would make, as a unified diff."""

import io
import os
import re
from collections.abc import Iterator
from itertools import accumulate, pairwise
from typing import NamedTuple

_CONTEXT = 3
_NEEDS_ESCAPE = re.compile(r'["\\\x00-\x1f\x7f-\x9f\ud800-\udfff]')


class _Line(NamedTuple):
    """`old` and `new` count the lines of each text that come before this one."""

    sign: str
    text: str
    old: int
    new: int


def unified_diff(name: str, before: str, after: str) -> Iterator[str]:
    """Yield the lines of a patch between two texts that differ only in white space, in linear time."""
    lines = list(_merged(_lines_of(before), _lines_of(after)))
    yield f"--- {_quoted(name)}\n"
    yield f"+++ {_quoted(name)}\n"
    for hunk in _hunks(lines):
        old = _range(hunk[0].old, sum(line.sign != "+" for line in hunk))
        new = _range(hunk[0].new, sum(line.sign != "-" for line in hunk))
        yield f"@@ -{old} +{new} @@\n"
        for sign, text, _, _ in hunk:
            if text.endswith("\n"):
                yield sign + text
            else:
                yield from (f"{sign}{text}\n", "\\ No newline at end of file\n")


def _lines_of(text: str) -> list[str]:
    """Split only where `patch` does, and keep the line ends."""
    return list(io.StringIO(text, newline="\n"))


def _merged(before: list[str], after: list[str]) -> Iterator[_Line]:
    old = new = 0
    for same_old, same_new in [*_unchanged(before, after), (len(before), len(after))]:
        yield from (_Line("-", before[index], index, new) for index in range(old, same_old))
        yield from (_Line("+", after[index], same_old, index) for index in range(new, same_new))
        if same_old < len(before):
            yield _Line(" ", before[same_old], same_old, same_new)
        old, new = same_old + 1, same_new + 1


def _unchanged(before: list[str], after: list[str]) -> Iterator[tuple[int, int]]:
    """Yield the indexes of each line that stays.

    It has as many visible characters before it in both texts, so no search is needed.
    """
    old_places, new_places = _places(before), _places(after)
    old = new = 0
    while old < len(before) and new < len(after):
        if old_places[old] == new_places[new] and before[old] == after[new]:
            yield old, new
            old, new = old + 1, new + 1
        elif old_places[old] <= new_places[new]:
            old += 1
        else:
            new += 1


def _places(lines: list[str]) -> list[tuple[int, int]]:
    """Return where each line starts and ends, counting no white space."""
    return list(pairwise(accumulate((len("".join(line.split())) for line in lines), initial=0)))


def _hunks(lines: list[_Line]) -> Iterator[list[_Line]]:
    stretches: list[list[int]] = []
    for index in (index for index, line in enumerate(lines) if line.sign != " "):
        if not stretches or index - _CONTEXT > stretches[-1][1]:
            stretches.append([max(index - _CONTEXT, 0), 0])
        stretches[-1][1] = index + _CONTEXT + 1
    return (lines[start:end] for start, end in stretches)


def _range(before: int, count: int) -> str:
    if count == 1:
        return str(before + 1)
    return f"{before + 1 if count else before},{count}"


def _quoted(name: str) -> str:
    """Spell a file's name so that `patch` reads all of it."""
    escaped = _NEEDS_ESCAPE.sub(lambda found: "".join(f"\\{byte:03o}" for byte in os.fsencode(found[0])), name)
    if escaped != name:
        return f'"{escaped}"'
    return f"{name}\t" if " " in name else name
