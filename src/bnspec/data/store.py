"""The store that every layout is read into: rows of items, in partitions."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from bnspec.data.catalogue import MISSING, NO_ITEM, Catalogue, Coding
from bnspec.data.parts import Index, Part, joined
from bnspec.diagnostics import Diagnostic, SpecError, text
from bnspec.kernels import Array
from bnspec.model.answers import Sentence
from bnspec.model.errors import require_known, state_index
from bnspec.model.events import BASKET_SIZE, Event, holds, variables_of
from bnspec.model.values import Item, States, state_tuple
from bnspec.workspace import Partitions, Workspace
from bnspec.workspace.base import batches, weight

# Counts are kept in 32 bits.
MAX_ROWS = 2**31 - 1
BASKET_LAYOUTS = ("baskets", "orders", "onehot")
# Data up to this share of the memory becomes one partition, which leaves room for its copies and indexes.
_WHOLE_SHARE = 1 / 6
_LARGEST_WHOLE = 1 << 32


class Extent(NamedTuple):
    """What is known of a partition without fetching it. `smallest` and `largest` are sizes of baskets."""

    rows: int
    entries: int
    bytes: int
    smallest: int
    largest: int

    @classmethod
    def of(cls, part: Part) -> "Extent":
        sizes = int(part.sizes.min(initial=MAX_ROWS)), int(part.sizes.max(initial=0))
        return cls(part.rows.rows, len(part.rows.values), weight(part), *sizes)

    @classmethod
    def total(cls, extents: Iterable["Extent"]) -> "Extent":
        rows, entries, size, smallest, largest = zip(*extents, strict=True)
        return cls(sum(rows), sum(entries), sum(size), min(smallest), max(largest))


@dataclass(frozen=True, eq=False, repr=False)
class Data:
    """Baskets, or cases. Whatever is asked of it is worked out for each partition and added up.

    Besides the options of its layout, each reader takes `memory`, such as "1GB", and a Dask `client`.
    """

    catalogue: Catalogue
    workspace: Workspace
    parts: Partitions[Part]
    extents: Sequence[Extent]
    layout: str
    ordered: frozenset[str] = frozenset()
    context: tuple[str, ...] = ()
    # False if the source cannot have recorded an empty basket, as a till does not.
    has_empty: bool = True
    source: "Data | None" = None
    notes: tuple[Sentence, ...] = ()
    warnings: tuple[Diagnostic, ...] = ()
    # What a spec calls each row, if it calls any anything.
    labels: Sequence[str | None] = ()

    @staticmethod
    def baskets(source: Any, **options: Any) -> "Data":
        """Read one basket a line from a path or glob, or take an iterable of baskets or a frame."""
        return _read("baskets", source, options)

    @staticmethod
    def orders(source: Any, **options: Any) -> "Data":
        """Read one item a line from a path, glob or frame. `id` and `item` name the two columns."""
        return _read("orders", source, options)

    @staticmethod
    def onehot(source: Any, **options: Any) -> "Data":
        """Read one basket a row and one yes/no column an item, from a path, glob or frame."""
        return _read("onehot", source, options)

    @staticmethod
    def table(source: Any, **options: Any) -> "Data":
        """Read one case a row and one column a variable, from a path, glob or frame."""
        return _read("table", source, options)

    def __len__(self) -> int:
        return self.extent.rows

    def __repr__(self) -> str:
        return f"<Data of {len(self):,} rows and {len(self.items):,} items>"

    @property
    def items(self) -> Sequence[Item]:
        return self.catalogue.items

    @property
    def item_numbers(self) -> Mapping[Item, int]:
        return self.catalogue.numbers

    @property
    def states(self) -> States:
        return self.catalogue.states

    @cached_property
    def extent(self) -> Extent:
        return Extent.total(self.extents)

    @property
    def smallest_basket(self) -> int:
        return max(min(self.extent.smallest, len(self.items)), int(not self.has_empty))

    def item_counts(self) -> Array:
        return sum(self.parts.map(Part.item_counts, len(self.items)), np.zeros(len(self.items), np.int64))

    def unknown_counts(self) -> Array:
        """For each item, the rows in which it is neither present nor absent."""
        return sum(self.parts.map(Part.unknown_counts, len(self.items)), np.zeros(len(self.items), np.int64))

    def states_of(self, variable: str) -> tuple[str, ...]:
        if variable == BASKET_SIZE:
            return state_tuple(map(str, range(self.extent.largest + 1)))
        require_known(self.states, variable)
        return self.states[variable]

    def codings(self, variables: Iterable[str]) -> dict[str, Coding | None]:
        """The size of the basket has no coding."""
        variables = list(variables)
        require_known(self.states, *(variable for variable in variables if variable != BASKET_SIZE))
        return {name: None if name == BASKET_SIZE else self.catalogue.coding(name) for name in variables}

    def indexes(self, codings: Iterable[Coding | None]) -> Partitions[Index]:
        """Index the partitions by at least these variables. Data in one partition is indexed once, by all."""
        if len(self.parts) == 1:
            return self._whole_index
        return self.parts.map(Part.indexed, len(self.items), _marked(codings, len(self.items)))

    @cached_property
    def _whole_index(self) -> Partitions[Index]:
        return self.parts.map(Part.indexed, len(self.items)).kept()

    def where(self, event: Event) -> "Data":
        """Return the rows in which the event holds. A row that lacks one of its variables is left out."""
        codings = self.codings(variables_of(event))
        condition = _Condition(event, codings, {name: self.states_of(name) for name in codings}, len(self.items))
        lacking = sum(self.indexes(codings.values()).map(condition.lacking))
        labels = self.labels
        if labels:
            labels = list(compress(labels, np.concatenate(list(self.indexes(codings.values()).map(condition.marks)))))
        notes = (Sentence("left_out_missing", count=lacking),) if lacking else ()
        return self.with_parts(self.parts.map(condition.rows), source=self, notes=notes, warnings=(), labels=labels)

    def with_parts(self, parts: Partitions[Part], **changes: Any) -> "Data":
        parts, extents = _settled(parts, self.workspace)
        return replace(self, parts=parts, extents=extents, **changes)


class _Condition(NamedTuple):
    event: Event
    codings: Mapping[str, Coding | None]
    states: States
    items: int

    def lacking(self, index: Index) -> int:
        return int(np.count_nonzero(~self._columns(index)[1]))

    def marks(self, index: Index) -> Array:
        columns, complete = self._columns(index)
        return complete & truth_of(self.event, self.states, columns)

    def rows(self, part: Part) -> Part:
        return part.select(self.marks(part.indexed(self.items, _marked(self.codings.values(), self.items))))

    def _columns(self, index: Index) -> tuple[dict[str, Array], Array]:
        columns = {variable: index.column(coding) for variable, coding in self.codings.items()}
        complete = np.ones(len(index.sizes), bool)
        for codes in columns.values():
            complete &= codes != MISSING
        return columns, complete


def truth_of(event: Event, states: States, columns: Mapping[str, Array]) -> Array:
    """Say where an event holds, in columns of state indexes."""

    def is_in(variable: str, among: Collection[str]) -> Array:
        return np.isin(columns[variable], [state_index(states, variable, state) for state in among])

    return np.asarray(holds(event, lambda simple: is_in(simple.variable, simple.states)))


def stored(catalogue: Catalogue, workspace: Workspace, parts: Partitions[Part], layout: str, **details: Any) -> Data:
    return Data(catalogue, workspace, *_settled(parts, workspace), layout, **details)


def _settled(parts: Partitions[Part], workspace: Workspace) -> tuple[Partitions[Part], list[Extent]]:
    """Keep the parts, and join small ones: all of them, if the whole is at ease in this process."""
    parts = parts.kept()
    extents = list(parts.map(Extent.of))
    whole = Extent.total(extents)
    if whole.rows > MAX_ROWS:
        raise SpecError(text.past_limit(None, "rows in one data set", MAX_ROWS, "read fewer files at once"))
    if len(extents) == 1:
        return parts, extents
    is_small = not workspace.workers and workspace.budget.allows(whole.bytes, _WHOLE_SHARE)
    counts = batches((extent.bytes for extent in extents), _LARGEST_WHOLE if is_small else workspace.partition_bytes)
    if len(counts) > 1 and 2 * len(counts) > len(extents):
        return parts, extents
    parts = parts.batched(counts).map(joined).kept()
    return parts, list(parts.map(Extent.of))


def _marked(codings: Iterable[Coding | None], items: int) -> Array:
    marks = np.zeros(items, bool)
    marks[[item for coding in codings if coding for item in coding.items if item != NO_ITEM]] = True
    return marks


def _read(layout: str, source: Any, options: dict[str, Any]) -> Data:
    # The readers build on this module, and load libraries that inline data does not need.
    from bnspec.data.readers import read_from_python

    return read_from_python(layout, source, options)
