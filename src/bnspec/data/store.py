"""The store that every layout is read into: rows of items."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from bnspec.data.kernels import Array
from bnspec.data.ragged import Ragged, occurrences
from bnspec.diagnostics import Diagnostic
from bnspec.model.answers import Sentence
from bnspec.model.errors import TooLargeError, require_known, state_index
from bnspec.model.events import BASKET_SIZE, Event, Is, holds, variables_of
from bnspec.model.values import BOOLEAN, FALSE, TRUE, Item, State, alphabetical, is_boolean, item_of

MISSING = -1
# Counts and places are kept in 32 bits, and a basket takes one place more than it has items.
MAX_ENTRIES = 2**31 - 1
BASKET_LAYOUTS = ("baskets", "orders", "onehot")


class Variable(NamedTuple):
    """A variable with a state index, or MISSING, for each row. `ordered` states can be compared with `<`."""

    name: str
    states: tuple[str, ...]
    codes: Array
    ordered: bool = False


class SparseColumn(NamedTuple):
    """A variable is in the `usual` state everywhere but in the rows listed for its other states."""

    usual: int
    others: list[tuple[int, Array]]


@dataclass(frozen=True, eq=False, repr=False)
class Data:
    """Baskets, or cases. An item's number is its place in alphabetical order, so no result depends on the file's.

    A true/false variable has one item, and is false where that is absent, except in its `unknown` rows.
    Any other variable has an item for each state, and is missing where none of them is present.
    """

    items: Sequence[Item]
    rows: Ragged
    states: Mapping[str, tuple[str, ...]]
    layout: str
    unknown: Mapping[str, Array] = field(default_factory=dict)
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
        return self.rows.rows

    def __repr__(self) -> str:
        return f"<Data of {len(self):,} rows and {len(self.items):,} items>"

    @cached_property
    def item_numbers(self) -> dict[Item, int]:
        return {item: number for number, item in enumerate(self.items)}

    def item_counts(self) -> Array:
        return occurrences(self.rows.values, len(self.items))

    @cached_property
    def sizes(self) -> Array:
        """The number of items in each basket. Its context does not count."""
        sizes = self.rows.lengths
        for variable in self.context:
            for item in items_of(variable, self.states[variable]):
                sizes[self.rows_with(item)] -= 1
        return sizes

    @cached_property
    def smallest_basket(self) -> int:
        return max(int(self.sizes.min(initial=len(self.items))), int(not self.has_empty))

    @cached_property
    def _size_states(self) -> tuple[str, ...]:
        return tuple(map(str, range(int(self.sizes.max(initial=0)) + 1)))

    @cached_property
    def _by_item(self) -> Ragged:
        return Ragged.grouped(self.rows.values, self.rows.owners(), len(self.items))

    def rows_with(self, item: Item) -> Array:
        return self._by_item.row(self.item_numbers[item])

    def states_of(self, variable: str) -> tuple[str, ...]:
        if variable == BASKET_SIZE:
            return self._size_states
        require_known(self.states, variable)
        return self.states[variable]

    def sparse_column(self, variable: str) -> SparseColumn:
        states = self.states_of(variable)
        if not is_boolean(states):
            return SparseColumn(MISSING, list(enumerate(map(self.rows_with, items_of(variable, states)))))
        unknown = [(MISSING, self.unknown[variable])] if variable in self.unknown else []
        return SparseColumn(states.index(FALSE), [(states.index(TRUE), self.rows_with(variable)), *unknown])

    def column(self, variable: str) -> Array:
        """Return each row's state index, or MISSING."""
        if variable == BASKET_SIZE:
            return self.sizes
        usual, others = self.sparse_column(variable)
        codes = np.full(len(self), usual, np.int32)
        for state, rows in others:
            codes[rows] = state
        return codes

    def is_in(self, event: Is, codes: Array) -> Array:
        states = {event.variable: self.states_of(event.variable)}
        return np.isin(codes, [state_index(states, event.variable, state) for state in event.states])

    @cached_property
    def _canonical_order(self) -> Array:
        """The rows in an order that depends on what they hold, and not on where they stood."""
        keys = np.random.default_rng(0).integers(2**40, size=2 * len(self.items))
        sums = np.concatenate([[0], keys[self.rows.values].cumsum()])[self.rows.offsets]
        contents = np.diff(sums)
        for variable, rows in self.unknown.items():
            contents[rows] += keys[len(self.items) + self.item_numbers[variable]]
        return np.argsort(contents)

    def resampled(self, rng: "np.random.Generator") -> "Data":
        """Return a bootstrap sample: as many rows, drawn with replacement."""
        drawn = self._canonical_order[rng.integers(len(self), size=len(self))]
        unknown = {variable: np.flatnonzero(np.isin(drawn, rows)) for variable, rows in self.unknown.items()}
        return replace(self, rows=self.rows.take(drawn), unknown=unknown)

    def where(self, event: Event) -> "Data":
        """Return the rows in which the event holds. A row that lacks one of its variables is left out."""
        columns = {variable: self.column(variable) for variable in variables_of(event)}
        complete = np.ones(len(self), bool)
        for codes in columns.values():
            complete &= codes != MISSING
        keep = complete & holds(event, lambda simple: self.is_in(simple, columns[simple.variable]))
        renumbered = np.cumsum(keep) - 1
        unknown = {variable: renumbered[rows[keep[rows]]] for variable, rows in self.unknown.items()}
        notes = (Sentence("left_out_missing", count=int((~complete).sum())),) if not complete.all() else ()
        return replace(
            self,
            rows=self.rows.select(keep),
            unknown=unknown,
            source=self,
            notes=notes,
            warnings=(),
            labels=list(compress(self.labels, keep)),
        )


def items_of(variable: str, states: Sequence[str]) -> list[Item]:
    return [variable] if is_boolean(states) else [item_of(variable, state) for state in states]


def from_baskets(names: Sequence[Item | None], baskets: Ragged, layout: str, **details: Any) -> Data:
    """Build a store from rows of indexes into `names`. Names may repeat, and None is no item."""
    if (entries := len(baskets.values) + baskets.rows) > MAX_ENTRIES:
        raise TooLargeError("rows and items in one data set", entries, MAX_ENTRIES, "read fewer files at once")
    items = sorted({name for name in names if name is not None}, key=alphabetical)
    numbers: dict[Item | None, int] = {item: number for number, item in enumerate(items)}
    rows = baskets.recoded(np.array([numbers.get(name, -1) for name in names], np.int64))
    states = details.pop("states", None) or dict.fromkeys(items, BOOLEAN)
    return Data(items, rows, states, layout, **details)


def from_variables(variables: Iterable[Variable], count: int, layout: str, **details: Any) -> Data:
    """Build a store from columns. `lines` may bring further true/false items, as (names, rows, name indexes)."""
    loose_names, loose_rows, loose_codes = details.pop("lines", ((), np.empty(0, int), np.empty(0, int)))
    names: list[Item | None] = list(loose_names)
    rows, codes = [loose_rows], [loose_codes]
    states: dict[str, tuple[str, ...]] = dict.fromkeys(sorted(filter(None, loose_names), key=alphabetical), BOOLEAN)
    unknown, ordered = {}, set()
    for name, its_states, column, is_ordered in variables:
        states[name] = its_states
        if is_boolean(its_states):
            present = np.flatnonzero(column == its_states.index(TRUE))
            codes.append(np.full(len(present), len(names), np.uint32))
            if (column == MISSING).any():
                unknown[name] = np.flatnonzero(column == MISSING)
        else:
            present = np.flatnonzero(column != MISSING)
            codes.append(column[present].astype(np.uint32) + len(names))
        rows.append(present.astype(np.uint32))
        names += items_of(name, its_states)
        ordered |= {name} if is_ordered else set()
    flat_rows, flat_codes = (np.concatenate(parts, dtype=np.uint32, casting="unsafe") for parts in (rows, codes))
    baskets = Ragged.grouped(flat_rows, flat_codes, count)
    return from_baskets(names, baskets, layout, states=states, unknown=unknown, ordered=frozenset(ordered), **details)


def from_inline(baskets: Sequence[tuple[int, Sequence[State]]], labels: Sequence[str | None]) -> Data:
    """Build a store from baskets written out, each with the number of times that it occurs."""
    seen: dict[str, dict[str, None]] = {}
    for _, members in baskets:
        for variable, state in members:
            seen.setdefault(variable, {})[state] = None
    states = {name: BOOLEAN if found.keys() <= {TRUE, FALSE} else tuple(found) for name, found in seen.items()}
    names = [item for name, its_states in states.items() for item in items_of(name, its_states)]
    numbers = {item: number for number, item in enumerate(names)}
    rows = [[numbers[item] for member in members if (item := item_of(*member)) in numbers] for _, members in baskets]
    times = [count for count, _ in baskets]
    values = [np.tile(np.array(row, np.uint32), count) for row, count in zip(rows, times, strict=True)]
    lengths = np.repeat([len(row) for row in rows], times)
    named = np.repeat(np.array(labels, object), times).tolist() if any(labels) else ()
    return from_baskets(
        names, Ragged.of_lengths(lengths, np.concatenate(values)), "inline", states=states, labels=named
    )


def _read(layout: str, source: Any, options: dict[str, Any]) -> Data:
    # The readers build on this module, and load libraries that inline data does not need.
    from bnspec.data.readers import read_from_python

    return read_from_python(layout, source, options)
