"""All frequent itemsets, in columns. Making a Python object of each would cost more than finding them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from bnspec.data.ragged import Ragged
from bnspec.data.store import Data
from bnspec.kernels import Array
from bnspec.mining import walks
from bnspec.model.values import Item, OrderedSet

_BATCH = 10_000


@dataclass(frozen=True, eq=False)
class ItemsetTree:
    """A node is its parent's itemset with the item of one more rank. Node 0 is the empty set."""

    data: Data
    by_rank: Array
    parent: Array
    rank: Array
    count: Array
    size: Array

    def __len__(self) -> int:
        return len(self.parent)

    @cached_property
    def children(self) -> tuple[Array, Array]:
        first, last = np.zeros(len(self), np.int32), np.zeros(len(self), np.int32)
        walks.link.sized(len(self))(self.parent, first, last)
        return first, last

    @cached_property
    def rank_of(self) -> dict[Item, int]:
        return {self.data.items[number]: rank for rank, number in enumerate(self.by_rank.tolist())}

    def find(self, items: Iterable[Item]) -> int | None:
        first, last = self.children
        node = 0
        for rank in sorted((self.rank_of.get(item, -1) for item in items), reverse=True):
            below = int(walks.child(first, last, self.rank, node, rank))
            if first[node] == last[node] or self.rank[below] != rank:
                return None
            node = below
        return node

    def item_numbers(self, nodes: Array) -> Ragged:
        """Return the items of each node, in alphabetical order."""
        return self._listed(nodes, self.by_rank)

    def ranks(self, nodes: Array) -> Ragged:
        return self._listed(nodes, np.arange(len(self.by_rank)))

    def _listed(self, nodes: Array, numbers: Array) -> Ragged:
        lengths = self.size[nodes]
        listed = Ragged.of_lengths(lengths, np.empty(int(lengths.sum(dtype=np.int64)), np.uint32))
        walks.list_items.sized(len(listed.values))(self.parent, self.rank, numbers, nodes.astype(np.int32), *listed)
        return listed

    def itemsets(self, nodes: Array) -> Iterator[OrderedSet[Item]]:
        for start in range(0, len(nodes), _BATCH):
            offsets, numbers = self.item_numbers(nodes[start : start + _BATCH])
            items = [self.data.items[number] for number in numbers.tolist()]
            yield from (OrderedSet(items[low:high]) for low, high in pairwise(offsets.tolist()))

    def sort_keys(self, nodes: Array) -> list[Array]:
        """Return keys, most significant first, that order nodes by size and then alphabetically."""
        listed = self.item_numbers(nodes)
        lengths = listed.lengths
        places = range(int(lengths.max(initial=0)))
        return [lengths, *(listed.values.take(listed.offsets[:-1] + p, mode="clip") * (p < lengths) for p in places)]

    def absorbed(self, same_count: bool) -> Array:
        """Mark the itemsets that are not maximal or, with `same_count`, not closed."""
        marks = np.zeros(len(self), bool)
        columns = (self.parent, self.rank, self.count, self.size, *self.children)
        walks.mark_absorbed.sized(len(self) * int(self.size.max()))(*columns, same_count, marks)
        return marks
