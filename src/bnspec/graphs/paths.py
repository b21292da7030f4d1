"""The paths between two sets of nodes, and what opens or blocks each. They explain a d-separation, never decide it."""

from collections.abc import Collection, Iterator
from heapq import heappop, heappush
from itertools import islice, pairwise
from typing import NamedTuple

from bnspec.graphs.dag import Dag
from bnspec.graphs.search import shortest_path
from bnspec.graphs.separation import open_path
from bnspec.model.errors import TooLargeError
from bnspec.model.values import Trail

MAX_PATHS = 5_000


class Junction(NamedTuple):
    """A middle node of a path. `observed` is the node itself if given, or the descendant that opens a collider."""

    node: str
    shape: str
    observed: str | None

    @property
    def is_open(self) -> bool:
        return (self.shape == "collider") == (self.observed is not None)


class Path(NamedTuple):
    trail: Trail
    junctions: list[Junction]

    @property
    def is_open(self) -> bool:
        return all(junction.is_open for junction in self.junctions)


def list_paths(
    dag: Dag, xs: Collection[str], ys: Collection[str], given: Collection[str], most: int
) -> tuple[list[Path], bool]:
    """Return up to `most` of the shortest paths, open ones first, and whether those are all that there are.

    If any path is open, the list holds one, however long it is.
    """
    witness = open_path(dag, xs, ys, given)
    found = list(islice(_simple_paths(dag, xs, ys), min(most, MAX_PATHS) + 1))
    if most > MAX_PATHS < len(found):
        raise TooLargeError("paths", None, MAX_PATHS, "lower `top`")
    complete = len(found) <= most
    if witness and witness not in found[:most]:
        found.insert(0, witness)
    openers = _nearest_observed(dag, given)
    paths = [_describe(dag, nodes, openers) for nodes in found[:most]]
    return sorted(paths, key=lambda path: not path.is_open), complete


def _simple_paths(dag: Dag, xs: Collection[str], ys: Collection[str]) -> Iterator[list[str]]:
    """Yield paths by rising length (Yen 1971, with Lawler's partition), so that no dead end is ever explored twice."""
    starts, goals = list(xs), set(ys)
    # Each entry is the best path that shares `fixed` nodes with its parent and then avoids the `barred` ones.
    pending: list[tuple[int, list[str], int, frozenset[str]]] = []

    def branch(path: list[str], fixed: int, used: set[str], barred: frozenset[str]) -> None:
        def neighbours(node: str) -> Iterator[str]:
            return (other for other in (*dag.parents[node], *dag.children[node]) if other not in used)

        first = neighbours(path[fixed - 1]) if fixed else starts
        if rest := shortest_path([node for node in first if node not in barred], neighbours, goals.__contains__):
            heappush(pending, (fixed + len(rest), path[:fixed] + rest, fixed, barred))

    branch([], 0, set(starts), frozenset())
    while pending:
        _, path, fixed, barred = heappop(pending)
        yield path
        used = {*starts, *path[:fixed]}
        for index in range(fixed, len(path)):
            branch(path, index, used, (barred if index == fixed else frozenset()) | {path[index]})
            used.add(path[index])


def _nearest_observed(dag: Dag, given: Collection[str]) -> dict[str, str]:
    """Map each given node, and each ancestor of one, to the nearest given node at or below it."""
    nearest = {node: node for node in given}
    pending = list(nearest)
    for node in pending:
        for parent in dag.parents[node]:
            if parent not in nearest:
                nearest[parent] = nearest[node]
                pending.append(parent)
    return nearest


def _describe(dag: Dag, nodes: list[str], openers: dict[str, str]) -> Path:
    trail = dag.trail(nodes)
    junctions = []
    for node, (arrives, leaves) in zip(nodes[1:-1], pairwise(trail.forward), strict=True):
        shape = "chain" if arrives == leaves else "collider" if arrives else "fork"
        opener = openers.get(node)
        junctions.append(Junction(node, shape, opener if shape == "collider" or opener == node else None))
    return Path(trail, junctions)
