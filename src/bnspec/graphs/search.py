"""Searches over any directed graph, given as each node's successors."""

from collections import deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import TypeVar

N = TypeVar("N", bound=Hashable)


def reachable(starts: Iterable[N], successors: Callable[[N], Iterable[N]]) -> set[N]:
    """Return `starts` and all that can be reached from them.

    >>> sorted(reachable(["Wet"], {"Rain": [], "Wet": ["Rain"], "Slip": ["Wet"]}.__getitem__))
    ['Rain', 'Wet']
    """
    found = set(starts)
    pending = list(found)
    while pending:
        for node in successors(pending.pop()):
            if node not in found:
                found.add(node)
                pending.append(node)
    return found


def shortest_path(
    starts: Iterable[N], successors: Callable[[N], Iterable[N]], is_goal: Callable[[N], bool]
) -> list[N] | None:
    came_from: dict[N, N] = {start: start for start in starts}
    pending = deque(came_from)
    while pending:
        node = pending.popleft()
        if is_goal(node):
            path = [node]
            while came_from[path[-1]] != path[-1]:
                path.append(came_from[path[-1]])
            return path[::-1]
        for following in successors(node):
            if following not in came_from:
                came_from[following] = node
                pending.append(following)
    return None


def postorder(nodes: Iterable[N], successors: Callable[[N], Iterable[N]]) -> list[N]:
    """List each node after its successors, as far as cycles allow."""
    order: list[N] = []
    seen: set[N] = set()
    stack: list[tuple[N | None, Iterator[N]]] = [(None, iter(nodes))]
    while stack:
        for node in stack[-1][1]:
            if node not in seen:
                seen.add(node)
                stack.append((node, iter(successors(node))))
                break
        else:
            done = stack.pop()[0]
            if done is not None:
                order.append(done)
    return order


def connected_components(nodes: Iterable[N], edges: Iterable[tuple[N, N]]) -> dict[N, N]:
    """Map each node to the first of those that it is joined to, whichever way the edges run."""
    neighbours: dict[N, list[N]] = {node: [] for node in nodes}
    for one, other in edges:
        neighbours[one].append(other)
        neighbours[other].append(one)
    component: dict[N, N] = {}
    for node in neighbours:
        if node not in component:
            component.update(dict.fromkeys(reachable([node], neighbours.__getitem__), node))
    return component


def strong_components(edges: Iterable[tuple[N, N]]) -> Mapping[N, N]:
    """Map each node to a representative of its component (Kosaraju). An edge inside a component is on a cycle."""
    successors: dict[N, list[N]] = {}
    predecessors: dict[N, list[N]] = {}
    for tail, head in edges:
        successors.setdefault(tail, []).append(head)
        predecessors.setdefault(head, []).append(tail)
    component: dict[N, N] = {}
    for root in reversed(postorder(successors, lambda node: successors.get(node, ()))):
        if root not in component:
            members = reachable([root], lambda node: (p for p in predecessors.get(node, ()) if p not in component))
            component.update(dict.fromkeys(members, root))
    return component


def cycles(edges: Sequence[tuple[N, N]]) -> Iterator[tuple[int, list[N]]]:
    """Yield the position of each edge that closes a cycle with earlier ones, and that cycle, from the edge's head.

    A cycle that shares an edge with one already given is passed over, since that edge may be the only mistake.

    >>> list(cycles([("A", "B"), ("B", "C"), ("C", "A")]))
    [(2, ['A', 'B', 'C'])]
    """
    component = strong_components(edges)
    successors: dict[N, list[N]] = {node: [] for node in component}
    entered: set[N] = set()
    blamed: set[tuple[N, N]] = set()
    for position, (tail, head) in enumerate(edges):
        if component[tail] != component[head]:
            continue
        can_close = tail in entered or tail == head
        if can_close and (cycle := shortest_path([head], successors.__getitem__, tail.__eq__)):
            if blamed.isdisjoint(pairwise(cycle)):
                blamed.update(pairwise(cycle))
                yield position, cycle
        else:
            successors[tail].append(head)
            entered.add(head)
