"""The directed acyclic graph, and what can be read straight off it."""

from collections import ChainMap
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import combinations, pairwise
from math import prod

from bnspec.graphs.ancestry import MAX_MASKED_NODES, Ancestry
from bnspec.graphs.search import postorder, reachable
from bnspec.model.values import Edge, Factorization, Family, Independence, OrderedSet, States, Trail

# The masks of `Ancestry` search once for each node that a question names, which past this many is the slower way.
_MOST_NAMED = 200


class Dag:
    """Nodes keep their order of declaration, which breaks every tie. The caller has ruled out cycles."""

    def __init__(self, parents: Mapping[str, Sequence[str]]) -> None:
        self.parents: Mapping[str, tuple[str, ...]] = {node: tuple(its) for node, its in parents.items()}

    @classmethod
    def from_edges(cls, nodes: Iterable[str], edges: Iterable[tuple[str, str]]) -> "Dag":
        parents: dict[str, list[str]] = {node: [] for node in nodes}
        for tail, head in edges:
            parents[head].append(tail)
        return cls(parents)

    @cached_property
    def children(self) -> dict[str, list[str]]:
        children: dict[str, list[str]] = {node: [] for node in self.parents}
        for node, parents in self.parents.items():
            for parent in parents:
                children[parent].append(node)
        return children

    @cached_property
    def position(self) -> dict[str, int]:
        return {node: index for index, node in enumerate(self.parents)}

    @cached_property
    def topological_order(self) -> list[str]:
        return postorder(self.parents, self.parents.__getitem__)

    @cached_property
    def ancestry(self) -> Ancestry | None:
        return Ancestry(self.parents, self.topological_order) if len(self.parents) <= MAX_MASKED_NODES else None

    def cut(self, nodes: Iterable[str]) -> "Dag":
        """Return the graph without the edges into `nodes`, in a time that does not grow with the graph."""
        cut = Dag({})
        cut.parents = ChainMap(dict.fromkeys(nodes, ()), self.parents)  # type: ignore[arg-type]
        cut.position, cut.ancestry = self.position, None
        return cut

    def ordered(self, nodes: Iterable[str]) -> OrderedSet[str]:
        return OrderedSet(sorted(nodes, key=self.position.__getitem__))

    def edges(self) -> Iterator[Edge]:
        return (Edge(tail, head) for tail, heads in self.children.items() for head in heads)

    def adjacent(self, one: str, other: str) -> bool:
        return one in self.parents[other] or other in self.parents[one]

    def trail(self, path: Sequence[str]) -> Trail:
        return Trail(tuple(path), tuple(tail in self.parents[head] for tail, head in pairwise(path)))

    def ancestral_set(self, nodes: Iterable[str]) -> set[str]:
        """Return `nodes` with all their ancestors."""
        return reachable(nodes, self.parents.__getitem__)

    def requisite(self, nodes: Collection[str], given: Collection[str]) -> list[str]:
        """Return the nodes whose tables bear on `nodes` once `given` is observed (Shachter 1998).

        Any table outside their ancestors sums out to 1. Within, tables are tied by the variables that are not given.

        >>> Dag({"A": [], "B": ["A"], "C": ["B"], "D": ["C"]}).requisite(["C"], ["B"])
        ['C']
        """
        if len(nodes) + len(given) <= _MOST_NAMED and self.ancestry:
            return self.ancestry.requisite(nodes, given)
        observed = set(given)
        ties: dict[str, list[str]] = {node: [] for node in self.ancestral_set([*nodes, *given])}
        for node, tied in ties.items():
            for parent in self.parents[node]:
                if parent not in observed:
                    tied.append(parent)
                    ties[parent].append(node)
        return sorted(reachable(nodes, ties.__getitem__), key=self.position.__getitem__)

    def parents_of(self, nodes: Iterable[str]) -> set[str]:
        return {parent for node in nodes for parent in self.parents[node]}

    def children_of(self, nodes: Iterable[str]) -> set[str]:
        return {child for node in nodes for child in self.children[node]}

    def ancestors(self, nodes: Iterable[str]) -> set[str]:
        return self.ancestral_set(self.parents_of(nodes))

    def descendants(self, nodes: Iterable[str]) -> set[str]:
        return reachable(self.children_of(nodes), self.children.__getitem__)

    def blanket(self, nodes: Sequence[str]) -> set[str]:
        """Return the parents, the children and the children's other parents."""
        children = self.children_of(nodes)
        return (children | self.parents_of([*nodes, *children])) - set(nodes)

    def colliders(self) -> Iterator[tuple[str, str, str]]:
        """Yield each `a -> b <- c`."""
        return ((a, b, c) for b, parents in self.parents.items() for a, c in combinations(parents, 2))

    def markov_condition(self) -> Iterator[Independence]:
        """Each node is independent of its other non-descendants, given its parents."""
        for node, parents in self.parents.items():
            if others := self.parents.keys() - self.descendants([node]) - {node, *parents}:
                yield Independence(node, self.ordered(others), self.ordered(parents))

    def factorization(self) -> Factorization:
        return Factorization(Family(node, self.parents[node]) for node in self.topological_order)

    def parameters(self, states: States) -> int:
        """Count the free parameters of the tables."""
        return sum(
            (len(states[node]) - 1) * prod(len(states[parent]) for parent in parents)
            for node, parents in self.parents.items()
        )
