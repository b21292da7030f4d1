"""Delimited text to grids, a piece at a time."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import IO, Any, NamedTuple

import numpy as np

from bnspec.data.files import Stretch, opened, require_plausible
from bnspec.data.options import FileOptions
from bnspec.data.ragged import Ragged
from bnspec.data.readers.bulk import Cells, splitter
from bnspec.data.readers.grid import (
    HEAD_ROWS,
    TOP_ROWS,
    WIDE_FACTOR,
    WIDE_ROWS,
    Grid,
    Origin,
    Piece,
    Vocabulary,
    numbered,
)
from bnspec.data.readers.separators import guess_separator
from bnspec.diagnostics import SpecError, text
from bnspec.diagnostics import data as errors
from bnspec.kernels import Array
from bnspec.workspace.threads import in_order

# In characters. A file that fills half a block is split by polars, which repays the time that it takes to load.
BLOCK = 4_000_000
MAX_LINE = 20_000_000
_SAMPLE_LINES, _SAMPLE_CHARACTERS = 500, 1_000_000
# A distinct text takes this many bytes while it is being read.
_BYTES_A_TEXT = 200
_FOOTER_CELLS = 1000
_DECLARED = re.compile(r'"?sep=(.)"?[;,\t]*(?=\n)', re.IGNORECASE)
# Bytes that did not decode, or the NULs that lie between the letters when UTF-16 is read as something else.
_UNDECODED = re.compile("[\udc80-\udcff]|\x00[^\x00]\x00[^\x00]\x00")
_END = "\ufdd0"


class BadCutError(Exception):
    """A stretch of a file cannot be read apart, as when it ends inside a quoted cell. The file must be read whole."""


class _Batch(NamedTuple):
    """`cells` index `values`, which are not yet cleaned."""

    values: list[Any]
    cells: Ragged
    lines: Array


def can_be_cut(encoding: str) -> bool:
    """In these, a line can be decoded without those before it."""
    return encoding in ("utf-8", "ascii") or encoding.startswith(("cp125", "iso8859"))


def read_delimited(stretch: Stretch, options: FileOptions, rectangular: bool, size: int) -> Iterator[Piece]:
    """Yield pieces of about `size` bytes."""
    with opened(stretch.path) as raw:
        reader = _Reader(raw, Stretch(stretch.path), 0, options.encoding, size if stretch.shares == 1 else 0)
        sample = reader.sample().removeprefix("\ufeff")
        declared = _DECLARED.match(sample)
        sample = sample[declared.end() :] if declared else sample
        separator = options.separator or (
            declared[1] if declared else guess_separator(sample, stretch.path, rectangular)
        )
        grids = reader.grids(sample, separator)
        head = None
        if stretch.shares > 1:
            head = next(grids)[0].head()
            start, content = _lines_in(stretch)
            reader = _Reader(content, stretch, start, options.encoding, size)
            first = reader.sample().removeprefix("\ufeff")
            grids = reader.grids(first[declared.end() :] if declared and not start else first, separator)
        for number, (grid, is_last) in enumerate(grids):
            head = head or grid.head()
            yield Piece(grid, head, not stretch.number and not number, stretch.is_last and is_last)


def _lines_in(stretch: Stretch) -> tuple[int, IO[bytes]]:
    """A line that runs over a border belongs to the earlier stretch. Returns where these lines start, and them."""
    with opened(stretch.path) as raw:

        def after_line(place: int) -> int:
            return place and int(raw.seek(place)) + len(raw.readline())

        span = stretch.of(raw.seek(0, io.SEEK_END))
        start, end = after_line(span.start), after_line(span.stop)
        raw.seek(start)
        return start, io.BytesIO(raw.read(end - start))


class _Reader:
    def __init__(self, raw: IO[bytes], stretch: Stretch, offset: int, encoding: str, size: int) -> None:
        self._stream = io.TextIOWrapper(raw, encoding, "surrogateescape")
        self._origin = Origin(stretch.path.name, path=stretch.path, offset=offset)
        self._stretch, self._encoding, self._size = stretch, encoding, size
        self._block = min(BLOCK, size // 16 or _SAMPLE_CHARACTERS)
        self._line, self._rows, self._characters = 1, 0, 0

    def sample(self) -> str:
        """Return the first lines: the same ones, whatever the size of the pieces."""
        lines: list[str] = []
        length = 0
        while len(lines) < _SAMPLE_LINES and length < _SAMPLE_CHARACTERS and (line := self._read(0)):
            lines.append(line)
            length += len(line)
        return "".join(lines)

    def grids(self, sample: str, separator: str) -> Iterator[tuple[Grid, bool]]:
        """Yield at least one grid, and whether it is the last."""
        vocabulary, weight, rows = Vocabulary(), 0, 0
        pending: list[Grid] = []

        def gathered() -> Grid:
            cells, lines = Ragged.joined([its.cells for its in pending]), np.concatenate([its.lines for its in pending])
            empty_rows = sum(its.empty_rows for its in pending)
            pending.clear()
            return Grid(self._origin, vocabulary.texts, cells, lines, separator == ",", empty_rows)

        for values, cells, lines in self._batches(sample, separator):
            size = self._size * (WIDE_FACTOR if rows < WIDE_ROWS else 1)
            is_full = weight + _BYTES_A_TEXT * len(vocabulary) > size and self._rows >= HEAD_ROWS
            # A few lines at the very end stay with the rows before them, so that a footer is never cut in two.
            if is_full and _filled(values, cells) >= min(_FOOTER_CELLS, self._block // 32 + 1):
                yield gathered(), False
                vocabulary, weight, rows = Vocabulary(), 0, 0
            grid = Grid(self._origin, [], vocabulary.adopt(values, cells), lines).without_blank_rows()
            pending.append(grid)
            weight += 4 * len(grid.cells.values) + 16 * grid.cells.rows
            rows, self._rows = rows + grid.cells.rows, self._rows + grid.cells.rows
        # The header or the footer could be beyond all those blank lines, in a stretch that does not look for one.
        if self._stretch.shares > 1 and self._rows < min(TOP_ROWS, self._line // 2):
            raise BadCutError
        yield gathered(), True

    def _read(self, characters: int) -> str:
        """Return whole lines: one, or about this many characters."""
        try:
            block, rest = self._stream.read(characters), self._stream.readline(MAX_LINE)
            block += rest
            if bad := ("\x00" in block or not block.isascii()) and _UNDECODED.search(block):
                self._line += block.count("\n", 0, bad.start())
                raise UnicodeError
        except UnicodeError:
            raise SpecError(errors.wrong_encoding(self._origin.place(self._line), self._encoding.upper())) from None
        self._line += block.count("\n")
        self._characters += len(block)
        require_plausible(self._stretch.path, self._characters)
        if len(rest) == MAX_LINE:
            what = f"characters in a line ({self._origin.place(self._line)})"
            raise SpecError(text.past_limit(None, what, MAX_LINE, "check that the file is text, with one row a line"))
        return block

    def _batches(self, sample: str, separator: str) -> Iterator[_Batch]:
        block, line = sample + self._read(self._block), 1

        def splitters() -> Iterator[Callable[[], Cells]]:
            nonlocal block
            while block and (job := splitter(block, separator)):
                yield job
                block = self._read(self._block)

        if len(block) >= self._block // 2:
            for values, cells in in_order(splitters()):
                yield _Batch(values, cells, np.arange(line, line + cells.rows, dtype=np.uint32))
                line += cells.rows
        # A quoted cell may run over lines and blocks, so from the first such quote on the csv module takes over.
        yield from self._split_with_csv(chain([block], iter(lambda: self._read(self._block), "")), separator, line)

    def _split_with_csv(self, blocks: Iterable[str], separator: str, first_line: int) -> Iterator[_Batch]:
        lines: Iterable[str] = chain.from_iterable(map(io.StringIO, blocks))
        if separator == " ":
            lines = (line.strip().replace("\t", " ") + "\n" for line in lines)
        csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))
        # The mark comes back as a row of its own unless an open quote has swallowed it.
        reader = csv.reader(chain(lines, [_END]), delimiter=separator, skipinitialspace=True)
        rows: list[list[str]] = []
        ends = [0]
        while not rows or rows[-1][-1:] != [_END]:
            rows, ends, room = [], ends[-1:], self._block // 8
            try:
                for row in reader:
                    if row and row[-1].endswith(_END) and row != [_END]:
                        raise csv.Error
                    rows.append(row)
                    ends.append(reader.line_num)
                    if (room := room - len(row) - 1) < 0:
                        break
            except csv.Error:
                if not self._stretch.is_last:
                    raise BadCutError from None
                raise SpecError(errors.unclosed_quote(self._origin.place(first_line + ends[-1]))) from None
            kept = rows[:-1] if rows[-1] == [_END] else rows
            yield _Batch(*numbered(kept), np.array(ends[: len(kept)], np.uint32) + first_line)


def _filled(values: list[Any], cells: Ragged) -> int:
    return len(cells.values) - (int(np.count_nonzero(cells.values == values.index(""))) if "" in values else 0)
