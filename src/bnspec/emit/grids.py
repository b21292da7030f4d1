"""A table in words, with its columns lined up."""

import textwrap
from itertools import zip_longest
from typing import NamedTuple

from bnspec.emit.escaping import width
from bnspec.emit.wording import Wording
from bnspec.model.answers import Items, Remarks, Rounded, Sentence, Share, Significance, Table

_GAP = 2
_NARROWEST_WRAP = 30


class Grid(NamedTuple):
    """`rows` start with the header, and every cell is padded to its column's width. `cut` says what is left out."""

    rows: list[list[str]]
    widths: list[int]
    numeric: list[bool]
    cut: str


def grid(table: Table, wording: Wording, line_width: int | None = None) -> Grid:
    """Columns with nothing in them are dropped. To fit `line_width`, columns of prose run over several rows."""
    columns, numeric, prose = [], [], []
    for key, cells in zip(table.columns, zip(*table.rows, strict=True), strict=True):
        texts = [wording.write(cell) for cell in cells]
        if any(texts):
            columns.append([wording.column(key), *texts])
            numeric.append(all(isinstance(cell, int | Share | Rounded | Significance) for cell in cells))
            prose.append(all(isinstance(cell, Sentence | Remarks | Items) for cell in cells))
    widths = [max(map(width, column)) for column in columns]
    while line_width and sum(widths) + _GAP * len(widths) > line_width:
        widest = max(range(len(widths)), key=lambda index: widths[index] * prose[index])
        if not prose[widest] or widths[widest] <= _NARROWEST_WRAP:
            break
        widths[widest] -= 1
    lines = [
        line for row in zip(*columns, strict=True) for line in zip_longest(*map(_wrapped, row, widths), fillvalue="")
    ]
    widths = [max(map(width, column)) for column in zip(*lines, strict=True)]
    is_cut = table.total is not None and table.total > len(table.rows)
    note = Sentence("rows_cut_bulk" if table.bulk else "rows_cut", count=len(table.rows), total=table.total)
    rows = [list(map(_padded, line, widths, numeric)) for line in lines]
    return Grid(rows, widths, numeric, wording.write(note) if is_cut else "")


def _wrapped(text: str, room: int) -> list[str]:
    if width(text) <= room:
        return [text]
    return textwrap.wrap(text, room, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False)


def _padded(text: str, room: int, to_the_right: bool) -> str:
    gap = " " * (room - width(text))
    return gap + text if to_the_right else text + gap
