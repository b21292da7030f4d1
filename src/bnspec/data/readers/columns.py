"""The layouts that have a header: orders, one-hot matrices and tables."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from bnspec.data.files import Files
from bnspec.data.kernels import Array
from bnspec.data.options import FileOptions, OnehotOptions, OrderOptions, TableOptions
from bnspec.data.readers.sources import table_of
from bnspec.data.readers.table import Column, Table
from bnspec.data.readers.variables import as_item, as_variable
from bnspec.data.spellings import truth
from bnspec.data.store import MISSING, Data, Variable, from_variables
from bnspec.diagnostics import SpecError, each, names
from bnspec.diagnostics import data as errors
from bnspec.model.answers import Items, Sentence
from bnspec.model.values import is_boolean


def read_table(source: Any, options: TableOptions) -> Data:
    table = table_of(source, "table", options, [*(options.columns or ()), *options.bins])
    chosen, notes = choose_columns(table, options, spelt=list(options.bins))
    variables = each(lambda name: as_variable(table, table.column(name), options), chosen)
    variables, dropped = _without_dropped(variables, options.drop)
    if empty := [variable.name for variable in variables if not variable.states]:
        notes.append(Sentence("empty_columns", names=Items(empty)))
    if flags := [variable.name for variable in variables if is_boolean(variable.states)]:
        notes.append(Sentence("true_false_columns", names=Items(flags)))
    variables = [variable for variable in variables if variable.states]
    return from_variables(variables, table.rows, "table", notes=(*notes, *dropped, *_missing_note(variables)))


def read_onehot(source: Any, options: OnehotOptions) -> Data:
    table = table_of(source, "onehot", options, [*(options.columns or ()), *options.context])
    described = [*options.context, *options.bins]
    context = _context(table, options, described)
    chosen, notes = choose_columns(table, options, taken=described)
    answers = [name for name in chosen if truth(name) is not None and not (len(name) == 1 and name.isalpha())]
    if isinstance(source, Files) and answers == chosen and len(chosen) > 1:
        raise SpecError(errors.other_layout(table.name, "a matrix without a header", "add a first row with the items"))
    items = each(lambda name: as_item(table, table.column(name), options), chosen)
    items, dropped = _without_dropped(items, options.drop)
    variables = [*context, *items]
    details = {"context": tuple(v.name for v in context), "notes": (*notes, *dropped, *_missing_note(variables))}
    data = from_variables(variables, table.rows, "onehot", **details)
    return replace(data, has_empty=not data.sizes.all() and not options.drop)


def read_orders(source: Any, options: OrderOptions) -> Data:
    table = table_of(source, "orders", options, [options.id, options.item])
    each(table.find, [*(options.columns or ()), *options.ignore])
    ids, items = each(table.column, [options.id, options.item])
    notes = list(table.notes)
    orders = _order_of_each_line(table, ids, options)
    kept = orders != MISSING
    if not kept.all():
        notes.append(Sentence("lines_without_id", count=int((~kept).sum())))
    count = int(orders.max()) + 1
    if not count:
        raise SpecError(errors.no_rows(table.name))

    context = [
        variable._replace(codes=_one_state_an_order(table, variable, ids, orders, count))
        for variable in _context(table, options, [*options.context, *options.bins])
    ]
    item_names = named_items(items.texts, options)
    for variable in context:
        if variable.name in item_names:
            raise SpecError(errors.name_clash(table.name, variable.name))
    notes += left_out_items(items.texts, np.bincount(items.codes), options, count_blanks=True)
    lines = (item_names, orders[kept], items.codes[kept])
    details = {"context": tuple(v.name for v in context), "has_empty": False}
    data = from_variables(context, count, "orders", lines=lines, **details)
    named = np.array([name is not None for name in item_names])[items.codes]
    if repeated := int((named & kept).sum() - data.sizes.sum()):
        notes.append(Sentence("repeated_lines", count=repeated))
    return replace(data, notes=(*notes, *_missing_note(context)))


def choose_columns(
    table: Table, options: FileOptions, spelt: Sequence[str] = (), taken: Sequence[str] = ()
) -> tuple[list[str], list[Sentence]]:
    """Return the columns to read, less those `taken` for another use, and notes on the rest."""
    aside = [*options.ignore, *filter(None, [options.id])]
    mentioned = [*(options.columns or ()), *spelt, *taken, *aside]
    found = dict(zip(mentioned, each(table.find, mentioned), strict=True))
    spelling = {found[name]: name for name in [*spelt, *(options.columns or ())]}
    wanted = table.names if options.columns is None else [found[name] for name in [*options.columns, *spelt]]
    unwanted = {found[name] for name in [*aside, *taken]}
    chosen = [name for name in dict.fromkeys(wanted) if name not in unwanted]
    used = {*chosen, *(found[name] for name in taken)}
    left_out = [name for name in table.names if name not in used]
    notes = [*table.notes, *([Sentence("ignored_columns", names=Items(left_out))] if left_out else [])]
    return [spelling.get(name, name) for name in chosen], notes


def named_items(texts: Sequence[str], options: FileOptions) -> list[str | None]:
    """Return each text as an item, or None where it is blank, missing or dropped."""
    _require_held(options.drop, texts)
    absent = {"", *options.missing, *options.drop}
    return [None if text in absent else text for text in texts]


def left_out_items(texts: Sequence[str], counts: Array, options: FileOptions, count_blanks: bool) -> list[Sentence]:
    def cells(among: Collection[str]) -> int:
        return sum(int(counts[texts.index(text)]) for text in among if text in texts)

    notes = [Sentence("dropped", names=Items(options.drop), count=cells(options.drop))] if options.drop else []
    absent = cells({*options.missing, ""} if count_blanks else set(options.missing) - {""})
    return notes + ([Sentence("missing_values", count=absent)] if absent else [])


def _require_held(dropped: Sequence[str], held: Collection[str]) -> None:
    unknown = [name for name in dropped if name not in held]
    if unknown:
        raise SpecError(*(names.unknown(None, "item", name, held, "take it out of `drop`") for name in unknown))


def _without_dropped(variables: list[Variable], drop: Sequence[str]) -> tuple[list[Variable], list[Sentence]]:
    _require_held(drop, [variable.name for variable in variables])
    notes = [Sentence("ignored_columns", names=Items(drop))] if drop else []
    return [variable for variable in variables if variable.name not in drop], notes


def _context(table: Table, options: TableOptions, described: Sequence[str]) -> list[Variable]:
    distinct = dict(zip(each(table.find, described), described, strict=True))
    return each(lambda name: as_variable(table, table.column(name), options), distinct.values())


def _missing_note(variables: Sequence[Variable]) -> list[Sentence]:
    count = sum(int(np.count_nonzero(variable.codes == MISSING)) for variable in variables)
    return [Sentence("missing_values", count=count)] if count else []


def _order_of_each_line(table: Table, ids: Column, options: OrderOptions) -> Array:
    if "" in ids.texts and "" not in options.missing:
        count = int(np.count_nonzero(ids.codes == ids.texts.index("")))
        raise SpecError(errors.line_without_id(table.place(ids.first_row("")), ids.name, count))
    missing = set(options.missing)
    present = np.array([text not in missing for text in ids.texts])
    return np.where(present, np.cumsum(present) - 1, MISSING).astype(np.int32)[ids.codes]


def _one_state_an_order(table: Table, variable: Variable, ids: Column, orders: Array, count: int) -> Array:
    """A value given on any line of an order holds for all of it."""
    stated = np.flatnonzero((variable.codes != MISSING) & (orders != MISSING))
    states = np.full(count, MISSING, np.int32)
    states[orders[stated[::-1]]] = variable.codes[stated[::-1]]
    if len(differing := stated[states[orders[stated]] != variable.codes[stated]]):
        line = int(differing[0])
        both = [variable.states[states[orders[line]]], variable.states[variable.codes[line]]]
        raise SpecError(errors.context_varies(table.place(line), variable.name, ids.texts[ids.codes[line]], both))
    return states
