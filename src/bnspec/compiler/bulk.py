"""Tables of bare numbers, converted all at once, since a node for each number would make large networks slow."""

import re
from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal
from functools import cache
from math import prod

import numpy as np

from bnspec.compiler.rows import RowReader
from bnspec.diagnostics import Span, SpecError, exchange
from bnspec.inference.factors import Array
from bnspec.model.values import BOOLEAN
from bnspec.syntax import tree

_WORD = re.compile(r"\S+")
# More than 15 digits, or a lone number with an exponent, whose complement could have as many.
_TOO_FINE = re.compile(r"[0-9]{15}|^[^,]*e[^,]*$")


def flat_rows(flat: tree.Flat, child: str, shape: Sequence[int], rows: RowReader) -> Array:
    """Return an imported table with one row a line, and the last parent changing fastest. Raises `SpecError`."""
    *parents, size = shape
    count, values = prod(parents), rows.floats(flat.text.split(), flat.span)
    places: Array = np.arange(len(values))
    if flat.last_optional and len(values) == count * (size - 1) > 0:
        given = values.reshape(count, -1)
        # The rounding takes away the noise that the subtraction would leave in a short decimal.
        values = np.column_stack([given, np.maximum(1 - given.sum(axis=1), 0).round(14)])
        places = places.reshape(count, -1)
    elif len(values) != count * size:
        problem = f"the table of `{child}` has {len(values):,} numbers, and needs {count * size:,}"
        raise SpecError(
            exchange.malformed(flat.span, problem, "give one for each state in each combination of the parents")
        )
    else:
        if flat.order is tree.Order.CHILD_SLOWEST:
            places = places.reshape(size, count).T
        elif flat.order is tree.Order.FIRST_PARENT_FASTEST:
            places = places.reshape(*parents[::-1], size).transpose(*reversed(range(len(parents))), len(parents))
        places = places.reshape(count, size)
        values = values[places]
    words = cache(lambda: list(_WORD.finditer(flat.text)))

    def span_of(row: int) -> Span:
        source, start, _ = flat.span
        return Span(source, start + words()[places[row, 0]].start(), start + words()[places[row, -1]].end())

    return rows.many(values, span_of, imported=True, counts=flat.counts)


def plain_rows(
    plain: tree.PlainRows, labels: Sequence[Mapping[str, int]], states: Sequence[str], rows: RowReader
) -> Array | None:
    """Return a labelled table in the same form, or None if anything in it needs the full parser to judge it."""
    owners = _combinations(plain.labels, labels, plain.name)
    # Large tables repeat their rows a great deal.
    distinct = {row: index for index, row in enumerate(dict.fromkeys(plain.numbers))}
    if owners is None or not all(map(str.strip, distinct)):
        return None
    try:
        values = np.loadtxt(
            distinct, delimiter=None if plain.imported and "," not in plain.numbers[0] else ",", comments=None, ndmin=2
        )
    except ValueError:
        return None
    if not plain.imported and values.shape[1] == 1 and states == BOOLEAN:
        values = np.column_stack([values, [float(1 - Decimal(row)) for row in distinct]])
    if values.shape != (len(distinct), len(states)) or not ((values >= 0) & (values <= 1)).all():
        return None
    written = values[np.fromiter(map(distinct.__getitem__, plain.numbers), np.intp, len(owners))]
    checked = rows.many(written, plain.span_of, plain.imported)
    table = np.empty_like(checked)
    table[owners] = checked
    return table


def fits_in_floats(plain: tree.PlainRows) -> bool:
    """Say whether floats give back every digit of the table, so that it can be read in bulk into fractions."""
    return plain.imported or not any(map(_TOO_FINE.search, set(plain.numbers)))


def _combinations(
    written: Sequence[str], labels: Sequence[Mapping[str, int]], name: Callable[[str], str | None]
) -> Array | None:
    """Return the combination that each row is for, unless the rows fail to cover each exactly once."""
    count, width = len(written), len(labels) + 1
    words = ",\n,".join([*written, ""]).split(",")
    if count != prod(map(len, labels)) or words[width - 1 :: width] != ["\n"] * count:
        return None
    combinations = np.zeros(count, np.intp)
    for axis, known in enumerate(labels):
        column = words[axis:-1:width]
        indexes = {word: known.get(name(word.strip()) or "\n") for word in set(column)}
        if None in indexes.values():
            return None
        combinations = combinations * len(known) + np.fromiter(map(indexes.__getitem__, column), np.intp, count)
    return combinations if np.bincount(combinations).max() == 1 else None
