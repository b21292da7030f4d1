"""Edges: from `edge` statements and table headers to an acyclic graph."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise, product

from bnspec.compiler.vocabulary import Doubts
from bnspec.diagnostics import Diagnostic, Problems, Span, names
from bnspec.graphs.dag import Dag
from bnspec.graphs.pdag import Pdag
from bnspec.graphs.search import cycles, strong_components
from bnspec.syntax import tree

# Where each edge is first written, in the order of the file.
Edges = dict[tuple[str, str], Span]


def edges_of(link: tree.Link, directed: bool = True) -> Iterator[tuple[tree.Name, tree.Name]]:
    """Yield the ends of each `->` or, if not `directed`, of each `--`."""
    for index, (tails, heads) in enumerate(pairwise(link.tiers)):
        if (index not in link.undirected) == directed:
            yield from product(tails, heads)


def add_edges(edges: Edges, pairs: Iterable[tuple[tree.Name, tree.Name]]) -> None:
    for tail, head in pairs:
        first, last = sorted((tail.span, head.span), key=lambda span: span.start)
        edges.setdefault((tail.text, head.text), first.to(last))


def cycle_errors(edges: Edges) -> list[Diagnostic]:
    spans = list(edges.values())
    return [
        names.cycle(spans[position], cycle, [edges[pair] for pair in pairwise(cycle)])
        for position, cycle in cycles(list(edges))
    ]


def distinct_undirected(undirected: Edges, edges: Edges, problems: Problems) -> Edges:
    """Return each undirected edge once, less any that joins a node to itself or has an arrow too."""
    found: Edges = {}
    for (one, other), span in undirected.items():
        if one == other:
            problems.add(names.cycle(span, [one]))
        elif arrow := edges.get((one, other)) or edges.get((other, one)):
            problems.add(names.duplicate(span, f"the edge between `{one}` and `{other}`", arrow))
        elif (other, one) not in found:
            found[one, other] = span
    return found


def directed_by_headers(undirected: Edges, headers: Mapping[str, tree.Cpt], problems: Problems) -> Edges:
    """Return the way in which the tables are written along each undirected edge, where one of its ends has a table."""
    parents = _parents_in(headers)
    found: Edges = {}
    for (one, other), span in undirected.items():
        ways = [(one, other), (other, one)]
        if named := [(tail, head) for tail, head in ways if tail in parents.get(head, ())]:
            found |= dict.fromkeys(named, span)
        elif one in headers and other in headers:
            problems.add(names.edge_in_neither_table(span, one, other))
        else:
            found |= {(tail, head): span for tail, head in ways if tail in headers}
    return found


def one_graph(nodes: Iterable[str], edges: Edges, undirected: Edges) -> Dag:
    """Return the graph of `edges`, which have no cycle, with a direction chosen for each other undirected one."""
    left = [(one, other) for one, other in undirected if (one, other) not in edges and (other, one) not in edges]
    if not left:
        return Dag.from_edges(nodes, edges)
    pattern = Pdag.of(nodes, edges, left)
    return pattern.directed_along(pattern.order())


def disagreements(edges: Edges, headers: Mapping[str, tree.Cpt], doubts: Doubts) -> Iterator[Diagnostic]:
    """Compare the edges with the headers of the tables.

    An edge that runs the wrong way is one mistake and not two, and one on a cycle has been reported already.
    """
    component = strong_components(edges)
    parents = _parents_in(headers)
    for child, cpt in headers.items():
        for parent in cpt.parents:
            if (parent.text, child) in edges or child in doubts or parent.text in doubts:
                continue
            if reverse := edges.get((child, parent.text)):
                yield names.edge_against_table(parent.span, parent.text, child, reverse)
            else:
                yield names.parent_without_edge(parent.span, parent.text, child)
    for (tail, head), span in edges.items():
        is_reversed = head in parents.get(tail, ()) and (head, tail) not in edges
        if head in headers and tail not in parents[head] and not is_reversed and component[tail] != component[head]:
            yield names.edge_without_parent(headers[head].header, tail, head, span)


def _parents_in(headers: Mapping[str, tree.Cpt]) -> dict[str, set[str]]:
    return {child: {parent.text for parent in cpt.parents} for child, cpt in headers.items()}
