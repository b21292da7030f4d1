"""Questions that the graph answers without any numbers."""

from collections.abc import Sequence
from itertools import islice

from bnspec.graphs import equivalence, separators
from bnspec.graphs.dag import Dag
from bnspec.inference.network import Network
from bnspec.model.answers import Block, Sentence, Table, View
from bnspec.model.errors import TooLargeError
from bnspec.model.values import Edge, Factorization, OrderedSet
from bnspec.questions.learnt import edge_result
from bnspec.questions.signature import GRAPHS, Kind, Request, Result, Takes, function

# The Markov condition names nearly every pair of variables.
MAX_MARKOV_NODES = 3_000


def _dag(request: Request) -> Dag:
    network: Network = request.subject
    return network.dag


@function("parents(X)", GRAPHS, Takes.NODE_LIST, returns=Kind.SET)
def parents(request: Request, nodes: Sequence[str]) -> OrderedSet[str]:
    """The nodes with an edge into X."""
    return _dag(request).ordered(_dag(request).parents_of(nodes))


@function("children(X)", GRAPHS, Takes.NODE_LIST, returns=Kind.SET)
def children(request: Request, nodes: Sequence[str]) -> OrderedSet[str]:
    """The nodes with an edge from X."""
    return _dag(request).ordered(_dag(request).children_of(nodes))


@function("ancestors(X)", GRAPHS, Takes.NODE_LIST, returns=Kind.SET)
def ancestors(request: Request, nodes: Sequence[str]) -> OrderedSet[str]:
    """The nodes with a directed path to X."""
    return _dag(request).ordered(_dag(request).ancestors(nodes))


@function("descendants(X)", GRAPHS, Takes.NODE_LIST, returns=Kind.SET)
def descendants(request: Request, nodes: Sequence[str]) -> OrderedSet[str]:
    """The nodes with a directed path from X."""
    return _dag(request).ordered(_dag(request).descendants(nodes))


@function("blanket(X)", GRAPHS, Takes.NODE_LIST, returns=Kind.SET)
def blanket(request: Request, nodes: Sequence[str]) -> OrderedSet[str]:
    """The Markov blanket: parents, children, and the children's other parents."""
    return _dag(request).ordered(_dag(request).blanket(nodes))


@function("separator(X, Y)", GRAPHS, Takes.NODES, Takes.NODES, returns=Kind.SET)
def separator(request: Request, xs: Sequence[str], ys: Sequence[str]) -> OrderedSet[str] | None:
    """A smallest set that d-separates X from Y, or `none`. It holds no hidden variable."""
    return separators.separator(_dag(request), xs, ys, request.subject.annotations.hidden)


@function("adjustment(X, Y)", GRAPHS, Takes.NODES, Takes.NODES, returns=Kind.SET)
def adjustment(request: Request, causes: Sequence[str], effects: Sequence[str]) -> OrderedSet[str] | None:
    """A smallest set that blocks every back-door path from X to Y and holds no descendant of X, or `none`.
    It holds no hidden variable."""
    return separators.adjustment(_dag(request), causes, effects, request.subject.annotations.hidden)


@function("independencies()", GRAPHS, returns=Kind.SET)
def independencies(request: Request) -> OrderedSet[object]:
    """The Markov condition: each node is independent of its other non-descendants, given its parents."""
    dag = _dag(request)
    if len(dag.parents) > MAX_MARKOV_NODES:
        raise TooLargeError("nodes", len(dag.parents), MAX_MARKOV_NODES, "ask `dsep` about the pairs that matter")
    return OrderedSet(dag.markov_condition())


@function("edges()", GRAPHS, returns=Kind.SET)
def edges(request: Request) -> Result:
    """The edges. In a learnt graph, those that the data cannot direct have no arrow."""
    graph = request.subject
    return edge_result(graph) if graph.is_learnt else Result(graph.edges())


@function("colliders()", GRAPHS, returns=Kind.SET)
def colliders(request: Request) -> Result:
    """The nodes at which two arrows meet."""
    dag = _dag(request)

    def explain(view: View) -> list[Block]:
        triples = islice(dag.colliders(), view.rows)
        rows = [
            (dag.trail([a, b, c]), Sentence("shielded" if dag.adjacent(a, c) else "unshielded")) for a, b, c in triples
        ]
        total = sum(len(its) * (len(its) - 1) // 2 for its in dag.parents.values())
        return [Table(("collider", "kind"), rows, total)] if rows else []

    return Result(OrderedSet(node for node, its in dag.parents.items() if len(its) > 1), explain)


@function("cpdag()", GRAPHS, returns=Kind.SET)
def cpdag(request: Request) -> OrderedSet[Edge]:
    """The edges, with an arrow only where all Markov equivalent graphs agree."""
    graph = request.subject
    return OrderedSet(graph.edges()) if graph.is_learnt else equivalence.cpdag(graph.dag).edges()


@function("equivalents()", GRAPHS, returns=Kind.SET)
def equivalents(request: Request) -> OrderedSet[OrderedSet[Edge]]:
    """Every Markov equivalent graph, this one included, as a set of edges."""
    return OrderedSet(equivalence.equivalents(_dag(request)))


@function("equivalent(g, h)", (), Takes.GRAPH, Takes.GRAPH, returns=Kind.TRUTH)
def equivalent(_: Request, one: Network, other: Network) -> bool:
    """Whether two graphs have the same nodes, skeleton and unshielded colliders. `network` is the file's own."""
    return equivalence.equivalent(one.dag, other.dag)


@function("factorization()", GRAPHS, returns=Kind.SET)
def factorization(request: Request) -> Factorization:
    """The joint distribution as a product, parents first."""
    return _dag(request).factorization()


@function("parameters()", GRAPHS, returns=Kind.NUMBER)
def parameters(request: Request) -> int:
    """The number of free parameters. A node without a `var` counts as true/false."""
    return _dag(request).parameters(request.subject.states)
