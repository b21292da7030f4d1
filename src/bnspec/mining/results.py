"""Itemsets and rules as sets that stay in columns until a member is asked for."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Set
from copy import copy
from typing import TYPE_CHECKING, Any, Self, TypeVar

import numpy as np

from bnspec.data.kernels import Array
from bnspec.mining.tree import ItemsetTree
from bnspec.model.measures import MEASURES, Cells
from bnspec.model.values import Item, OrderedSet, Rule

if TYPE_CHECKING:
    import polars as pl

T = TypeVar("T")


class Columnar(Set[T]):
    """A set whose members are rows of `nodes`."""

    sortable: tuple[str, ...]

    def __init__(self, tree: ItemsetTree, nodes: Array) -> None:
        self.tree, self.nodes = tree, nodes

    def __len__(self) -> int:
        return len(self.nodes)

    def __repr__(self) -> str:
        return f"<{len(self):,} {type(self).__name__.lower()}>"

    def __hash__(self) -> int:
        return hash(frozenset(self))

    @classmethod
    def _from_iterable(cls, members: Iterable[Any]) -> OrderedSet[Any]:
        return OrderedSet(members)

    def take(self, rows: Array | slice) -> Self:
        part = copy(self)
        part.nodes = self.nodes[rows]
        return part

    @abstractmethod
    def column(self, name: str) -> Array:
        """Return one of the `sortable` columns."""

    @abstractmethod
    def _names(self) -> list[Array]:
        """Return keys that put the members in alphabetical order."""

    @abstractmethod
    def _sides(self) -> dict[str, Array]:
        """Return the columns of nodes that a frame shows as items."""

    def top(self, most: int, keys: Iterable[Array] = ()) -> Self:
        """Return the first members by falling `keys`, then alphabetically, without sorting the rest."""
        keys = [-np.nan_to_num(key.astype(float), nan=-np.inf, posinf=np.inf, neginf=-np.inf) for key in keys]
        settled, tied = np.empty(0, np.intp), np.arange(len(self))
        for key in keys:
            if 0 <= (last := most - len(settled) - 1) < len(tied) - 1:
                bound = np.partition(key[tied], last)[last]
                settled, tied = np.concatenate([settled, tied[key[tied] < bound]]), tied[key[tied] == bound]
        rows = np.concatenate([settled, tied])
        order = np.lexsort([*(key[rows] for key in keys), *self.take(rows)._names()][::-1])
        return self.take(rows[order[:most]])

    def to_frame(self, joined: bool = False) -> "pl.DataFrame":
        """Return a polars frame. Items come as lists of names or, with `joined`, as one text for each side."""
        import polars as pl

        from bnspec.mining.frames import item_column

        sides = {name: item_column(self.tree, nodes, joined) for name, nodes in self._sides().items()}
        return pl.DataFrame(sides | {name: self.column(name) for name in self.sortable}, nan_to_null=True)


class Itemsets(Columnar[frozenset[Item]]):
    sortable = ("size", "count", "support")

    def __iter__(self) -> Iterator[frozenset[Item]]:
        return self.tree.itemsets(self.nodes)

    def __contains__(self, member: object) -> bool:
        node = self.tree.find(member) if isinstance(member, Set) else None
        return node is not None and bool((self.nodes == node).any())

    def column(self, name: str) -> Array:
        values = (self.tree.size if name == "size" else self.tree.count)[self.nodes]
        return values / len(self.tree.data) if name == "support" else values.astype(np.int64)

    def _names(self) -> list[Array]:
        return self.tree.sort_keys(self.nodes)

    def _sides(self) -> dict[str, Array]:
        return {"itemset": self.nodes}


class Rules(Columnar[Rule]):
    """Each row holds the nodes of the whole itemset, the antecedent and the consequent."""

    sortable = ("count", *MEASURES)

    def __iter__(self) -> Iterator[Rule]:
        return map(Rule, self.tree.itemsets(self.nodes[:, 1]), self.tree.itemsets(self.nodes[:, 2]))

    def __contains__(self, member: object) -> bool:
        if not isinstance(member, tuple) or len(member) != 2 or not all(isinstance(side, Set) for side in member):
            return False
        antecedent, consequent = map(self.tree.find, member)
        return bool(((self.nodes[:, 1] == antecedent) & (self.nodes[:, 2] == consequent)).any())

    def cells(self) -> Cells:
        both, antecedent, consequent = (self.tree.count[nodes].astype(np.int64) for nodes in self.nodes.T[:3])
        return Cells(both, antecedent - both, consequent - both, len(self.tree.data) - antecedent - consequent + both)

    def column(self, name: str) -> Array:
        if name == "count":
            return self.tree.count[self.nodes[:, 0]].astype(np.int64)
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.asarray(np.divide(*MEASURES[name](self.cells())))

    def _names(self) -> list[Array]:
        return self.tree.sort_keys(self.nodes[:, 1]) + self.tree.sort_keys(self.nodes[:, 2])

    def _sides(self) -> dict[str, Array]:
        return {"antecedent": self.nodes[:, 1], "consequent": self.nodes[:, 2]}
