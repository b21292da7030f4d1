"""From whatever the caller gave to grids and tables."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

from bnspec.data.files import Files, kind_of
from bnspec.data.options import FileOptions
from bnspec.data.readers.delimited import read_delimited
from bnspec.data.readers.frames import PARQUET, WORKBOOKS, is_frame, read_parquet, read_workbook, table_of_frame
from bnspec.data.readers.grid import Grid
from bnspec.data.readers.table import Table, stacked, table_of_grid
from bnspec.diagnostics import SpecError
from bnspec.diagnostics import data as errors

FRAME = "the frame"


def grid_of_file(path: Path, options: FileOptions, rectangular: bool) -> Grid:
    if kind_of(path) in WORKBOOKS:
        return read_workbook(path, options.sheet).without_blank_rows()
    return read_delimited(path, options, rectangular).without_blank_rows()


def table_of(source: Any, layout: str, options: FileOptions, wanted: Collection[str]) -> Table:
    def table_of_file(path: Path) -> Table:
        if kind_of(path) in PARQUET:
            return table_of_frame(read_parquet(path), path.name)
        return table_of_grid(grid_of_file(path, options, rectangular=True), wanted)

    if isinstance(source, Files):
        table = stacked([table_of_file(path) for path in source.paths])
    elif is_frame(source):
        table = table_of_frame(source, FRAME)
    else:
        raise SpecError(
            errors.wrong_source(layout, f"a {type(source).__name__}", "a path, or a pandas or polars frame")
        )
    if not table.rows:
        raise SpecError(errors.no_rows(table.name))
    return table
