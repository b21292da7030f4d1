"""The graphs that one stands for, when some of its edges have no direction."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from bnspec.graphs.dag import Dag
from bnspec.graphs.pdag import Pair, Pdag
from bnspec.graphs.search import connected_components, cycles, reachable
from bnspec.graphs.separation import open_path
from bnspec.model.errors import TooLargeError

# Nodes and edges, summed over the graphs that one question looks at.
MAX_COMPARED_SIZE = 500_000

# Gives the undirected edges of a pattern on which an answer may still depend.
Undecided = Callable[[Pdag], Iterable[Pair]]


class Member(NamedTuple):
    """One graph of a class, and the arrows that were chosen to reach it."""

    dag: Dag
    chosen: tuple[Pair, ...]


class GraphClass:
    """Every way to direct the `undirected` edges of `dag` that makes no cycle and no new unshielded collider.

    These are Markov equivalent (Meek 1995). But PC can leave edges undirected because the evidence on them
    *conflicts*, and then no such way exists, or one direction is ruled out. Those edges, and the undirected
    ones joined to them, may run either way that makes no cycle.
    """

    def __init__(self, dag: Dag, undirected: Collection[Pair]) -> None:
        self.dag = dag
        self.pattern = Pdag.of(dag.parents, arrows_besides(dag, undirected), undirected)

    @cached_property
    def in_conflict(self) -> set[str]:
        """The ends of the edges that may run either way."""
        pattern, parents = self.pattern, self.dag.parents
        component = connected_components(parents, pattern.undirected)
        faulty = {
            component[head]
            for head, tails in pattern.loose.items()
            for tail in tails
            if pattern.is_compelled(tail, head)
            or (tail in parents[head] and not {*parents[head]} - {tail} <= pattern.neighbours[tail])
        }
        return {node for node in parents if component[node] in faulty}

    def other_members(self, undecided: Undecided) -> Iterator[Member]:
        """Yield at least one graph for each other way to direct the edges that matter. Raises `TooLargeError`."""
        frozen = set(self.conflicts(self.pattern))
        limit = max(MAX_COMPARED_SIZE // (len(self.dag.parents) + sum(map(len, self.dag.parents.values()))), 20)
        pending: list[tuple[Pdag, tuple[Pair, ...]]] = [(self.pattern, ())]
        for _ in range(limit):
            if not pending:
                return
            pattern, chosen = pending.pop()
            if chosen:
                pattern = pattern.copy()
                pattern.orient(*chosen[-1])
                pattern.propagate(frozen)
                if frozen and any(cycles(list(pattern.directed))):
                    continue
            edge = next(iter(undecided(pattern)), None)
            turned = [tail not in self.dag.parents[head] for tail, head in chosen]
            # Most answers change at the first edge that is turned, long before every choice has been made.
            if any(turned) and (turned[-1] or edge is None):
                yield Member(self._completed(pattern), chosen)
            if edge:
                # The direction that `dag` does not have comes first, since it is the likelier to change the answer.
                held = edge if edge[0] in self.dag.parents[edge[1]] else edge[::-1]
                pending += [(pattern, (*chosen, held)), (pattern, (*chosen, held[::-1]))]
        advice = "direct some of the undirected edges near the variables of this question"
        raise TooLargeError("ways to direct its edges", None, limit, advice)

    def _completed(self, pattern: Pdag) -> Dag:
        """Direct the remaining edges, as `dag` does where that can be."""
        in_order = Pdag.of(self.dag.topological_order, pattern.directed, pattern.undirected)
        return pattern.directed_along(in_order.order(may_collide=self.in_conflict))

    def conflicts(self, pattern: Pdag, near: Iterable[str] | None = None) -> list[Pair]:
        """Return the edges in conflict that have no direction yet: all, or those at some nodes."""
        return edges_at(pattern, self.in_conflict.intersection(pattern.position if near is None else near))

    def conflicts_above(self, pattern: Pdag, nodes: Iterable[str], cut: Collection[str] = ()) -> list[Pair]:
        """Return those at any node that could be an ancestor of `nodes`, if nothing led into the `cut` ones."""
        if not self.in_conflict:
            return []
        above = reachable(nodes, lambda node: () if node in cut else pattern.parents[node] | pattern.loose[node])
        return self.conflicts(pattern, above)

    def conflicts_between(
        self, pattern: Pdag, xs: Sequence[str], ys: Sequence[str], given: Sequence[str]
    ) -> list[Pair]:
        """Return those that could decide a d-separation. An added arrow can open a path, and never closes one."""
        edges = self.conflicts_above(pattern, [*xs, *ys, *given])
        if not edges:
            return []
        sure = [
            (parent, node)
            for node, parents in self.dag.parents.items()
            for parent in (pattern.parents[node] if node in self.in_conflict else parents)
        ]
        if open_path(Dag.from_edges(pattern.position, sure), xs, ys, given):
            return []
        possible = [*sure, *edges, *(edge[::-1] for edge in edges)]
        path = open_path(Dag.from_edges(pattern.position, possible), xs, ys, given)
        return sorted(edges, key=lambda edge: not set(edge).issubset(path)) if path else []

    def edges_that_may_collide(self, pattern: Pdag) -> Iterator[Pair]:
        """Yield the undirected edges that could make a collider of a node which is not one for sure."""
        for node, loose in pattern.loose.items():
            ends = pattern.parents[node] | loose
            if len(pattern.parents[node]) < 2 <= len(ends) and (
                node in self.in_conflict or any(not ends.isdisjoint(pattern.neighbours[end]) for end in loose)
            ):
                yield from edges_at(pattern, [node])


def arrows_besides(dag: Dag, undirected: Collection[Pair]) -> list[Pair]:
    return [(a, b) for a, b, _ in dag.edges() if (a, b) not in undirected and (b, a) not in undirected]


def edges_at(pattern: Pdag, nodes: Iterable[str]) -> list[Pair]:
    """Return the undirected edges that touch these nodes, in the order of declaration."""
    place = pattern.position.__getitem__
    pairs = {
        (min(node, other, key=place), max(node, other, key=place)) for node in nodes for other in pattern.loose[node]
    }
    return sorted(pairs, key=lambda pair: (place(pair[0]), place(pair[1])))


def edges_beyond(pattern: Pdag, nodes: Sequence[str], downward: bool) -> list[Pair]:
    """Return the undirected edges that could add to the ancestors of `nodes`, or to their descendants."""
    onward = pattern.children if downward else pattern.parents
    sure = reachable((other for node in nodes for other in onward[node]), onward.__getitem__)
    sources = sure.union(nodes)
    return [
        (one, other)
        for one, other in edges_at(pattern, sources)
        if (one in sources and other not in sure) or (other in sources and one not in sure)
    ]
