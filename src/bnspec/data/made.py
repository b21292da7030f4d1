"""Data that a spec makes up: baskets that it writes out, and cases drawn from a network."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial

import numpy as np

from bnspec.data.catalogue import Catalogue, Coding
from bnspec.data.parts import Part
from bnspec.data.ragged import Ragged
from bnspec.data.store import Data, stored
from bnspec.kernels import Array
from bnspec.model.values import BOOLEAN, FALSE, TRUE, State, States, item_of
from bnspec.workspace import Workspace

Drawing = Callable[[range], Mapping[str, Array]]


def from_inline(
    baskets: Sequence[tuple[int, Sequence[State]]], labels: Sequence[str | None], workspace: Workspace
) -> Data:
    """Each basket comes with the number of times that it occurs."""
    seen: dict[str, dict[str, None]] = {}
    for _, members in baskets:
        for variable, state in members:
            seen.setdefault(variable, {})[state] = None
    catalogue = Catalogue({name: BOOLEAN if its.keys() <= {TRUE, FALSE} else tuple(its) for name, its in seen.items()})
    numbers = catalogue.numbers
    rows = [[numbers[item] for member in members if (item := item_of(*member)) in numbers] for _, members in baskets]
    distinct = Ragged.of_lengths(np.array(list(map(len, rows))), np.array([item for row in rows for item in row]))
    times = [count for count, _ in baskets]
    ends = np.cumsum(times)
    stretches = _stretches(int(ends[-1]), max(map(len, rows)), workspace)
    parts = workspace.loading(partial(_repeated, distinct, ends, stretch) for stretch in stretches)
    if any(labels):
        workspace.budget.require(16 * int(ends[-1]), "the labels of these rows", "leave the labels out")
    named = np.repeat(np.array(labels, object), times).tolist() if any(labels) else ()
    return stored(catalogue, workspace, parts, "inline", labels=named)


def from_sample(states: States, draw: Drawing, rows: int, workspace: Workspace) -> Data:
    """`draw` gives each variable's state indexes in a stretch of the rows."""
    catalogue = Catalogue(states)
    codings = {variable: catalogue.coding(variable) for variable in states}
    parts = workspace.loading(partial(_drawn, draw, codings, part) for part in _stretches(rows, len(states), workspace))
    return stored(catalogue, workspace, parts, "sample", ordered=frozenset(states))


def _stretches(rows: int, width: int, workspace: Workspace) -> list[range]:
    size = 4 * width + 16
    step = rows if workspace.budget.allows(rows * size, 1 / 32) else workspace.partition_bytes // size + 1
    return [range(start, min(start + step, rows)) for start in range(0, rows, step)]


def _repeated(distinct: Ragged, ends: Array, stretch: range) -> Iterator[Part]:
    yield Part.of_rows(distinct.take(np.searchsorted(ends, np.arange(stretch.start, stretch.stop), side="right")))


def _drawn(draw: Drawing, codings: Mapping[str, Coding], stretch: range) -> Iterator[Part]:
    yield Part.of_columns(((codings[variable], codes) for variable, codes in draw(stretch).items()), len(stretch))
