"""Cells in rows, with each distinct text stored once, so that cleaning costs nothing for each cell."""

import math
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import chain, count
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from bnspec.data.files import opened
from bnspec.data.ragged import Ragged
from bnspec.kernels import Array

BLANK = 0
# Titles and headers are looked for in this many rows.
TOP_ROWS = 50
HEAD_ROWS = 200
# A piece costs time for each column, so one of a wide table may be a few times the usual size, to have this many rows.
WIDE_ROWS, WIDE_FACTOR = 1000, 4
_BLOCK = 1 << 22
_PADDING = "".join(c for c in map(chr, range(0x3001)) if c.isspace()) + "\x00\u200b\ufeff"


class Origin(NamedTuple):
    """Where rows came from. If they start `offset` bytes into a file, their lines are counted from there."""

    name: str
    unit: str = "line"
    path: Path | None = None
    offset: int = 0

    def place(self, number: int) -> str:
        if self.path and self.offset:
            with opened(self.path) as stream:
                blocks = (stream.read(min(_BLOCK, self.offset - at)) for at in range(0, self.offset, _BLOCK))
                number = int(number) + sum(block.count(b"\n") for block in blocks)
        return f"{self.name}, {self.unit} {number}"


class Grid(NamedTuple):
    """`cells` index `texts`, whose first is the blank. `lines` has the line in the file of each row."""

    origin: Origin
    texts: list[str]
    cells: Ragged
    lines: Array
    # Whether a point in a number can only be a decimal point.
    plain_numbers: bool = True
    empty_rows: int = 0

    @property
    def name(self) -> str:
        return self.origin.name

    def place(self, row: int) -> str:
        return self.origin.place(self.lines[row])

    def row(self, index: int) -> list[str]:
        return [self.texts[code] for code in self.cells.row(index).tolist()]

    def top(self) -> list[list[str]]:
        return [self.row(index) for index in range(min(TOP_ROWS, self.cells.rows))]

    def head(self) -> "Grid":
        """Return the first rows, with only their own texts."""
        cells = self.cells.take(np.arange(min(HEAD_ROWS, self.cells.rows)))
        used = np.union1d([BLANK], cells.values)
        cells = Ragged(cells.offsets, used.searchsorted(cells.values).astype(np.uint32))
        return self._replace(
            texts=[self.texts[code] for code in used.tolist()], cells=cells, lines=self.lines[:HEAD_ROWS]
        )

    def select(self, keep: Array) -> "Grid":
        return self._replace(cells=self.cells.select(keep), lines=self.lines[keep])

    def after(self, row: int) -> "Grid":
        offsets, values = self.cells
        cells = Ragged(offsets[row + 1 :] - offsets[row + 1], values[offsets[row + 1] :])
        return self._replace(cells=cells, lines=self.lines[row + 1 :])

    def column(self, index: int) -> Array:
        """Return the codes of one column. A row that is too short is blank there."""
        offsets, values = self.cells
        places = offsets[:-1] + index
        return np.where(places < offsets[1:], values.take(places, mode="clip"), np.uint32(BLANK))

    def without_blank_rows(self) -> "Grid":
        offsets, values = self.cells
        filled = self.cells.lengths > 0
        if len(values):
            filled[filled] = np.maximum.reduceat(values, offsets[:-1][filled]) != BLANK
        return self.select(filled)._replace(empty_rows=int((~filled & (self.cells.lengths > 1)).sum()))


class Piece(NamedTuple):
    """Some rows of a file. What the file is like is judged by its `head` alone, so that every piece agrees."""

    grid: Grid
    head: Grid
    is_first: bool = True
    is_last: bool = True


class Vocabulary:
    """Gives each cleaned text a code."""

    def __init__(self) -> None:
        self._codes: dict[str, int] = {"": BLANK}

    def __len__(self) -> int:
        return len(self._codes)

    @property
    def texts(self) -> list[str]:
        return list(self._codes)

    def codes(self, values: Iterable[Any]) -> Array:
        codes = self._codes
        return np.array([codes.get(value) or codes.setdefault(clean(value), len(codes)) for value in values], np.uint32)

    def encode(self, rows: Sequence[Collection[Any]]) -> Ragged:
        return self.adopt(*numbered(rows))

    def adopt(self, values: Iterable[Any], cells: Ragged) -> Ragged:
        """Return cells that index `values` as cells that index this vocabulary."""
        return Ragged(cells.offsets, self.codes(values)[cells.values])


def numbered(rows: Sequence[Collection[Any]]) -> tuple[list[Any], Ragged]:
    """Return the distinct values, and the rows as indexes into them."""
    lengths = np.fromiter(map(len, rows), np.int64, len(rows))
    values: defaultdict[Any, int] = defaultdict(count().__next__)
    cells = np.fromiter(map(values.__getitem__, chain.from_iterable(rows)), np.uint32, int(lengths.sum()))
    return list(values), Ragged.of_lengths(lengths, cells)


def clean(value: Any) -> str:
    """Return a cell as text, without the spaces around it, with plain ones inside it and with its accents composed.

    >>> clean(" Pa\N{COMBINING TILDE}o "), clean(7.0), clean(True), clean(float("nan"))
    ('Pão', '7', 'true', '')
    """
    if isinstance(value, str):
        text = value.strip(_PADDING)
        return text if text.isascii() else unicodedata.normalize("NFC", text).replace("\N{NO-BREAK SPACE}", " ")
    if isinstance(value, float | np.floating):
        return "" if math.isnan(value) else str(int(value)) if value.is_integer() else str(value)
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    return "" if value is None or type(value).__name__ in ("NAType", "NaTType") else str(value)
