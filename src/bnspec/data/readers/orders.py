"""The layout with one item a line. An order's lines may be anywhere, so they are dealt out by its id first."""

import zlib
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from bnspec.data.catalogue import MISSING, NO_ITEM, Catalogue, Coding
from bnspec.data.options import OrderOptions
from bnspec.data.parts import Part
from bnspec.data.ragged import Ragged
from bnspec.data.readers.columns import context_of, sheets_of, with_variables
from bnspec.data.readers.grid import Origin
from bnspec.data.readers.header import Header, Selection
from bnspec.data.readers.items import item_states, left_out_items
from bnspec.data.readers.sheets import Sheet
from bnspec.data.readers.sources import files_note
from bnspec.data.readers.table import Table
from bnspec.data.readers.variables import Variable
from bnspec.data.store import Data, stored
from bnspec.diagnostics import SpecError, directives, each
from bnspec.diagnostics import data as errors
from bnspec.kernels import Array
from bnspec.model.answers import Sentence
from bnspec.workspace import Partitions, Workspace
from bnspec.workspace.base import batches

# While the lines of some orders are being gathered.
_BYTES_A_LINE, _BYTES_AN_ID = 20, 60
_PARTITIONS_A_PILE = 3
# Every pile gives a slice to every hand. With more piles than this, dealing in stages makes far fewer slices.
_MOST_HANDS = 64


class _Lines(NamedTuple):
    """`orders` index `ids`. With context, `described` has a row for each variable, then the sheets and the lines."""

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
    _require_effect(table.header, options, described)
    ids, items = each(table.column, [options.id, options.item])
    if ids.found in (items.found, *each(table.header.find, described)):
        problem = f"the column `{ids.found}` is the id, and cannot also be the item or context"
        raise SpecError(directives.conflicting_options(None, problem, "name another column"))
    if "" in ids.counts and "" not in options.missing:
        raise SpecError(errors.line_without_id(table.first(ids, [""])[0], ids.name, ids.counts[""]))
    notes = [*files_note(source), *table.notes]
    if (without_id := sum(ids.counts.values())) == table.rows:
        raise SpecError(errors.no_rows(table.name))
    if without_id:
        notes.append(Sentence("lines_without_id", count=without_id))

    context, states = context_of(table, options, described), item_states(items.counts, options)
    for variable in context:
        if variable.name in states:
            raise SpecError(errors.name_clash(table.name, variable.name))
    notes += left_out_items(items.counts, options, count_blanks=True)
    catalogue = Catalogue(states | {variable.name: variable.states for variable in context})
    numbers = {name: catalogue.numbers[name] for name in states}
    plan = _Plan(ids.found, items.found, absent, numbers, context, [catalogue.coding(v.name) for v in context])

    sizes, named, origins = zip(*sheets.map(_survey, plan), strict=True)
    lines = sheets.zipped(range(len(sheets))).map(_lines, plan)
    piles = lines.batched(batches(sizes, _PARTITIONS_A_PILE * workspace.partition_bytes)).map(_merged)
    details = {"context": tuple(variable.name for variable in context), "has_empty": False}
    data = stored(catalogue, workspace, _whole_orders(piles).map(_part, plan, origins), "orders", **details)
    if repeated := sum(named) - int(data.item_counts()[list(numbers.values())].sum()):
        notes.append(Sentence("repeated_lines", count=repeated))
    return with_variables(data, context, notes)


def _survey(sheet: Sheet, plan: _Plan) -> tuple[int, int, Origin]:
    """Return the bytes that these lines will need, and how many of them put an item in an order."""
    ids, orders, items, described = _lines((sheet, 0), plan)
    size = _BYTES_A_LINE * len(orders) + _BYTES_AN_ID * len(ids) + 2 * described.nbytes
    return size, int(np.count_nonzero(items != NO_ITEM)), sheet.origin


def _lines(numbered: tuple[Sheet, int], plan: _Plan) -> _Lines:
    sheet, number = numbered
    ids, orders = sheet.column(plan.ids)
    items = sheet.column(plan.items).recoded(plan.numbers, NO_ITEM)
    states = [sheet.column(variable.column).recoded(variable.indexes, MISSING) for variable in plan.context]
    places = [np.full(len(items), number, np.int32), sheet.lines] if states else []
    described = np.array([*states, *places], np.int32).reshape(len(states) + len(places), len(items))
    if not any(text in ids for text in plan.absent):
        return _Lines(ids, orders, items, described)
    present = np.array([text not in plan.absent for text in ids])
    kept, ids = present[orders], [text for text in ids if text not in plan.absent]
    return _Lines(ids, (np.cumsum(present) - 1)[orders[kept]], items[kept], described[:, kept])


def _whole_orders(piles: Partitions[_Lines]) -> Partitions[_Lines]:
    """Deal the lines until no order is in two piles. Each run of `mixed` piles has orders that no other run has."""
    runs, mixed = 1, len(piles)
    while mixed > 1:
        hands = min(mixed, _MOST_HANDS)
        counts = batches([1] * mixed, hands)
        piles = piles.map(_dealt, runs, hands).transposed(hands).batched(counts * runs * hands).map(_merged)
        runs, mixed = runs * hands, len(counts)
    return piles


def _dealt(pile: _Lines, runs: int, hands: int) -> list[_Lines]:
    # polars is quicker to hash, but its hashes differ between the versions that workers may have.
    hashes = np.fromiter(map(zlib.crc32, map(str.encode, _as_series(pile.ids).to_list())), np.uint32)
    hand_of = hashes // runs % hands
    ids, lines = (Ragged.grouped(its, np.arange(len(its)), hands) for its in (hand_of, hand_of[pile.orders]))
    renumbered = np.empty(len(hand_of), np.uint32)
    renumbered[ids.values] = np.arange(len(hand_of)) - np.repeat(ids.offsets[:-1], ids.lengths)
    names = _as_series(pile.ids)
    return [
        _Lines(names.gather(ids.row(hand)), renumbered[pile.orders[its]], pile.items[its], pile.described[:, its])
        for hand, its in enumerate(map(lines.row, range(hands)))
    ]


def _merged(slices: Iterable[_Lines]) -> _Lines:
    remaining = iter(slices)
    first, second = next(remaining), next(remaining, None)
    if second is None:
        return first
    import polars as pl

    each_one = [lines._replace(ids=_as_series(lines.ids)) for lines in chain([first, second], remaining)]
    ids = pl.concat([lines.ids for lines in each_one])
    earliest = ids.to_frame("id").with_row_index().select(pl.col("index").first().over("id")).to_series().to_numpy()
    is_new = earliest == np.arange(len(ids))
    numbers = (np.cumsum(is_new) - 1).astype(np.uint32)[earliest]
    starts = np.cumsum([0, *(len(lines.ids) for lines in each_one)])
    return _Lines(
        ids.filter(is_new),
        np.concatenate([numbers[start:][lines.orders] for start, lines in zip(starts, each_one, strict=False)]),
        np.concatenate([lines.items for lines in each_one]),
        np.hstack([lines.described for lines in each_one]),
    )


def _as_series(ids: Any) -> Any:
    import polars as pl

    return pl.Series(ids, dtype=pl.String)


def _part(pile: _Lines, plan: _Plan, origins: Sequence[Origin]) -> Part:
    named, count = pile.items != NO_ITEM, len(pile.ids)
    baskets = Ragged.grouped(pile.orders[named], pile.items[named], count)
    baskets = baskets.recoded(np.arange(pile.items.max(initial=0) + 1))
    if not plan.context:
        return Part.of_rows(baskets)
    states = [_one_state_an_order(pile, *its, origins) for its in zip(plan.context, pile.described, strict=False)]
    return Part.of_columns(zip(plan.codings, states, strict=True), count, len(states), baskets)


def _one_state_an_order(pile: _Lines, variable: Variable, codes: Array, origins: Sequence[Origin]) -> Array:
    """A value given on any line of an order holds for all of it."""
    orders, stated = pile.orders, np.flatnonzero(codes != MISSING)
    states = np.full(len(pile.ids), MISSING, np.int32)
    states[orders[stated[::-1]]] = codes[stated[::-1]]
    if len(differing := stated[states[orders[stated]] != codes[stated]]):
        line = differing[0]
        both = [variable.states[states[orders[line]]], variable.states[codes[line]]]
        place = origins[pile.described[-2, line]].place(pile.described[-1, line])
        raise SpecError(errors.context_varies(place, variable.name, pile.ids[int(orders[line])], both))
    return states


def _require_effect(header: Header, options: OrderOptions, described: Sequence[str]) -> None:
    """Only the id, the item and the context are read, so `columns` and `ignore` can do no more than agree."""
    read = each(header.find, [options.id, options.item, *described])
    for name in each(header.find, options.columns or ()):
        if name not in read:
            reason = f"`{name}` is not the id, the item or context"
            raise SpecError(directives.idle_option(None, "columns", reason, "to read it, put it in `context`"))
    for name in each(header.find, options.ignore):
        if name in read:
            raise SpecError(directives.idle_option(None, "ignore", f"another option reads `{name}`"))
