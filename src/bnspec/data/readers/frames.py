"""Workbooks, Parquet files, and pandas and polars frames."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from bnspec.data.files import opened
from bnspec.data.kernels import Array
from bnspec.data.readers.grid import Grid, Vocabulary, clean
from bnspec.data.readers.table import Column, Table
from bnspec.diagnostics import SpecError, text
from bnspec.diagnostics import data as errors

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
PARQUET = (".parquet", ".pq")


def is_frame(source: Any) -> bool:
    return hasattr(type(source), "columns") and hasattr(type(source), "shape")


def read_workbook(path: Path, sheet: str | None) -> Grid:
    import fastexcel

    with opened(path) as stream, _refusing(path, "a workbook", fastexcel.FastExcelError):
        book = fastexcel.read_excel(stream.read())
        load = partial(book.load_sheet, header_row=None, skip_rows=0, dtypes="string")
        names = book.sheet_names
        if sheet is None:
            chosen = names if len(names) == 1 else [name for name in names if load(name).width] or names[:1]
        else:
            numbered = [name for number, name in enumerate(names, start=1) if str(number) == sheet]
            chosen = [name for name in names if clean(name).casefold() == sheet.casefold()] or numbered
        if len(chosen) != 1:
            raise SpecError(errors.unclear_sheet(path.name, sheet, names))
        rows = load(chosen[0]).to_polars().rows()
    vocabulary = Vocabulary()
    cells = vocabulary.encode(rows)
    return Grid(path.name, vocabulary.texts, cells, np.arange(1, len(rows) + 1))


def read_parquet(path: Path) -> Any:
    import polars as pl

    with opened(path) as stream, _refusing(path, "Parquet", pl.exceptions.PolarsError):
        return pl.read_parquet(stream.read())


def series_of(frame: Any) -> list[Any]:
    return list(frame.get_columns()) if hasattr(frame, "get_columns") else [series for _, series in frame.items()]


def table_of_frame(frame: Any, name: str) -> Table:
    columns = [(clean(series.name), partial(_column, series)) for series in series_of(frame)]
    return Table(name, columns, len(frame), lambda row: f"{name}, row {row + 1}")


def _column(series: Any) -> Column:
    if isinstance(next(iter(series.head(1).to_list()), None), list | set | tuple | dict | np.ndarray):
        raise SpecError(errors.nested_column(clean(series.name)))
    distinct, codes = _factorize(series)
    vocabulary = Vocabulary()
    # pandas marks a missing value with -1, which picks the blank that is added last.
    cleaned = vocabulary.codes([*distinct, None])
    return Column.compact(clean(series.name), vocabulary.texts, cleaned[codes])


def _factorize(series: Any) -> tuple[list[Any], Array]:
    if hasattr(series, "factorize"):
        codes, distinct = series.factorize()
        return distinct.tolist(), codes
    if series.dtype.to_python() is bool:
        return [False, True], series.cast(int).fill_null(-1).to_numpy()
    series = series.cast(str) if series.dtype.to_python() in (str, type(None)) else series
    return series.drop_nulls().unique().sort().to_list(), series.rank("dense").fill_null(0).cast(int).to_numpy() - 1


@contextmanager
def _refusing(path: Path, kind: str, failure: type[Exception]) -> Iterator[None]:
    try:
        yield
    except failure:
        hint = "save it again, or give it the extension of the format that it has"
        raise SpecError(text.unreadable(None, path.name, f"it is damaged, or is not {kind}", hint)) from None
