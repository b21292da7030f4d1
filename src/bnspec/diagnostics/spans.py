"""Places in a text."""

from bisect import bisect_right
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple


class Source:
    """A named text, with its line ends made uniform."""

    def __init__(self, name: str, text: str) -> None:
        self.name = name
        self.text = text.replace("\r\n", "\n").replace("\r", "\n")

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def _starts(self) -> list[int]:
        return list(accumulate((len(line) + 1 for line in self.lines), initial=0))

    def position(self, offset: int) -> tuple[int, int]:
        """Return the line and column of an offset, both counted from 1."""
        line = bisect_right(self._starts, offset)
        return line, offset - self._starts[line - 1] + 1


class Span(NamedTuple):
    source: Source
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]

    @property
    def line(self) -> int:
        return self.source.position(self.start)[0]

    @property
    def column(self) -> int:
        return self.source.position(self.start)[1]

    def to(self, last: "Span") -> "Span":
        return Span(self.source, self.start, last.end)

    def seen_from(self, other: "Span") -> str:
        """Say where this span is, to someone who is looking at `other`."""
        return f"line {self.line}" + ("" if self.source is other.source else f" of {self.source.name}")


def start_of(path: Path) -> Span:
    """The place for what concerns a whole file."""
    return Span(Source(str(path), ""), 0, 0)
