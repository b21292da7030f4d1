"""Itemsets and rules as sets that stay in columns until a member is asked for."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence, Set
from copy import copy
from typing import TYPE_CHECKING, Any, Self, TypeVar

import numpy as np

from bnspec.kernels import Array
from bnspec.mining.gaps import Gaps
from bnspec.mining.tree import ItemsetTree
from bnspec.model.display import Displayed
from bnspec.model.measures import MEASURES, Cells
from bnspec.model.values import Item, OrderedSet, Rule
from bnspec.workspace.threads import in_parallel, threads_for

if TYPE_CHECKING:
    import polars as pl

T = TypeVar("T")
# Measures are worked out for this many rules at a time, so that the steps between stay in the cache.
_CHUNK = 16_000


class Columnar(Displayed, Set[T]):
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

    def column(self, name: str) -> Array:
        return self.columns([name])[name]

    @abstractmethod
    def columns(self, names: Sequence[str]) -> dict[str, Array]:
        """Return some of the `sortable` columns."""

    @abstractmethod
    def _names(self) -> list[Array]:
        """Return keys that put the members in alphabetical order."""

    @abstractmethod
    def _sides(self) -> dict[str, Array]:
        """Return the columns of nodes that a frame shows as items."""

    def top(self, most: int, keys: Iterable[Array] = ()) -> Self:
        """Return the first members by falling `keys`, then by size and name, without sorting the rest."""
        keys = [-np.nan_to_num(key.astype(float), nan=-np.inf, posinf=np.inf, neginf=-np.inf) for key in keys]
        keys.append(self.tree.size[self.nodes if self.nodes.ndim == 1 else self.nodes[:, 0]])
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
        numbers = self.columns(self.sortable).items()
        return pl.DataFrame(sides | {name: pl.Series(c, nan_to_null=bool(np.isnan(c).any())) for name, c in numbers})


class Itemsets(Columnar[frozenset[Item]]):
    sortable = ("size", "count", "support")

    def __init__(self, tree: ItemsetTree, nodes: Array, gaps: Gaps | None) -> None:
        super().__init__(tree, nodes)
        self._gaps = gaps

    def rows(self) -> Array:
        """Count, for each itemset, the rows that have all its variables."""
        total = np.broadcast_to(len(self.tree.data), len(self))
        return total - self._gaps.left_out(self.nodes) if self._gaps else total

    def __iter__(self) -> Iterator[frozenset[Item]]:
        return self.tree.itemsets(self.nodes)

    def __contains__(self, member: object) -> bool:
        node = self.tree.find(member) if isinstance(member, Set) else None
        return node is not None and bool((self.nodes == node).any())

    def columns(self, names: Sequence[str]) -> dict[str, Array]:
        def column(name: str) -> Array:
            values = (self.tree.size if name == "size" else self.tree.count).take(self.nodes)
            return values / self.rows() if name == "support" else values.astype(np.int64)

        return {name: column(name) for name in names}

    def _names(self) -> list[Array]:
        return self.tree.sort_keys(self.nodes)

    def _sides(self) -> dict[str, Array]:
        return {"itemset": self.nodes}


class Rules(Columnar[Rule]):
    """Each row holds the nodes of the whole itemset, the antecedent and the consequent.

    Where values are missing, `recounted` has three counts for each rule: the rows that have all its variables, and
    those of them that hold its antecedent, and its consequent.
    """

    sortable = ("count", *MEASURES)

    def __init__(self, tree: ItemsetTree, nodes: Array, recounted: Array | None = None) -> None:
        super().__init__(tree, nodes)
        self.recounted = recounted

    def __iter__(self) -> Iterator[Rule]:
        return map(Rule, self.tree.itemsets(self.nodes[:, 1]), self.tree.itemsets(self.nodes[:, 2]))

    def __contains__(self, member: object) -> bool:
        if not isinstance(member, tuple) or len(member) != 2 or not all(isinstance(side, Set) for side in member):
            return False
        antecedent, consequent = map(self.tree.find, member)
        return bool(((self.nodes[:, 1] == antecedent) & (self.nodes[:, 2] == consequent)).any())

    def take(self, rows: Array | slice) -> Self:
        part = super().take(rows)
        part.recounted = None if self.recounted is None else self.recounted[rows]
        return part

    def counts(self, kind: type = np.int64) -> tuple[Array, Array, Array, Any]:
        """Return the rows with both sides, with the antecedent and with the consequent, and the rows that count."""
        if self.recounted is None:
            both, antecedent, consequent = (self.tree.count.take(nodes).astype(kind) for nodes in self.nodes.T[:3])
            return both, antecedent, consequent, len(self.tree.data)
        rows, antecedent, consequent = self.recounted.T.astype(kind)
        return self.tree.count.take(self.nodes[:, 0]).astype(kind), antecedent, consequent, rows

    def cells(self, kind: type = np.int64) -> Cells:
        both, antecedent, consequent, rows = self.counts(kind)
        return Cells(both, antecedent - both, consequent - both, rows - antecedent - consequent + both)

    def columns(self, names: Sequence[str]) -> dict[str, Array]:
        found = {name: np.empty(len(self), np.int64 if name == "count" else float) for name in names}

        def fill(start: int) -> None:
            rows = slice(start, start + _CHUNK)
            cells = self.take(rows).cells(float)
            with np.errstate(divide="ignore", invalid="ignore"):
                for name, column in found.items():
                    if name == "count":
                        column[rows] = cells.both
                    else:
                        np.divide(*MEASURES[name](cells), out=column[rows])

        in_parallel(fill, range(0, len(self), _CHUNK), threads_for(len(self)))
        return found

    def _names(self) -> list[Array]:
        return self.tree.sort_keys(self.nodes[:, 1]) + self.tree.sort_keys(self.nodes[:, 2])

    def _sides(self) -> dict[str, Array]:
        return {"antecedent": self.nodes[:, 1], "consequent": self.nodes[:, 2]}
