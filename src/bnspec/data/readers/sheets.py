"""A piece of a table: the columns that are wanted, under a header that was found below any title."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from bnspec.data.readers.grid import BLANK, Grid, Origin, Piece
from bnspec.data.readers.header import Header, Selection
from bnspec.diagnostics import SpecError
from bnspec.diagnostics import data as errors
from bnspec.kernels import Array


class Column(NamedTuple):
    """`codes` index `texts`, each of which occurs."""

    texts: list[str]
    codes: Array

    @classmethod
    def compact(cls, texts: Sequence[str], codes: Array) -> "Column":
        used = np.zeros(len(texts), bool)
        used[codes] = True
        kept = np.flatnonzero(used).tolist()
        renumbered = (np.cumsum(used) - 1).astype(np.min_scalar_type(len(kept)))
        return cls([texts[code] for code in kept], renumbered[codes])

    def recoded(self, numbers: Mapping[str, int], otherwise: int) -> Array:
        by_text = np.array([numbers.get(text, otherwise) for text in self.texts], np.int32)
        return np.asarray(by_text[self.codes])


class Sheet(NamedTuple):
    """`left_out` counts rows by the phrase that reports them."""

    origin: Origin
    header: Header
    columns: Mapping[str, Column]
    lines: Array
    left_out: Mapping[str, int]
    plain_numbers: bool = True

    def column(self, name: str) -> Column:
        return self.columns[self.header.find(name)]


def sheet_of_piece(piece: Piece, selection: Selection) -> Sheet:
    grid, head = piece.grid, piece.head
    if not head.cells.rows:
        raise SpecError(errors.no_rows(grid.name))
    at = _header_row(head, [*selection.needed, *(selection.only or ())])
    names, body = head.row(at), grid.after(at) if piece.is_first else grid

    # Files that were joined end to end repeat their header.
    repeats = (body.cells.lengths == len(names)) & (len(names) > 1)
    for index, name in enumerate(names):
        if repeats.any():
            repeats &= name in body.texts and body.column(index) == body.texts.index(name)
    body = body.select(~repeats)
    # A last line without any separator, such as "End of report", is no row of a table.
    footer = np.logical_and.accumulate(body.cells.lengths[::-1] == 1)[::-1] & (len(names) > 2 and piece.is_last)
    body = body.select(~footer)
    left_out = {
        "title_rows": at * piece.is_first,
        "repeated_headers": int(repeats.sum()),
        "footer_rows": int(footer.sum()),
        "blank_rows": grid.empty_rows,
        "unnamed_first_column": 0,
    }
    for index in range(int(body.cells.lengths.max(initial=0))):
        if (index >= len(names) or not names[index]) and len(filled := np.flatnonzero(body.column(index) != BLANK)):
            if index:
                raise SpecError(errors.cell_without_column(body.place(filled[0]), body.row(filled[0])[index]))
            left_out["unnamed_first_column"] = len(filled)

    header = Header(grid.name, [name for name in names if name])
    wanted = selection.among(header)
    columns = {name: Column.compact(body.texts, body.column(i)) for i, name in enumerate(names) if name in wanted}
    return Sheet(grid.origin, header, columns, body.lines, left_out, grid.plain_numbers)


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
