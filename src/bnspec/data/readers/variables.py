"""A column of text to a variable: true/false, many-state or binned."""

from collections.abc import Mapping
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from bnspec.data.catalogue import MISSING
from bnspec.data.options import OnehotOptions, TableOptions
from bnspec.data.readers.table import Table, Texts
from bnspec.data.spellings import decimal_marks, number, truth
from bnspec.diagnostics import SpecError
from bnspec.diagnostics import data as errors
from bnspec.model.values import BOOLEAN, alphabetical

_STATE_OF_TRUTH = {True: 0, False: 1, None: MISSING}
# Fewer distinct numbers than this could be amounts by chance.
_ID_ROWS = 8


class Variable(NamedTuple):
    """`indexes` has the state of each text in the `column` that has one. `ordered` states can be compared with `<`."""

    name: str
    column: str
    states: tuple[str, ...]
    indexes: Mapping[str, int]
    ordered: bool = False


def as_variable(table: Table, column: Texts, options: TableOptions) -> Variable:
    absent = {"", *options.missing}
    present = [text for text in column.counts if text not in absent]
    bins = next((count for name, count in options.bins.items() if table.header.find(name) == column.found), None)
    if bins and present:
        return _binned(column, _numbers(table, column, present, options), bins)
    truths = {text: truth(text) for text in present}
    kinds = set(truths.values())
    # A lone `F` or `1` is more likely a category than a column that is always false or true.
    if None not in kinds and (len(kinds) == 2 or any(len(text) > 2 for text in present)):
        return _boolean(column, truths)
    values = {text: number(text, ".") for text in present}
    numeric = None not in values.values()
    states = sorted(present, key=lambda text: (values[text], text) if numeric else alphabetical(text))
    return Variable(column.name, column.found, tuple(states), {state: index for index, state in enumerate(states)})


def as_item(table: Table, column: Texts, options: OnehotOptions) -> Variable:
    """Read a column of a one-hot matrix, where a blank is a no."""
    truths = {text: truth(text) if text else False for text in column.counts if text not in options.missing}
    others = [text for text, found in truths.items() if found is None]
    if not others:
        return _boolean(column, truths)
    if len(column.counts) == table.rows and options.columns is None and _looks_like_id(column, options):
        raise SpecError(errors.id_column(table.name, column.name))
    if not options.quantities:
        place, cell = table.first(column, others)
        numeric = all(number(text, ".") is not None or number(text, ",") is not None for text in others)
        raise SpecError(errors.not_yes_or_no(place, column.name, cell, numeric))
    # Only the sign of an amount matters, and that is the same whichever mark is the decimal one.
    amounts = _numbers(table, column, others, options, sign_only=True)
    return _boolean(column, truths | {text: amount > 0 for text, amount in amounts.items()})


def _looks_like_id(column: Texts, options: OnehotOptions) -> bool:
    if not options.quantities or column.name.casefold() in ("id", "tid"):
        return len(column.counts) > 2
    return len(column.counts) >= _ID_ROWS and all(text.isdigit() for text in column.counts)


def _numbers(
    table: Table, column: Texts, texts: list[str], options: TableOptions, sign_only: bool = False
) -> dict[str, float]:
    marks = [options.decimal] if options.decimal else decimal_marks(texts)
    marks = marks[:1] if table.plain_numbers and not any("," in text for text in texts) else marks
    values = {text: value for text in texts if (value := number(text, marks[0])) is not None}
    if len(values) < len(texts):
        place, cell = table.first(column, set(texts) - values.keys())
        raise SpecError(errors.not_a_number(place, column.name, cell))
    if len(marks) > 1 and not sign_only and (unclear := [t for t in texts if values[t] != number(t, marks[1])]):
        place, cell = table.first(column, unclear)
        raise SpecError(errors.unclear_number(place, column.name, cell))
    return values


def _binned(column: Texts, values: dict[str, float], bins: int) -> Variable:
    """Cut at the quantiles. Equal values stay together, so there can be fewer bins than were asked for."""
    distinct, places = np.unique(list(values.values()), return_inverse=True)
    so_far = np.bincount(places, [column.counts[text] for text in values]).astype(np.int64).cumsum()
    highs = np.unique(so_far.searchsorted(-(-np.arange(1, bins + 1) * so_far[-1] // bins)))
    bounds = pairwise([-1, *highs])
    states = tuple("..".join(dict.fromkeys(f"{distinct[i] + 0:.15g}" for i in (low + 1, high))) for low, high in bounds)
    indexes = dict(zip(values, highs.searchsorted(places).tolist(), strict=True))
    return Variable(column.name, column.found, states, indexes, ordered=True)


def _boolean(column: Texts, truths: Mapping[str, bool | None]) -> Variable:
    return Variable(column.name, column.found, BOOLEAN, {text: _STATE_OF_TRUTH[its] for text, its in truths.items()})
