"""The layout with one basket a line."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from bnspec.data.catalogue import NO_ITEM, Catalogue
from bnspec.data.files import Files
from bnspec.data.options import BasketOptions
from bnspec.data.parts import Part
from bnspec.data.ragged import Ragged, occurrences
from bnspec.data.readers.frames import Slice, baskets_in, is_frame, numbered_baskets, sheet_of_slice
from bnspec.data.readers.grid import BLANK, Grid, Origin, Piece, Vocabulary, clean
from bnspec.data.readers.header import Selection
from bnspec.data.readers.items import item_states, left_out_items
from bnspec.data.readers.lookalikes import has_index_column, numbered_header, refuse_other_layouts, starts_with_ids
from bnspec.data.readers.sheets import Column
from bnspec.data.readers.sources import Reading, files_note, pieces_of
from bnspec.data.readers.table import BYTES_A_NAME, choose_columns
from bnspec.data.store import Data, stored
from bnspec.diagnostics import SpecError
from bnspec.diagnostics import data as errors
from bnspec.model.answers import Sentence
from bnspec.model.values import Item
from bnspec.workspace import Partitions, Workspace

# A basket and its items, as the Python objects that a caller gives.
_BYTES_A_BASKET = 200


class _Findings(NamedTuple):
    """What a piece showed of its source. `numbered` names it, if each basket seems to start with its id."""

    header_rows: int = 0
    notes: tuple[Sentence, ...] = ()
    numbered: str | None = None


class _Baskets(NamedTuple):
    texts: list[str]
    cells: Ragged
    findings: _Findings = _Findings()


class _Summary(NamedTuple):
    counts: Counter[str]
    rows: int
    has_empty: bool
    has_only_singles: bool
    findings: list[_Findings]


def read_baskets(source: Any, options: BasketOptions, workspace: Workspace) -> Data:
    if isinstance(source, Files) or is_frame(source):
        of_piece, of_slice = partial(_of_piece, options=options), partial(_of_slice, options=options)
        pieces = pieces_of(source, Reading(options, Selection.of(options), of_piece, of_slice, False), workspace)
    elif isinstance(source, Iterable):
        pieces = workspace.holding(_of_lists(source, options, workspace.partition_bytes // _BYTES_A_BASKET + 1))
    else:
        raise SpecError(errors.wrong_source("baskets", f"a {type(source).__name__}", "a path, lists or a frame"))
    counts, rows, has_empty, has_only_singles, findings = _summarised(pieces, workspace)
    if not rows:
        raise SpecError(errors.no_rows(source.paths[0].name if isinstance(source, Files) else "the input"))
    notes = [*files_note(source), *(note for found in findings for note in found.notes)]
    if header_rows := sum(found.header_rows for found in findings):
        notes.append(Sentence("header_rows", count=header_rows))
    # Baskets of one item each are of no use, so if those hold commas, they are whole baskets in quotes.
    if has_only_singles and not options.separator and 3 * sum(n for text, n in counts.items() if "," in text) >= rows:
        pieces = pieces.map(_split_at_commas)
        counts = _summarised(pieces, workspace).counts
        notes.append(Sentence("split_cells"))
    catalogue, numbered = Catalogue(item_states(counts, options)), [found.numbered for found in findings]
    has_ids = all(numbered) and sum(count == 1 for count in counts.values()) >= rows
    return stored(
        catalogue,
        workspace,
        pieces.map(_part, catalogue.numbers),
        "baskets",
        has_empty=has_empty,
        notes=(*notes, *left_out_items(counts, options, count_blanks=False)),
        warnings=(errors.first_cell_looks_like_id(numbered[0]),) if numbered[0] and has_ids else (),
    )


def _of_piece(piece: Piece, options: BasketOptions) -> _Baskets:
    grid, head = piece.grid, piece.head
    for code, text in enumerate(grid.texts):
        if "\n" in text and len(places := np.flatnonzero(grid.cells.values == code)):
            raise SpecError(errors.unclosed_quote(grid.place(int(grid.cells.owners()[places[0]]))))
    indexed = options.header is not False and has_index_column(head)
    aside = [*Selection.of(options).aside, *[""] * indexed]
    at = 0 if indexed else _header_row(head, options, [*(options.columns or ()), *aside])
    header, findings = [] if at is None else head.row(at), _Findings()
    if at is not None and piece.is_first:
        grid, findings = grid.after(at), _Findings(header_rows=at + 1)
    offsets, values = grid.cells
    if aside or options.columns:
        position = np.arange(len(values)) - np.repeat(offsets[:-1], grid.cells.lengths)
        keep = ~np.isin(position, _positions(grid, header, aside))
        keep &= np.isin(position, _positions(grid, header, options.columns)) if options.columns else True
        used = Column.compact(grid.texts, np.concatenate([[BLANK], values * keep]))
        return _Baskets(used.texts, Ragged(offsets, used.codes[1:].astype(np.uint32)), findings)
    if at is None and options.header is None:
        refuse_other_layouts(head)
        findings = _Findings(numbered=grid.name if starts_with_ids(grid) else None)
    return _Baskets(grid.texts, grid.cells, findings)


def _of_slice(part: Slice, options: BasketOptions) -> _Baskets:
    """A frame holds its baskets in one column of lists, or across its columns."""
    vocabulary, selection = Vocabulary(), Selection.of(options)
    chosen, notes = choose_columns(part.header, options)
    if len(lists := [series for series in part.selected(selection) if clean(series.name) in part.lists]) == 1:
        cells = vocabulary.adopt(*baskets_in(lists[0]))
        return _Baskets(vocabulary.texts, cells)
    sheet = sheet_of_slice(part, selection)
    across = np.zeros((len(sheet.lines), len(chosen)), np.uint32)
    for index, (texts, codes) in enumerate(sheet.columns[part.header.find_only(name)] for name in chosen):
        across[:, index] = vocabulary.codes(texts)[codes]
    cells = Ragged.of_lengths(np.full(len(across), len(chosen)), across.ravel())
    if not part.start and options.header is None and options.columns is None:
        refuse_other_layouts(Grid(sheet.origin, vocabulary.texts, cells, sheet.lines), chosen)
    return _Baskets(vocabulary.texts, cells, _Findings(notes=() if part.start else tuple(notes)))


def _of_lists(baskets: Iterable[Any], options: BasketOptions, step: int) -> Iterator[_Baskets]:
    remaining, is_checked = iter(baskets), not isinstance(baskets, np.ndarray) or options.header is not None
    while rows := list(islice(remaining, step)):
        vocabulary = Vocabulary()
        cells = vocabulary.adopt(*numbered_baskets(rows))
        if not is_checked:
            refuse_other_layouts(Grid(Origin("the array"), vocabulary.texts, cells, np.arange(len(rows))))
            is_checked = True
        yield _Baskets(vocabulary.texts, cells)


def _summarised(pieces: Partitions[_Baskets], workspace: Workspace) -> _Summary:
    counts, rows, has_empty, has_only_singles, findings = Counter[str](), 0, False, True, []
    for found in pieces.map(_summary):
        counts.update(found.counts)
        rows, has_empty = rows + found.rows, has_empty or found.has_empty
        has_only_singles &= found.has_only_singles
        findings += found.findings
        advice = "if each line starts with its id, add `id: 1`"
        workspace.budget.require(BYTES_A_NAME * len(counts), "the names of the items", advice)
    return _Summary(counts, rows, has_empty, has_only_singles, findings)


def _summary(piece: _Baskets) -> _Summary:
    texts, cells, findings = piece
    times = occurrences(cells.values, len(texts))
    counts = Counter({text: count for text, count in zip(texts, times.tolist(), strict=True) if count})
    has_only_singles = times.sum() - times[BLANK] == cells.rows and np.array_equal(
        cells.owners()[cells.values != BLANK], np.arange(cells.rows)
    )
    return _Summary(counts, cells.rows, not cells.lengths.all(), has_only_singles, [findings])


def _split_at_commas(piece: _Baskets) -> _Baskets:
    vocabulary, values = Vocabulary(), piece.cells.values
    cells = vocabulary.encode([text.split(",") for text in piece.texts]).take(values[values != BLANK])
    return _Baskets(vocabulary.texts, cells)


def _part(piece: _Baskets, numbers: Mapping[Item, int]) -> Part:
    return Part.of_rows(piece.cells.recoded(np.array([numbers.get(text, NO_ITEM) for text in piece.texts])))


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
