"""A table in words, and for a terminal with its columns lined up."""

import textwrap
from collections.abc import Sequence
from fractions import Fraction
from itertools import zip_longest
from typing import Any

from bnspec.diagnostics.phrasing import width
from bnspec.emit.wording import Wording
from bnspec.model.answers import (
    Change,
    Interval,
    Items,
    Joined,
    Rounded,
    Sentence,
    Share,
    Significance,
    Table,
    Text,
    Worked,
)
from bnspec.model.formulas import Approximately, Series
from bnspec.model.values import Verdict

_GAP = 2
_NARROWEST_WRAP = 30
_BLANK = Text("")


def grid(table: Table, wording: Wording, line_width: int | None = None) -> dict[str, Any]:
    """Columns with nothing in them are dropped. To fit `line_width`, columns of prose run over several lines."""
    columns, texts, values = [], [], []
    for key, cells in zip(table.columns, zip(*table.rows, strict=True), strict=True):
        written = [wording.write(cell) for cell in cells]
        if any(written):
            filled = [cell for cell in cells if cell != _BLANK]
            texts.append([wording.column(key), *written])
            values.append(cells)
            columns.append(
                {
                    "title": texts[-1][0],
                    "numeric": all(map(_is_number, filled)),
                    "prose": all(isinstance(cell, Sentence | Joined | Items | Series) for cell in filled),
                }
            )
    is_cut = table.total is not None and table.total > len(table.rows)
    cut = wording.say("rows_cut_bulk" if table.bulk else "rows_cut", count=len(table.rows), total=table.total)
    rows = [
        {
            "cells": list(cells),
            "marked": index in table.marked,
            "verdict": next((str(cell) for cell in originals if isinstance(cell, Verdict)), ""),
            "ranks": list(map(_rank, originals)) if table.bulk else [],
        }
        for index, (cells, originals) in enumerate(
            zip(list(zip(*texts, strict=True))[1:], zip(*values, strict=True), strict=True)
        )
    ]
    lines = _lined_up(texts, columns, line_width)
    return {"columns": columns, "rows": rows, "lines": lines, "cut": cut if is_cut else "", "sortable": table.bulk}


def _is_number(cell: object) -> bool:
    is_worked = isinstance(cell, Worked) and isinstance(cell.term, int | float | Fraction)
    return is_worked or (
        isinstance(cell, int | Approximately | Change | Share | Rounded | Significance) and not isinstance(cell, bool)
    )


def _rank(cell: object) -> str:
    """What a browser sorts a cell by, if not by its text."""
    value = cell[0] if isinstance(cell, Share | Rounded | Interval) else cell
    if isinstance(value, Verdict):
        return str(-list(Verdict).index(value))
    if value is None or isinstance(value, int | float | Fraction):
        return "-1e308" if value is None else f"{min(value, 1e308) + 0.0:.10g}"
    return ""


def _lined_up(texts: Sequence[Sequence[str]], columns: list[dict[str, Any]], line_width: int | None) -> list[list[str]]:
    """Return the header and the rows with each cell padded, and note each column's width."""
    widths = [max(map(width, column)) for column in texts]
    widths = [
        min(size, line_width) if line_width and c["prose"] else size for size, c in zip(widths, columns, strict=True)
    ]
    while line_width and sum(widths) + _GAP * len(widths) > line_width:
        widest = max(range(len(widths)), key=lambda index: widths[index] * columns[index]["prose"])
        if not columns[widest]["prose"] or widths[widest] <= _NARROWEST_WRAP:
            break
        widths[widest] -= 1
    lines = [
        line for row in zip(*texts, strict=True) for line in zip_longest(*map(_wrapped, row, widths), fillvalue="")
    ]
    for column, cells in zip(columns, zip(*lines, strict=True), strict=True):
        column["width"] = max(map(width, cells))
    return [[_padded(cell, column) for cell, column in zip(line, columns, strict=True)] for line in lines]


def _wrapped(text: str, room: int) -> list[str]:
    if width(text) <= room:
        return [text]
    return textwrap.wrap(text, room, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False)


def _padded(text: str, column: dict[str, Any]) -> str:
    gap: str = " " * (column["width"] - width(text))
    return gap + text if column["numeric"] else text + gap
