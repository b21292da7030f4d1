"""Edges: from `edge` statements and table headers to an acyclic graph."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise, product

from bnspec.compiler.vocabulary import Doubts
from bnspec.diagnostics import Diagnostic, Span, names
from bnspec.graphs.search import cycles, strong_components
from bnspec.syntax import tree

# Where each edge is first written, in the order of the file.
Edges = dict[tuple[str, str], Span]


def edges_of(link: tree.Link) -> Iterator[tuple[tree.Name, tree.Name]]:
    return (pair for tails, heads in pairwise(link.tiers) for pair in product(tails, heads))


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


def disagreements(edges: Edges, headers: Mapping[str, tree.Cpt], doubts: Doubts) -> Iterator[Diagnostic]:
    """Compare the edges with the headers of the tables.

    An edge that runs the wrong way is one mistake and not two, and one on a cycle has been reported already.
    """
    component = strong_components(edges)
    parents = {child: {parent.text for parent in cpt.parents} for child, cpt in headers.items()}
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
