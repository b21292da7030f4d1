"""Offsets in a text, to and from the protocol's positions, whose columns are in the units of the editor's encoding."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate

from lsprotocol import types
from pygls.workspace import PositionCodec

from bnspec.diagnostics import Source, Span


def range_of(span: Span, codec: PositionCodec) -> types.Range:
    def position(offset: int) -> types.Position:
        line, column = span.source.position(offset)
        return types.Position(line - 1, _units_before(span.source.lines[line - 1], codec)[column - 1])

    return types.Range(position(span.start), position(span.end))


def offset_of(position: types.Position, source: Source, codec: PositionCodec) -> int:
    """Return the offset of a position. One that is past the end of its line stands for that end."""
    number = min(position.line, len(source.lines) - 1)
    line = source.lines[number]
    column = min(bisect_left(_units_before(line, codec), position.character), len(line))
    return sum(map(len, source.lines[:number])) + number + column


# One long line can hold thousands of diagnostics or edits.
@lru_cache(maxsize=32)
def _units_before(line: str, codec: PositionCodec) -> Sequence[int]:
    """Return the number of units before each column of the line, and before its end."""
    if line.isascii():
        return range(len(line) + 1)
    return list(accumulate(map(codec.client_num_units, line), initial=0))
