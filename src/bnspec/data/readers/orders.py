"""The layout with one item a line. An order's lines may be anywhere, so they are dealt out by its id first."""

import zlib
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from bnspec.data.catalogue import MISSING, NO_ITEM, Catalogue, Coding
from bnspec.data.kernels import Array
from bnspec.data.options import OrderOptions
from bnspec.data.parts import Part
from bnspec.data.ragged import Ragged
from bnspec.data.readers.columns import context_of, sheets_of, with_variables
from bnspec.data.readers.grid import Origin
from bnspec.data.readers.header import Selection
from bnspec.data.readers.items import item_states, left_out_items
from bnspec.data.readers.sheets import Sheet
from bnspec.data.readers.sources import files_note
from bnspec.data.readers.table import Table
from bnspec.data.readers.variables import Variable
from bnspec.data.store import Data, stored
from bnspec.diagnostics import SpecError, directives, each
from bnspec.diagnostics import data as errors
from bnspec.model.answers import Sentence
from bnspec.workspace import Workspace

# While the lines of some orders are being gathered.
_BYTES_A_LINE, _BYTES_AN_ID = 20, 60
_PARTITIONS_A_HAND = 3


class _Lines(NamedTuple):
    """`orders` index `ids`. `described` has a row of states for each context variable, and then one of line numbers."""

    origin: Origin
    ids: Any
    orders: Array
    items: Array
    described: Array


class _Plan(NamedTuple):
    ids: str
    items: str
    absent: set[str]
    numbers: Mapping[str, int]
    context: Sequence[Variable]
    codings: Sequence[Coding]


def read_orders(source: Any, options: OrderOptions, workspace: Workspace) -> Data:
    described, absent = [*options.context, *options.bins], {"", *options.missing}
    sheets = sheets_of(source, "orders", options, Selection([options.id, options.item, *described], (), ()), workspace)
    table = Table(sheets, workspace, options.id, absent)
    each(table.header.find, [*(options.columns or ()), *options.ignore])
    ids, items = each(table.column, [options.id, options.item])
    if ids.found in (items.found, *each(table.header.find, described)):
        problem = f"the column `{ids.found}` is the id, and cannot also be the item or context"
        raise SpecError(directives.conflicting_options(None, problem, "name another column"))
    if "" in ids.counts and "" not in options.missing:
        raise SpecError(errors.line_without_id(table.first(ids, [""])[0], ids.name, ids.counts[""]))
    notes = [*files_note(source), *table.notes]
    if (without_id := sum(ids.counts.values())) == table.rows:
        raise SpecError(errors.no_rows(table.name))
    notes += [Sentence("lines_without_id", count=without_id)] * bool(without_id)

    context, states = context_of(table, options, described), item_states(items.counts, options)
    for variable in context:
        if variable.name in states:
            raise SpecError(errors.name_clash(table.name, variable.name))
    notes += left_out_items(items.counts, options, count_blanks=True)
    catalogue = Catalogue(states | {variable.name: variable.states for variable in context})
    numbers = {name: catalogue.numbers[name] for name in states}
    plan = _Plan(ids.found, items.found, absent, numbers, context, [catalogue.coding(v.name) for v in context])

    lines = sheets.map(_lines, plan)
    sizes, named = zip(*lines.map(_extent), strict=True)
    count = 1 if len(sheets) == 1 else sum(sizes) // (_PARTITIONS_A_HAND * workspace.partition_bytes) + 1
    hands = lines.batched([len(lines)]) if count == 1 else lines.map(_dealt, count).transposed(count)
    details = {"context": tuple(variable.name for variable in context), "has_empty": False}
    data = stored(catalogue, workspace, hands.map(_part, plan), "orders", **details)
    if repeated := sum(named) - int(data.item_counts()[list(numbers.values())].sum()):
        notes.append(Sentence("repeated_lines", count=repeated))
    return with_variables(data, context, notes)


def _lines(sheet: Sheet, plan: _Plan) -> _Lines:
    ids, orders = sheet.column(plan.ids)
    items = sheet.column(plan.items).recoded(plan.numbers, NO_ITEM)
    states = [sheet.column(variable.column).recoded(variable.indexes, MISSING) for variable in plan.context]
    described = np.array([*states, sheet.lines], np.int32) if states else np.empty((0, len(items)), np.int32)
    if plan.absent.isdisjoint(ids):
        return _Lines(sheet.origin, ids, orders, items, described)
    present = np.array([text not in plan.absent for text in ids])
    kept, ids = present[orders], [text for text in ids if text not in plan.absent]
    return _Lines(sheet.origin, ids, (np.cumsum(present) - 1)[orders[kept]], items[kept], described[:, kept])


def _extent(lines: _Lines) -> tuple[int, int]:
    """Return the bytes that these lines will need, and how many of them name an item."""
    size = _BYTES_A_LINE * len(lines.items) + _BYTES_AN_ID * len(lines.ids) + 2 * lines.described.nbytes
    return size, int(np.count_nonzero(lines.items != NO_ITEM))


def _dealt(lines: _Lines, count: int) -> list[_Lines]:
    """An id goes to the same hand from every sheet, on every machine."""
    hands = (np.fromiter(map(zlib.crc32, map(str.encode, lines.ids)), np.uint64) * count >> 32).astype(np.uint32)
    by_hand, rows = (Ragged.grouped(its, np.arange(len(its)), count) for its in (hands, hands[lines.orders]))
    renumbered = np.empty(len(hands), np.uint32)
    renumbered[by_hand.values] = np.arange(len(hands)) - np.repeat(by_hand.offsets[:-1], by_hand.lengths)
    ids = _as_series(lines.ids)
    return [
        _Lines(
            lines.origin,
            ids.gather(by_hand.row(hand)),
            renumbered[lines.orders[its]],
            lines.items[its],
            lines.described[:, its],
        )
        for hand, its in enumerate(map(rows.row, range(count)))
    ]


def _part(hand: Iterable[_Lines], plan: _Plan) -> Part:
    sheets = list(hand)
    orders, count = _numbered_orders(sheets)
    items = np.concatenate([lines.items for lines in sheets])
    named = items != NO_ITEM
    baskets = Ragged.grouped(orders[named], items[named], count).recoded(np.arange(items.max(initial=0) + 1))
    if not plan.context:
        return Part.of_rows(baskets)
    states = [
        _one_state_an_order(sheets, place, variable, orders, count) for place, variable in enumerate(plan.context)
    ]
    return Part.of_columns(zip(plan.codings, states, strict=True), count, len(states), baskets)


def _numbered_orders(sheets: Sequence[_Lines]) -> tuple[Array, int]:
    """Number the orders of all these lines, and count them."""
    if len(sheets) == 1:
        return sheets[0].orders, len(sheets[0].ids)
    import polars as pl

    ids = pl.concat([_as_series(lines.ids) for lines in sheets]).to_frame("id").with_row_index()
    first = ids.select(pl.col("index").first().over("id")).to_series().to_numpy()
    is_new = first == np.arange(len(first))
    numbers = (np.cumsum(is_new) - 1).astype(np.uint32)[first]
    bounds = pairwise(np.cumsum([0, *(len(lines.ids) for lines in sheets)]))
    orders = [numbers[low:high][lines.orders] for lines, (low, high) in zip(sheets, bounds, strict=True)]
    return np.concatenate(orders), int(is_new.sum())


def _as_series(ids: Any) -> Any:
    import polars as pl

    return pl.Series(ids, dtype=pl.String)


def _one_state_an_order(sheets: Sequence[_Lines], place: int, variable: Variable, orders: Array, count: int) -> Array:
    """A value given on any line of an order holds for all of it."""
    codes = np.concatenate([lines.described[place] for lines in sheets])
    stated = np.flatnonzero(codes != MISSING)
    states = np.full(count, MISSING, np.int32)
    states[orders[stated[::-1]]] = codes[stated[::-1]]
    if len(differing := stated[states[orders[stated]] != codes[stated]]):
        line = int(differing[0])
        both = [variable.states[states[orders[line]]], variable.states[codes[line]]]
        for lines in sheets:
            if line < len(lines.orders):
                where, order = lines.origin.place(lines.described[-1, line]), lines.ids[int(lines.orders[line])]
                raise SpecError(errors.context_varies(where, variable.name, order, both))
            line -= len(lines.orders)
    return states
