"""D-separation, by reachability."""

from collections.abc import Collection, Iterator

from bnspec.graphs.dag import Dag
from bnspec.graphs.search import shortest_path
from bnspec.model.errors import require_disjoint, require_known

# A node, and whether the path reached it along an arrow that points into it.
_Visit = tuple[str, bool]


def d_separated(dag: Dag, xs: Collection[str], ys: Collection[str], given: Collection[str]) -> bool:
    """Say whether `given` blocks every path between `xs` and `ys`, in O(nodes + edges).

    Raises `UnknownNameError`, and `RepeatedVariableError` if the three sets overlap.

    >>> collider = Dag({"A": [], "C": [], "B": ["A", "C"]})
    >>> d_separated(collider, ["A"], ["C"], []), d_separated(collider, ["A"], ["C"], ["B"])
    (True, False)
    """
    if len(xs) == len(ys) == 1 and dag.ancestry:
        (x,), (y,) = xs, ys
        return dag.ancestry.separated(x, y, given)
    return open_path(dag, xs, ys, given) is None


def open_path(dag: Dag, xs: Collection[str], ys: Collection[str], given: Collection[str]) -> list[str] | None:
    """Return a shortest path that `given` leaves open, if there is one.

    A path passes a chain or fork whose middle is not given, and a collider that is given or has a
    given descendant (Geiger, Verma and Pearl 1990). Each node is visited at most once from each direction.
    """
    require_known(dag.parents, *xs, *ys, *given)
    require_disjoint(xs, ys, given)
    observed, goals = set(given), set(ys)
    open_colliders = dag.ancestral_set(observed)

    def onward(visit: _Visit) -> Iterator[_Visit]:
        node, from_parent = visit
        if node not in observed:
            yield from ((child, True) for child in dag.children[node])
        if node in open_colliders if from_parent else node not in observed:
            yield from ((parent, False) for parent in dag.parents[node])

    path = shortest_path([(x, False) for x in xs], onward, lambda visit: visit[0] in goals)
    return [node for node, _ in path] if path else None
