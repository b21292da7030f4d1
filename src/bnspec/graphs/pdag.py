"""Partially directed graphs, and Meek's rules for propagating their arrows."""

from collections import Counter, defaultdict, deque
from collections.abc import Collection, Iterable, Iterator, Mapping
from heapq import heappop, heappush
from itertools import combinations

from bnspec.graphs.dag import Dag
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

    @classmethod
    def of(cls, nodes: Iterable[str], directed: Collection[Pair], undirected: Iterable[Pair]) -> "Pdag":
        made = cls(nodes, [*directed, *undirected])
        for tail, head in directed:
            made.orient(tail, head)
        return made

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
        return Pdag.of(self.position, self.directed, self.undirected)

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
                if (tail, head) in frozen or (head, tail) in frozen or not self.is_compelled(tail, head):
                    continue
                self.orient(tail, head)
                added.append((tail, head))
                # Every rule that this arrow can complete directs an edge at one of these.
                affected = {tail, head} | self.loose[head] | self.children[head]
                pending.extend(self._sorted(affected - queued))
                queued |= affected
        return added

    def is_compelled(self, tail: str, head: str) -> bool:
        """Say whether `head -> tail` would force a new unshielded collider, or a cycle."""
        if not self.parents[tail] <= self.neighbours[head] or not self.children[tail].isdisjoint(self.parents[head]):
            return True
        between = self.loose[tail] & self.parents[head]
        return any(b not in self.neighbours[a] for a, b in combinations(between, 2)) or any(
            far != head and far not in self.neighbours[head]
            for near in self.neighbours[tail] & self.parents[head]
            for far in self.parents[near] & self.loose[tail]
        )

    def order(self, precedence: Iterable[Pair] = (), may_collide: Collection[str] = ()) -> list[str]:
        """Order the nodes so that arrows and `precedence` run forward and, where possible, no new collider appears.

        Sinks are taken off one by one (Dor and Tarsi 1992), with ties broken by position. Where real data
        leaves no harmless sink, the one with the fewest neighbours goes, which keeps parent sets small.
        `precedence` may pass through names that are not nodes. The arrows must have no cycle.
        """
        remaining = {node: set(others) for node, others in self.neighbours.items()}
        earlier: dict[str, set[str]] = defaultdict(set)
        waiting = Counter[str]()
        for first, second in {*self.directed, *precedence}:
            remaining.setdefault(first, set())
            remaining.setdefault(second, set())
            earlier[second].add(first)
            waiting[first] += 1

        def priority(node: str) -> tuple[int, int, str]:
            near, loose = remaining[node], self.loose.get(node, set())
            harmless = node in may_collide or all(
                _is_beside_all(other, near, remaining) for other in near if other in loose
            )
            return 0 if harmless else len(near), -self.position.get(node, len(self.position)), node

        heap = sorted(priority(node) for node in remaining if not waiting[node])
        order = []
        while heap:
            node = heappop(heap)[2]
            if node not in remaining:
                continue
            order.append(node)
            near = remaining.pop(node)
            for other in near:
                remaining[other].remove(node)
            for other in earlier[node]:
                waiting[other] -= 1
            for other in near | earlier[node]:
                if not waiting[other]:
                    heappush(heap, priority(other))
        return [node for node in reversed(order) if node in self.position]

    def directed_along(self, order: Iterable[str]) -> Dag:
        """Return the graph in which each edge runs from its earlier end."""
        place = {node: index for index, node in enumerate(order)}
        return Dag(
            {
                node: [other for other in self._sorted(near) if place[other] < place[node]]
                for node, near in self.neighbours.items()
            }
        )

    def _sorted(self, nodes: Iterable[str]) -> Iterator[str]:
        return iter(sorted(nodes, key=self.position.__getitem__))


def _is_beside_all(node: str, nodes: set[str], neighbours: Mapping[str, set[str]]) -> bool:
    return len(nodes) <= len(neighbours[node]) + 1 and len(nodes - neighbours[node]) == 1
