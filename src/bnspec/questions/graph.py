"""Questions that the graph answers without any numbers."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import islice
from typing import TypeVar

from bnspec.graphs import equivalence, separators
from bnspec.graphs.agreement import agreed
from bnspec.graphs.dag import Dag
from bnspec.graphs.graph_class import GraphClass, edges_at, edges_beyond
from bnspec.graphs.pdag import Pair, Pdag
from bnspec.inference.network import Network
from bnspec.model.answers import Block, Sentence, Table, View
from bnspec.model.errors import TooLargeError
from bnspec.model.values import Edge, Factorization, OrderedSet
from bnspec.questions.learnt import edge_result
from bnspec.questions.signature import GRAPHS, Kind, Request, Result, Takes, function

T = TypeVar("T")
# The Markov condition names nearly every pair of variables.
MAX_MARKOV_NODES = 3_000


def _agreed(request: Request, undecided: Callable[[GraphClass, Pdag], Iterable[Pair]], answer: Callable[[Dag], T]) -> T:
    """Put a question to the graph or, if some edges have no direction, to every graph that it stands for."""
    network: Network = request.subject
    if not network.undirected:
        return answer(network.dag)
    return agreed(network.graph_class, partial(undecided, network.graph_class), answer)


@function("parents(X)", GRAPHS, Takes.NODE_LIST, returns=Kind.SET)
def parents(request: Request, nodes: Sequence[str]) -> OrderedSet[str]:
    """The nodes with an edge into X."""
    return _agreed(request, lambda _, pattern: edges_at(pattern, nodes), lambda dag: dag.ordered(dag.parents_of(nodes)))


@function("children(X)", GRAPHS, Takes.NODE_LIST, returns=Kind.SET)
def children(request: Request, nodes: Sequence[str]) -> OrderedSet[str]:
    """The nodes with an edge from X."""
    return _agreed(
        request, lambda _, pattern: edges_at(pattern, nodes), lambda dag: dag.ordered(dag.children_of(nodes))
    )


@function("ancestors(X)", GRAPHS, Takes.NODE_LIST, returns=Kind.SET)
def ancestors(request: Request, nodes: Sequence[str]) -> OrderedSet[str]:
    """The nodes with a directed path to X."""
    return _agreed(
        request,
        lambda _, pattern: edges_beyond(pattern, nodes, downward=False),
        lambda dag: dag.ordered(dag.ancestors(nodes)),
    )


@function("descendants(X)", GRAPHS, Takes.NODE_LIST, returns=Kind.SET)
def descendants(request: Request, nodes: Sequence[str]) -> OrderedSet[str]:
    """The nodes with a directed path from X."""
    return _agreed(
        request,
        lambda _, pattern: edges_beyond(pattern, nodes, downward=True),
        lambda dag: dag.ordered(dag.descendants(nodes)),
    )


@function("blanket(X)", GRAPHS, Takes.NODE_LIST, returns=Kind.SET)
def blanket(request: Request, nodes: Sequence[str]) -> OrderedSet[str]:
    """The Markov blanket: parents, children, and the children's other parents."""

    def undecided(graphs: GraphClass, pattern: Pdag) -> list[Pair]:
        return graphs.conflicts(pattern, set(nodes).union(*(pattern.children[node] for node in nodes)))

    return _agreed(request, undecided, lambda dag: dag.ordered(dag.blanket(nodes)))


@function("separator(X, Y)", GRAPHS, Takes.NODES, Takes.NODES, returns=Kind.SET)
def separator(request: Request, xs: Sequence[str], ys: Sequence[str]) -> OrderedSet[str] | None:
    """A smallest set that d-separates X from Y, or `none`. It holds no hidden variable."""
    return _agreed(
        request,
        lambda graphs, pattern: graphs.conflicts_above(pattern, [*xs, *ys]),
        lambda dag: separators.separator(dag, xs, ys, request.subject.annotations.hidden),
    )


@function("adjustment(X, Y)", GRAPHS, Takes.NODES, Takes.NODES, returns=Kind.SET)
def adjustment(request: Request, causes: Sequence[str], effects: Sequence[str]) -> OrderedSet[str] | None:
    """A smallest set that blocks every back-door path from X to Y and holds no descendant of X, or `none`.
    It holds no hidden variable."""

    def undecided(graphs: GraphClass, pattern: Pdag) -> list[Pair]:
        edges = edges_at(pattern, causes) + graphs.conflicts_above(pattern, [*causes, *effects])
        # No descendant of a single cause is ever needed, so it does not matter which nodes those are.
        return edges if len(causes) == 1 else edges + edges_beyond(pattern, causes, downward=True)

    hidden = request.subject.annotations.hidden
    return _agreed(request, undecided, lambda dag: separators.adjustment(dag, causes, effects, hidden))


@function("independencies()", GRAPHS, returns=Kind.SET)
def independencies(request: Request) -> OrderedSet[object]:
    """The Markov condition: each node is independent of its other non-descendants, given its parents."""
    if (size := len(request.subject.states)) > MAX_MARKOV_NODES:
        raise TooLargeError("nodes", size, MAX_MARKOV_NODES, "ask `dsep` about the pairs that matter")
    return _agreed(request, GraphClass.conflicts, lambda dag: OrderedSet(dag.markov_condition()))


@function("edges()", GRAPHS, returns=Kind.SET)
def edges(request: Request) -> Result:
    """The edges. Those that the data cannot direct, or that are written with `--`, have no arrow."""
    graph = request.subject
    return edge_result(graph) if graph.is_learnt else Result(graph.edges())


@function("colliders()", GRAPHS, returns=Kind.SET)
def colliders(request: Request) -> Result:
    """The nodes at which two arrows meet."""
    network = request.subject
    dag = Dag.from_edges(network.states, network.directed) if network.undirected else network.dag

    def explain(view: View) -> list[Block]:
        triples = islice(dag.colliders(), view.rows)
        rows = [
            (dag.trail([a, b, c]), Sentence("shielded" if network.dag.adjacent(a, c) else "unshielded"))
            for a, b, c in triples
        ]
        total = sum(len(its) * (len(its) - 1) // 2 for its in dag.parents.values())
        return [Table(("collider", "kind"), rows, total)] if rows else []

    def meeting(member: Dag) -> OrderedSet[str]:
        return OrderedSet(node for node, its in member.parents.items() if len(its) > 1)

    return Result(_agreed(request, GraphClass.edges_that_may_collide, meeting), explain)


@function("cpdag()", GRAPHS, returns=Kind.SET)
def cpdag(request: Request) -> OrderedSet[Edge]:
    """The edges, with an arrow only where all Markov equivalent graphs agree."""
    graph: Network = request.subject
    return graph.edges() if graph.is_learnt else graph.equivalence_class()


@function("equivalents()", GRAPHS, returns=Kind.SET)
def equivalents(request: Request) -> OrderedSet[OrderedSet[Edge]]:
    """Every Markov equivalent graph, this one included, as a set of edges."""
    return _agreed(request, GraphClass.conflicts, lambda dag: OrderedSet(equivalence.equivalents(dag)))


@function("equivalent(g, h)", (), Takes.GRAPH, Takes.GRAPH, returns=Kind.TRUTH)
def equivalent(_: Request, one: Network, other: Network) -> bool:
    """Whether two graphs have the same nodes, skeleton and unshielded colliders. `network` is the file's own."""
    return one.is_equivalent_to(other)


@function("factorization()", GRAPHS, returns=Kind.SET)
def factorization(request: Request) -> Factorization:
    """The joint distribution as a product, parents first."""
    return _agreed(request, lambda _, pattern: pattern.undirected, Dag.factorization)


@function("parameters()", GRAPHS, returns=Kind.NUMBER)
def parameters(request: Request) -> int:
    """The number of free parameters. A node without a `var` counts as true/false."""
    return _agreed(request, GraphClass.conflicts, lambda dag: dag.parameters(request.subject.states))
