"""Partially directed graphs, and Meek's rules for propagating their arrows."""

from collections import deque
from collections.abc import Collection, Iterable, Iterator
from itertools import combinations

from bnspec.model.values import Edge, OrderedSet, undirected

Pair = tuple[str, str]


class Pdag:
    """A skeleton whose edges are given arrows one by one. All edges start undirected."""

    def __init__(self, nodes: Iterable[str], pairs: Iterable[Pair]) -> None:
        self.position = {node: index for index, node in enumerate(nodes)}
        self.neighbours: dict[str, set[str]] = {node: set() for node in self.position}
        for one, other in pairs:
            self.neighbours[one].add(other)
            self.neighbours[other].add(one)
        self.loose = {node: set(others) for node, others in self.neighbours.items()}
        self.parents: dict[str, set[str]] = {node: set() for node in self.position}
        self.children: dict[str, set[str]] = {node: set() for node in self.position}

    @property
    def directed(self) -> OrderedSet[Pair]:
        return OrderedSet((tail, head) for tail, heads in self.children.items() for head in self._sorted(heads))

    @property
    def undirected(self) -> OrderedSet[Pair]:
        pairs = ((one, other) for one, others in self.loose.items() for other in self._sorted(others))
        return OrderedSet((one, other) for one, other in pairs if self.position[one] < self.position[other])

    def edges(self) -> OrderedSet[Edge]:
        return OrderedSet([*(Edge(*pair) for pair in self.directed), *(undirected(*pair) for pair in self.undirected)])

    def copy(self) -> "Pdag":
        made = Pdag(self.position, [*self.directed, *self.undirected])
        for tail, head in self.directed:
            made.orient(tail, head)
        return made

    def orient(self, tail: str, head: str) -> None:
        self.loose[tail].remove(head)
        self.loose[head].remove(tail)
        self.children[tail].add(head)
        self.parents[head].add(tail)

    def loosen(self, tail: str, head: str) -> None:
        self.children[tail].remove(head)
        self.parents[head].remove(tail)
        self.loose[tail].add(head)
        self.loose[head].add(tail)

    def propagate(self, frozen: Collection[Pair] = ()) -> list[Pair]:
        """Add every arrow that the others compel (Meek 1995), except on `frozen` edges, and return the new ones."""
        added = []
        pending = deque(self.position)
        queued = set(pending)
        while pending:
            head = pending.popleft()
            queued.remove(head)
            for tail in self._sorted(self.loose[head]):
                if (tail, head) in frozen or (head, tail) in frozen or not self._compelled(tail, head):
                    continue
                self.orient(tail, head)
                added.append((tail, head))
                # Every rule that this arrow can complete directs an edge at one of these.
                affected = {tail, head} | self.loose[head] | self.children[head]
                pending.extend(self._sorted(affected - queued))
                queued |= affected
        return added

    def _compelled(self, tail: str, head: str) -> bool:
        """Would `head -> tail` force a new unshielded collider, or a cycle?"""
        if not self.parents[tail] <= self.neighbours[head] or not self.children[tail].isdisjoint(self.parents[head]):
            return True
        between = self.loose[tail] & self.parents[head]
        return any(b not in self.neighbours[a] for a, b in combinations(between, 2)) or any(
            far != head and far not in self.neighbours[head]
            for near in self.neighbours[tail] & self.parents[head]
            for far in self.parents[near] & self.loose[tail]
        )

    def _sorted(self, nodes: Iterable[str]) -> Iterator[str]:
        return iter(sorted(nodes, key=self.position.__getitem__))
