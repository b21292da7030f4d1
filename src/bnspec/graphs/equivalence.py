"""Markov equivalence: the graphs that no data can tell apart."""

from collections.abc import Iterator

from bnspec.graphs.dag import Dag
from bnspec.graphs.pdag import Pdag
from bnspec.model.errors import TooLargeError
from bnspec.model.values import Edge, OrderedSet

MAX_EQUIVALENTS = 10_000
MAX_LISTED_EDGES = 1_000_000


def cpdag(dag: Dag) -> Pdag:
    """Return the skeleton, with an arrow wherever all equivalent graphs agree (Verma and Pearl 1990).

    >>> cpdag(Dag({"A": [], "B": ["A"], "C": ["B"]})).undirected
    {('A', 'B'), ('B', 'C')}
    """
    pattern = Pdag(dag.parents, (edge[:2] for edge in dag.edges()))
    for node, parents in dag.parents.items():
        for parent in parents:
            if any(other != parent and other not in pattern.neighbours[parent] for other in parents):
                pattern.orient(parent, node)
    pattern.propagate()
    return pattern


def equivalents(dag: Dag) -> Iterator[OrderedSet[Edge]]:
    """Yield every graph of the class. After propagation either arrow on a loose edge is safe, so no branch is lost."""
    pending = [cpdag(dag)]
    edges = sum(map(len, dag.parents.values()))
    limit = min(MAX_EQUIVALENTS, MAX_LISTED_EDGES // max(edges, 1))
    found = 0
    while pending:
        # Each loose edge can be turned on its own, so it stands for at least one more graph.
        loose = pending[-1].undirected
        if found + len(loose) >= limit:
            raise TooLargeError("equivalent graphs", None, limit, "ask for `cpdag()`, which describes them all")
        pattern = pending.pop()
        if not loose:
            found += 1
            yield pattern.edges()
            continue
        one, other = next(iter(loose))
        for tail, head in ((other, one), (one, other)):
            branch = pattern.copy()
            branch.orient(tail, head)
            branch.propagate()
            pending.append(branch)
