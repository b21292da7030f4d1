"""A column of text to a variable: true/false, many-state or binned."""

from itertools import pairwise

import numpy as np

from bnspec.data.kernels import Array
from bnspec.data.options import OnehotOptions, TableOptions
from bnspec.data.readers.table import Column, Table
from bnspec.data.spellings import decimal_marks, number, truth
from bnspec.data.store import MISSING, Variable
from bnspec.diagnostics import SpecError
from bnspec.diagnostics import data as errors
from bnspec.model.values import BOOLEAN, alphabetical

_STATE_OF_TRUTH = {True: 0, False: 1, None: MISSING}
# Fewer distinct numbers than this could be amounts by chance.
_ID_ROWS = 8


def as_variable(table: Table, column: Column, options: TableOptions) -> Variable:
    absent = {"", *options.missing}
    present = [text for text in column.texts if text not in absent]
    bins = next((count for name, count in options.bins.items() if table.find(name) == table.find(column.name)), None)
    if bins and present:
        return _binned(column, _numbers(table, column, present, options), bins)
    truths = {truth(text) for text in present}
    # A lone `F` or `1` is more likely a category than a column that is always false or true.
    if None not in truths and (len(truths) == 2 or any(len(text) > 2 for text in present)):
        return _recoded(column, BOOLEAN, {text: _STATE_OF_TRUTH[truth(text)] for text in present})
    values = {text: number(text, ".") for text in present}
    numeric = None not in values.values()
    states = sorted(present, key=lambda text: (values[text], text) if numeric else alphabetical(text))
    return _recoded(column, tuple(states), {state: index for index, state in enumerate(states)})


def as_item(table: Table, column: Column, options: OnehotOptions) -> Variable:
    """Read a column of a one-hot matrix, where a blank is a no."""
    truths = {text: truth(text) if text else False for text in column.texts if text not in options.missing}
    others = [text for text, found in truths.items() if found is None]
    if not others:
        return _recoded(column, BOOLEAN, {text: _STATE_OF_TRUTH[found] for text, found in truths.items()})
    if len(column.texts) == table.rows and options.columns is None and _looks_like_id(column, options):
        raise SpecError(errors.id_column(table.name, column.name))
    if not options.quantities:
        cell = min(others[:100], key=column.first_row)
        numeric = all(number(text, ".") is not None or number(text, ",") is not None for text in others)
        raise SpecError(errors.not_yes_or_no(table.place(column.first_row(cell)), column.name, cell, numeric))
    # Only the sign of an amount matters, and that is the same whichever mark is the decimal one.
    amounts = _numbers(table, column, others, options, sign_only=True)
    truths |= {text: amount > 0 for text, amount in amounts.items()}
    return _recoded(column, BOOLEAN, {text: _STATE_OF_TRUTH[found] for text, found in truths.items()})


def _looks_like_id(column: Column, options: OnehotOptions) -> bool:
    if not options.quantities or column.name.casefold() in ("id", "tid"):
        return len(column.texts) > 2
    return len(column.texts) >= _ID_ROWS and all(text.isdigit() for text in column.texts)


def _numbers(
    table: Table, column: Column, texts: list[str], options: TableOptions, sign_only: bool = False
) -> dict[str, float]:
    marks = [options.decimal] if options.decimal else decimal_marks(texts)
    marks = marks[:1] if table.plain_numbers and not any("," in text for text in texts) else marks
    values = {}
    for text in texts:
        value = number(text, marks[0])
        if value is None:
            raise SpecError(errors.not_a_number(table.place(column.first_row(text)), column.name, text))
        if len(marks) > 1 and not sign_only and value != number(text, marks[1]):
            raise SpecError(errors.unclear_number(table.place(column.first_row(text)), column.name, text))
        values[text] = value
    return values


def _binned(column: Column, values: dict[str, float], bins: int) -> Variable:
    """Cut at the quantiles. Equal values stay together, so there can be fewer bins than were asked for."""
    by_code = np.array([values.get(text, np.nan) for text in column.texts])
    ordered = np.sort(by_code[column.codes])
    ordered = ordered[~np.isnan(ordered)]
    highs = np.unique(ordered[-(-np.arange(1, bins + 1) * len(ordered) // bins) - 1])
    bounds = pairwise([0, *np.searchsorted(ordered, highs, side="right")])
    states = tuple("..".join(dict.fromkeys(f"{ordered[i]:.15g}" for i in (low, high - 1))) for low, high in bounds)
    codes: Array = np.where(np.isnan(by_code), MISSING, np.searchsorted(highs, by_code)).astype(np.int32)
    return Variable(column.name, states, codes[column.codes], ordered=True)


def _recoded(column: Column, states: tuple[str, ...], indexes: dict[str, int]) -> Variable:
    codes = np.array([indexes.get(text, MISSING) for text in column.texts], np.min_scalar_type(-len(states) - 1))
    return Variable(column.name, states, codes[column.codes])
