"""Parquet files, and pandas and polars frames."""

import io
from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from bnspec.data.files import Stretch, content_of, is_compressed, opened, refusing, require_plausible
from bnspec.data.ragged import Ragged
from bnspec.data.readers.bulk import factorized
from bnspec.data.readers.grid import WIDE_FACTOR, WIDE_ROWS, Origin, Vocabulary, clean, numbered
from bnspec.data.readers.header import Header, Selection
from bnspec.data.readers.sheets import Column, Sheet
from bnspec.data.store import MAX_ROWS
from bnspec.diagnostics import SpecError, text
from bnspec.diagnostics import data as errors
from bnspec.kernels import Array

PARQUET = (".parquet", ".pq")
FRAME = "the frame"
_SAMPLE_ROWS = 100
# A row may have an id of its own, which becomes a text.
_BYTES_A_ROW, _BYTES_A_CELL, _BYTES_AN_ITEM = 60, 4, 12
_GROWTH = 8
# Parquet packs a sparse matrix this many times better than gzip packs its text.
_PACKED_BETTER = 2


class Slice(NamedTuple):
    """Some rows of a frame, from row `start` on. It may lack the columns of the `header` that are not wanted.

    `lists` names the columns that hold lists, in the frame as a whole.
    """

    frame: Any
    header: Header
    start: int
    lists: set[str]

    def selected(self, selection: Selection) -> list[Any]:
        wanted = selection.among(self.header)
        return [series for series in _series(self.frame) if clean(series.name) in wanted]


def is_frame(source: Any) -> bool:
    return hasattr(type(source), "columns") and hasattr(type(source), "shape")


def read_parquet(stretch: Stretch, selection: Selection, size: int) -> Iterator[Slice]:
    import polars as pl

    path = stretch.path
    with opened(path) as stream, refusing(path, "Parquet", pl.exceptions.PolarsError):
        scan = pl.scan_parquet(io.BytesIO(content_of(path)) if is_compressed(path) else stream)
        names = scan.collect_schema().names()
        header, rows = Header(path.name, list(map(clean, names))), scan.select(pl.len()).collect().item()
        if rows > MAX_ROWS:
            raise SpecError(text.past_limit(None, f"rows in `{path.name}`", MAX_ROWS, "split the file"))
        wanted = selection.among(header)
        scan = scan.select(pl.nth([place for place, name in enumerate(header.names) if name in wanted] or [0]))
        require_plausible(path, rows * len(wanted) // _PACKED_BETTER)
        start, end = stretch.of(rows).start, stretch.of(rows).stop
        frame = scan.slice(start, _SAMPLE_ROWS).collect()
        lists = _lists_in(frame)
        while True:
            # Lists may grow longer down the file, so each slice is sized by the one before, and only a little longer.
            step = min(_rows_in(size, frame, lists), _GROWTH * len(frame) if lists else end, end - start)
            frame = scan.slice(start, step).collect()
            yield Slice(frame, header, start, lists)
            if (start := start + step) == end:
                return


def slices_of(frame: Any, size: int) -> Iterator[Slice]:
    header, lists = Header(FRAME, [clean(series.name) for series in _series(frame)]), _lists_in(frame)
    rows = getattr(frame, "iloc", frame)
    step = _rows_in(size, rows[:: len(frame) // _SAMPLE_ROWS + 1], lists)
    return (Slice(rows[start : start + step], header, start, lists) for start in range(0, len(frame) or 1, step))


def sheet_of_slice(part: Slice, selection: Selection) -> Sheet:
    columns = {clean(series.name): _column(series) for series in part.selected(selection)}
    lines = np.arange(part.start + 1, part.start + len(part.frame) + 1, dtype=np.uint32)
    return Sheet(Origin(part.header.file, "row"), part.header, columns, lines, {})


def is_basket(value: Any) -> bool:
    sized = isinstance(value, Collection) or (hasattr(value, "__len__") and hasattr(value, "__iter__"))
    return sized and not isinstance(value, str | bytes | dict)


def baskets_in(series: Any) -> tuple[list[Any], Ragged]:
    """Return the distinct values in a column of lists, and the lists as indexes into them."""
    if not hasattr(series.dtype, "inner"):
        return numbered_baskets([basket if is_basket(basket) or clean(basket) else () for basket in series.to_list()])
    if series.dtype.inner.is_nested():
        raise _nested_baskets()
    lists = series.rename("").arr.to_list() if hasattr(series.dtype, "size") else series.rename("")
    lengths = lists.list.len().fill_null(0)
    distinct, codes = _factorize(lists.filter(lengths > 0).explode())
    return [None, *distinct], Ragged.of_lengths(lengths.to_numpy(), codes + 1)


def numbered_baskets(baskets: Sequence[Any]) -> tuple[list[Any], Ragged]:
    for kind, example in dict(zip(map(type, baskets), baskets, strict=True)).items():
        if not is_basket(example):
            raise SpecError(errors.wrong_source("baskets", f"a {kind.__name__} as a basket", "a list of lists"))
    try:
        return numbered(baskets)
    except TypeError:
        raise _nested_baskets() from None


def _nested_baskets() -> SpecError:
    return SpecError(errors.wrong_source("baskets", "lists or records inside a basket", "lists of items"))


def _lists_in(frame: Any) -> set[str]:
    def holds_lists(series: Any) -> bool:
        if hasattr(series.dtype, "is_nested"):
            return hasattr(series.dtype, "inner") or (series.dtype.is_object() and is_basket(next(iter(series), None)))
        return series.dtype.kind == "O" and is_basket(next(iter(series.dropna()), None))

    return {clean(series.name) for series in _series(frame) if holds_lists(series)}


def _series(frame: Any) -> list[Any]:
    return list(frame.get_columns()) if hasattr(frame, "get_columns") else [series for _, series in frame.items()]


def _rows_in(size: int, sample: Any, lists: set[str]) -> int:
    sample = getattr(sample, "iloc", sample)[:: len(sample) // _SAMPLE_ROWS + 1] if lists else sample
    items = sum(
        len(baskets_in(series)[1].values) for series in _series(sample) if lists and clean(series.name) in lists
    )
    row = _BYTES_A_ROW + _BYTES_A_CELL * len(sample.columns) + _BYTES_AN_ITEM * items // max(len(sample), 1)
    return max(size // row, min(WIDE_ROWS, WIDE_FACTOR * size // row), 1)


def _column(series: Any) -> Column:
    try:
        distinct, codes = _factorize(series)
    except TypeError:
        raise SpecError(errors.nested_column(clean(series.name))) from None
    vocabulary = Vocabulary()
    # pandas marks a missing value with -1, which picks the blank that is added last.
    cleaned = vocabulary.codes([*distinct, None])
    return Column.compact(vocabulary.texts, cleaned[codes])


def _factorize(series: Any) -> tuple[list[Any], Array]:
    if hasattr(series, "factorize"):
        codes, distinct = series.factorize()
        return distinct.tolist(), codes
    # polars would take a name such as `*` for a pattern.
    series = series.rename("")
    if series.dtype.is_nested() or series.dtype.is_object():
        values, cells = numbered([series.to_list()])
        return values, cells.values
    if series.dtype.to_python() is bool:
        return [False, True], series.cast(int).fill_null(-1).to_numpy()
    if str(series.dtype) in ("String", "Null"):
        return factorized(series.cast(str))
    if series.dtype.is_integer() and not series.has_nulls() and 0 <= (series.min() or 0) <= (series.max() or 0) < 256:
        return list(range(256)), series.to_numpy()
    first, stored = series.arg_unique(), series.to_physical()
    codes = stored.replace_strict(stored.gather(first), range(len(first)), default=-1, return_dtype=int)
    return series.gather(first).to_list(), codes.to_numpy()
