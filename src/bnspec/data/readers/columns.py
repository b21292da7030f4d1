"""The layouts with a header and one row a case or basket: tables and one-hot matrices."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from bnspec.data.catalogue import MISSING, Catalogue, Coding
from bnspec.data.files import Files
from bnspec.data.options import FileOptions, OnehotOptions, TableOptions
from bnspec.data.parts import Part
from bnspec.data.readers.frames import is_frame, sheet_of_slice
from bnspec.data.readers.header import Selection
from bnspec.data.readers.items import require_held
from bnspec.data.readers.sheets import Sheet, sheet_of_piece
from bnspec.data.readers.sources import Reading, files_note, pieces_of
from bnspec.data.readers.table import Table, choose_columns
from bnspec.data.readers.variables import Variable, as_item, as_variable
from bnspec.data.spellings import truth
from bnspec.data.store import Data, stored
from bnspec.diagnostics import SpecError, each
from bnspec.diagnostics import data as errors
from bnspec.model.answers import Items, Sentence
from bnspec.model.values import is_boolean
from bnspec.workspace import Partitions, Workspace


def read_table(source: Any, options: TableOptions, workspace: Workspace) -> Data:
    table = Table(sheets_of(source, "table", options, Selection.of(options, options.bins), workspace), workspace)
    chosen, ignored = choose_columns(table.header, options, spelt=list(options.bins))
    variables = each(lambda name: as_variable(table, table.column(name), options), chosen)
    variables, dropped = _without_dropped(variables, options.drop)
    notes = [*files_note(source), *table.notes, *ignored]
    if empty := [variable.name for variable in variables if not variable.states]:
        notes.append(Sentence("empty_columns", names=Items(empty)))
    if flags := [variable.name for variable in variables if is_boolean(variable.states)]:
        notes.append(Sentence("true_false_columns", names=Items(flags)))
    return _stored(table, [], [variable for variable in variables if variable.states], "table", [*notes, *dropped])


def read_onehot(source: Any, options: OnehotOptions, workspace: Workspace) -> Data:
    described = [*options.context, *options.bins]
    table = Table(sheets_of(source, "onehot", options, Selection.of(options, described), workspace), workspace)
    context = context_of(table, options, described)
    chosen, ignored = choose_columns(table.header, options, taken=described)
    answers = [name for name in chosen if truth(name) is not None and not (len(name) == 1 and name.isalpha())]
    if isinstance(source, Files) and answers == chosen and len(chosen) > 1:
        raise SpecError(errors.other_layout(table.name, "a matrix without a header", "add a first row with the items"))
    items = each(lambda name: as_item(table, table.column(name), options), chosen)
    items, dropped = _without_dropped(items, options.drop)
    data = _stored(table, context, items, "onehot", [*files_note(source), *table.notes, *ignored, *dropped])
    return replace(data, has_empty=not data.extent.smallest and not options.drop)


def sheets_of(
    source: Any, layout: str, options: FileOptions, selection: Selection, workspace: Workspace
) -> Partitions[Sheet]:
    if not isinstance(source, Files) and not is_frame(source):
        raise SpecError(
            errors.wrong_source(layout, f"a {type(source).__name__}", "a path, or a pandas or polars frame")
        )
    of_piece, of_slice = partial(sheet_of_piece, selection=selection), partial(sheet_of_slice, selection=selection)
    return pieces_of(source, Reading(options, selection, of_piece, of_slice, rectangular=True), workspace)


def context_of(table: Table, options: TableOptions, described: Sequence[str]) -> list[Variable]:
    distinct = dict(zip(each(table.header.find, described), described, strict=True))
    return each(lambda name: as_variable(table, table.column(name), options), distinct.values())


def with_variables(data: Data, variables: Sequence[Variable], notes: Sequence[Sentence]) -> Data:
    """Add what is known of the variables: which are ordered, and how many of their values are missing."""
    missing = int(data.unknown_counts().sum())
    if codings := [data.catalogue.coding(its.name) for its in variables if not is_boolean(its.states)]:
        counts = data.item_counts()
        missing += sum(len(data) - int(counts[list(coding.items)].sum()) for coding in codings)
    if missing:
        notes = [*notes, Sentence("missing_values", count=missing)]
    return replace(data, ordered=frozenset(v.name for v in variables if v.ordered), notes=tuple(notes))


def _stored(
    table: Table, context: Sequence[Variable], others: Sequence[Variable], layout: str, notes: Sequence[Sentence]
) -> Data:
    variables = [*context, *others]
    catalogue = Catalogue({variable.name: variable.states for variable in variables})
    parts = table.sheets.map(
        _part, [(catalogue.coding(variable.name), variable) for variable in variables], len(context)
    )
    data = stored(catalogue, table.workspace, parts, layout, context=tuple(variable.name for variable in context))
    return with_variables(data, variables, notes)


def _part(sheet: Sheet, variables: Sequence[tuple[Coding, Variable]], context: int) -> Part:
    columns = ((coding, sheet.column(its.column).recoded(its.indexes, MISSING)) for coding, its in variables)
    return Part.of_columns(columns, len(sheet.lines), context)


def _without_dropped(variables: list[Variable], drop: Sequence[str]) -> tuple[list[Variable], list[Sentence]]:
    require_held(drop, dict.fromkeys(variable.name for variable in variables))
    dropped = set(drop)
    notes = [Sentence("ignored_columns", names=Items(drop))] if drop else []
    return [variable for variable in variables if variable.name not in dropped], notes
