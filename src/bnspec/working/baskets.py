"""A small data set, laid out to be read."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import NamedTuple

from bnspec.data.parts import joined
from bnspec.data.store import Data
from bnspec.model.answers import Block, Items, Sentence, Table, Text

MOST_ROWS = 40


class Group(NamedTuple):
    """Rows that hold the same items, by their numbers."""

    label: str
    items: frozenset[int]
    times: int


def groups_of(data: Data) -> list[Group] | None:
    """Return each row, or each run of equal rows, or each distinct row: the first of these that is short enough."""
    if len(data) > 200_000 or data.extent.entries > 2_000_000:
        return None
    offsets, values = (column.tolist() for column in joined(data.parts).rows)
    rows = [frozenset(values[start:end]) for start, end in pairwise(offsets)]
    labels = data.labels or [None] * len(rows)
    if len(rows) <= MOST_ROWS // 3 or (len(rows) <= MOST_ROWS and any(labels)):
        return [
            Group(label or str(number), row, 1) for number, (label, row) in enumerate(zip(labels, rows, strict=True), 1)
        ]
    runs, first = [], 1
    for row, run in groupby(rows):
        times = sum(1 for _ in run)
        runs.append(Group(str(first) + f"–{first + times - 1}" * (times > 1), row, times))
        first += times
    if len(runs) <= MOST_ROWS:
        return runs
    distinct = Counter(rows).most_common()
    return (
        [Group(f"#{n}", row, times) for n, (row, times) in enumerate(distinct, 1)]
        if len(distinct) <= MOST_ROWS
        else None
    )


def listed(data: Data) -> Iterator[Block]:
    groups = groups_of(data)
    if groups is None:
        yield Sentence("data_too_large", rows=len(data), items=len(data.items))
        return
    is_grouped = any(group.times > 1 for group in groups)
    rows = [
        [
            Text(label),
            *[times] * is_grouped,
            Items([data.items[n] for n in sorted(items)], len(items)) if items else Sentence("no_items"),
        ]
        for label, items, times in groups
    ]
    yield Table(["basket", *["times"] * is_grouped, "items"], rows)
