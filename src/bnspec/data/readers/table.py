"""Named columns, and finding the header that names them."""

from bisect import bisect_right
from collections.abc import Callable, Collection, Sequence
from functools import partial
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from bnspec.data.kernels import Array
from bnspec.data.readers.grid import BLANK, Grid, Vocabulary, clean
from bnspec.diagnostics import SpecError
from bnspec.diagnostics import data as errors
from bnspec.model.answers import Items, Sentence


class Column(NamedTuple):
    """`codes` index `texts`, each of which occurs."""

    name: str
    texts: list[str]
    codes: Array

    @classmethod
    def compact(cls, name: str, texts: Sequence[str], codes: Array) -> "Column":
        used = np.zeros(len(texts), bool)
        used[codes] = True
        renumbered = (np.cumsum(used) - 1).astype(np.uint32)
        return cls(name, [texts[code] for code in np.flatnonzero(used).tolist()], renumbered[codes])

    def first_row(self, text: str) -> int:
        return int(np.argmax(self.codes == self.texts.index(text)))


class Table(NamedTuple):
    """A column is built only when it is asked for. `place` says where a row came from."""

    name: str
    columns: Sequence[tuple[str, Callable[[], Column]]]
    rows: int
    place: Callable[[int], str]
    notes: tuple[Sentence, ...] = ()
    plain_numbers: bool = True

    @property
    def names(self) -> list[str]:
        return [name for name, _ in self.columns]

    def find(self, name: str) -> str:
        """Return the header's own spelling of a column, given by its name in any letter case, or by its number."""
        names = self.names
        found = (
            {other for other in names if other == name}
            or {other for other in names if other.casefold() == clean(name).casefold()}
            or {other for number, other in enumerate(names, start=1) if str(number) == name}
        )
        if len(found) != 1:
            raise SpecError(
                errors.repeated_column(self.name, name) if found else errors.unknown_column(self.name, name, names)
            )
        return found.pop()

    def column(self, name: str) -> Column:
        """The column takes the spelling that it was asked for by, so a spec need not follow the header's case."""
        found = self.find(name)
        builders = [build for other, build in self.columns if other == found]
        if len(builders) > 1:
            raise SpecError(errors.repeated_column(self.name, found))
        return builders[0]()._replace(name=name if name.casefold() == found.casefold() else found)


def table_of_grid(grid: Grid, wanted: Collection[str]) -> Table:
    """Find the header under any title rows. `wanted` are names that it is known to hold."""
    if not grid.cells.rows:
        raise SpecError(errors.no_rows(grid.name))
    at = _header_row(grid, wanted)
    header, body = grid.row(at), grid.after(at)
    notes = [Sentence("title_rows", count=at)] if at else []

    # Files that were joined end to end repeat their header.
    repeats = body.cells.lengths == len(header)
    for index, code in enumerate(grid.cells.row(at)):
        repeats = repeats & (body.column(index) == code) if repeats.any() else repeats
    if len(header) > 1 and repeats.any():
        body = body.select(~repeats)
        notes.append(Sentence("repeated_headers", count=int(repeats.sum())))
    # A last line without any separator, such as "End of report", is no row of a table.
    footer = np.logical_and.accumulate(body.cells.lengths[::-1] == 1)[::-1] & (len(header) > 2)
    if footer.any():
        body = body.select(~footer)
        notes.append(Sentence("footer_rows", count=int(footer.sum())))
    if grid.empty_rows:
        notes.append(Sentence("blank_rows", count=grid.empty_rows))
    if not body.cells.rows:
        raise SpecError(errors.no_rows(grid.name))

    width = int(body.cells.lengths.max())
    for index in (index for index in range(width) if index >= len(header) or not header[index]):
        if len(filled := np.flatnonzero(body.column(index) != BLANK)):
            if index:
                raise SpecError(errors.cell_without_column(body.place(filled[0]), body.row(filled[0])[index]))
            notes.append(Sentence("unnamed_first_column"))

    def column(index: int) -> Column:
        return Column.compact(header[index], body.texts, body.column(index))

    columns = [(n, partial(column, i)) for i, n in enumerate(header) if n]
    return Table(grid.name, columns, body.cells.rows, body.place, tuple(notes), grid.plain_numbers)


def _header_row(grid: Grid, wanted: Collection[str]) -> int:
    top = grid.top()
    filled = [sum(map(bool, row)) for row in top]
    widest = max(filled)
    names = {name.casefold() for name in wanted}
    holding = [index for index, row in enumerate(top) if names and names <= {cell.casefold() for cell in row}]
    if holding and (len(names) > 1 or 2 * filled[holding[0]] > widest):
        return holding[0]
    for index, row in enumerate(top[:-1]):
        set_apart = grid.lines[index + 1] > grid.lines[index] + 1
        lacks_only_index_name = not row[0] and filled[index] == widest - 1
        is_title = 2 * filled[index] <= widest or (
            set_apart and (filled[index] < widest or _is_followed_by_header(top, index))
        )
        if lacks_only_index_name or not is_title:
            return index
    return len(top) - 1


def _is_followed_by_header(top: list[list[str]], index: int) -> bool:
    """The next row is all words, and no cell of it comes again in its column, although others there do repeat."""
    header, columns = top[index + 1], list(zip(*top[index + 2 :], strict=False))
    fresh = all(name not in column for name, column in zip(header, columns, strict=False))
    repeating = bool(columns) and all(2 * len(set(column)) <= len(column) for column in columns)
    return fresh and repeating and all(name[:1].isalpha() for name in header)


def stacked(tables: Sequence[Table]) -> Table:
    """Put tables one under another, matching their columns by name."""
    if len(tables) == 1:
        return tables[0]
    starts = list(accumulate((table.rows for table in tables), initial=0))

    def column(name: str) -> Column:
        vocabulary = Vocabulary()
        parts = [table.column(name) for table in tables]
        codes = np.concatenate([vocabulary.codes(part.texts)[part.codes] for part in parts])
        return Column.compact(name, vocabulary.texts, codes)

    def place(row: int) -> str:
        index = bisect_right(starts, row) - 1
        return tables[index].place(row - starts[index])

    names = {name.casefold(): name for table in reversed(tables) for name in table.names}
    notes = (Sentence("files", names=Items([t.name for t in tables])), *(note for t in tables for note in t.notes))
    columns = [(name, partial(column, name)) for name in names.values()]
    return Table(tables[0].name, columns, starts[-1], place, notes, all(table.plain_numbers for table in tables))
