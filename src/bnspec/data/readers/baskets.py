"""The layout with one basket a line."""

from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any

import numpy as np

from bnspec.data.files import Files, kind_of
from bnspec.data.options import BasketOptions
from bnspec.data.ragged import Ragged, occurrences
from bnspec.data.readers.columns import choose_columns, left_out_items, named_items
from bnspec.data.readers.frames import PARQUET, is_frame, read_parquet, series_of, table_of_frame
from bnspec.data.readers.grid import BLANK, Grid, Vocabulary
from bnspec.data.readers.lookalikes import has_index_column, numbered_header, refuse_other_layouts, starts_with_ids
from bnspec.data.readers.sources import FRAME, grid_of_file
from bnspec.data.readers.table import Table
from bnspec.data.store import Data, from_baskets
from bnspec.diagnostics import Diagnostic, SpecError
from bnspec.diagnostics import data as errors
from bnspec.model.answers import Items, Sentence


class _Reading:
    """Baskets from one source after another, under one vocabulary."""

    def __init__(self, options: BasketOptions) -> None:
        self.options = options
        self.vocabulary = Vocabulary()
        self.parts: list[Ragged] = []
        self.notes: list[Sentence] = []
        self.warnings: list[Diagnostic] = []

    def add_file(self, path: Path) -> None:
        if kind_of(path) in PARQUET:
            self.add_frame(read_parquet(path), path.name)
            return
        options = self.options
        grid = grid_of_file(path, options, rectangular=False)
        for code, text in enumerate(grid.texts):
            if "\n" in text and len(places := np.flatnonzero(grid.cells.values == code)):
                raise SpecError(errors.unclosed_quote(grid.place(int(grid.cells.owners()[places[0]]))))
        aside = [*options.ignore, *filter(None, [options.id])]
        indexed = options.header is not False and has_index_column(grid)
        aside += [""] * indexed
        at = 0 if indexed else _header_row(grid, options, [*(options.columns or ()), *aside])
        header: list[str] = []
        if at is not None:
            header, grid = grid.row(at), grid.after(at)
            self.notes.append(Sentence("header_rows", count=at + 1))
        offsets, values = grid.cells
        if aside or options.columns:
            position = np.arange(len(values)) - np.repeat(offsets[:-1], grid.cells.lengths)
            keep = ~np.isin(position, _positions(grid, header, aside))
            keep &= np.isin(position, _positions(grid, header, options.columns)) if options.columns else True
            values = np.where(keep, values, np.uint32(BLANK))
        elif at is None and options.header is None:
            refuse_other_layouts(grid)
            self.warnings += [errors.first_cell_looks_like_id(grid.name)] * starts_with_ids(grid)
        codes = self.vocabulary.codes(grid.texts)
        unchanged = np.array_equal(codes, np.arange(len(codes)))
        self.parts.append(Ragged(offsets, values if unchanged else codes[values]))

    def add_frame(self, frame: Any, name: str) -> None:
        """A frame holds its baskets in one column of lists, or across its columns."""
        lists = [series for series in series_of(frame) if len(series) and _is_basket(next(iter(series)))]
        if len(lists) == 1:
            self.add_lists(basket if _is_basket(basket) else () for basket in lists[0].to_list())
        else:
            self._add_table(table_of_frame(frame, name))

    def _add_table(self, table: Table) -> None:
        chosen, notes = choose_columns(table, self.options)
        self.notes += notes
        columns = [table.column(name) for name in chosen]
        cells = np.zeros((table.rows, len(columns)), np.uint32)
        for index, column in enumerate(columns):
            cells[:, index] = self.vocabulary.codes(column.texts)[column.codes]
        rows = Ragged.of_lengths(np.full(table.rows, len(columns)), cells.ravel())
        if self.options.header is None and self.options.columns is None:
            refuse_other_layouts(Grid(table.name, self.vocabulary.texts, rows, np.arange(table.rows)), chosen)
        self.parts.append(rows)

    def add_lists(self, baskets: Iterable[Any]) -> None:
        rows = list(baskets)
        for kind, example in dict(zip(map(type, rows), rows, strict=True)).items():
            if not _is_basket(example):
                raise SpecError(errors.wrong_source("baskets", f"a {kind.__name__} as a basket", "a list of lists"))
        self.parts.append(self.vocabulary.encode(rows))
        if isinstance(baskets, np.ndarray) and self.options.header is None:
            refuse_other_layouts(Grid("the array", self.vocabulary.texts, self.parts[-1], np.arange(len(rows))))

    def split_lists(self, cells: Ragged) -> Ragged:
        """Baskets of one item each are of no use, so if those hold commas, they are whole baskets in quotes."""
        texts = self.vocabulary.texts
        has_comma = np.array(["," in text for text in texts])
        if self.options.separator or not has_comma.any() or 3 * has_comma[cells.values].sum() < cells.rows:
            return cells
        filled = cells.values != BLANK
        if not (np.bincount(cells.owners()[filled], minlength=cells.rows) == 1).all():
            return cells
        self.notes.append(Sentence("split_cells"))
        return self.vocabulary.encode([text.split(",") for text in texts]).take(cells.values[filled])


def read_baskets(source: Any, options: BasketOptions) -> Data:
    reading = _Reading(options)
    if isinstance(source, Files):
        if len(source.paths) > 1:
            reading.notes.append(Sentence("files", names=Items([path.name for path in source.paths])))
        for path in source.paths:
            reading.add_file(path)
    elif is_frame(source):
        reading.add_frame(source, FRAME)
    elif isinstance(source, Iterable):
        reading.add_lists(source)
    else:
        raise SpecError(errors.wrong_source("baskets", f"a {type(source).__name__}", "a path, lists or a frame"))
    cells = reading.split_lists(Ragged.joined(reading.parts))
    if not cells.rows:
        raise SpecError(errors.no_rows(source.paths[0].name if isinstance(source, Files) else "the input"))
    counts = occurrences(cells.values, len(reading.vocabulary.texts))
    texts = [text if count else "" for text, count in zip(reading.vocabulary.texts, counts.tolist(), strict=True)]
    return from_baskets(
        named_items(texts, options),
        cells,
        "baskets",
        has_empty=not cells.lengths.all(),
        notes=(*reading.notes, *left_out_items(texts, counts, options, count_blanks=False)),
        warnings=tuple(reading.warnings),
    )


def _header_row(grid: Grid, options: BasketOptions, columns: Collection[str]) -> int | None:
    """Baskets have no header, unless the options say so, name its columns, or it reads `Item1, Item2, ...`."""
    if options.header is False or not grid.cells.rows:
        return None
    if names := {name.casefold() for name in columns if not name.isdigit()}:
        return next((i for i, row in enumerate(grid.top()) if names <= {cell.casefold() for cell in row}), 0)
    numbered = numbered_header(grid)
    return 0 if numbered is None and options.header else numbered


def _positions(grid: Grid, header: list[str], columns: Collection[str]) -> list[int]:
    folded = [cell.casefold() for cell in header]
    for name in columns:
        if name.casefold() not in folded and not name.isdigit():
            raise SpecError(errors.unknown_column(grid.name, name, header))
    return [folded.index(name.casefold()) if name.casefold() in folded else int(name) - 1 for name in columns]


def _is_basket(value: Any) -> bool:
    sized = isinstance(value, Collection) or (hasattr(value, "__len__") and hasattr(value, "__iter__"))
    return sized and not isinstance(value, str | bytes | dict)
