"""Graphs as figures, where they are small enough to take in."""

from collections.abc import Collection, Iterable
from typing import Any

from bnspec.inference.network import Network
from bnspec.model.answers import Block, Figure, Sentence
from bnspec.model.values import Edge

MOST_NODES, MOST_EDGES = 45, 90


def figure(nodes: Collection[str], edges: Iterable[Edge], caption: Sentence | None = None, **styles: Any) -> Block:
    listed = list(edges) if len(nodes) <= MOST_NODES else []
    if len(nodes) > MOST_NODES or len(listed) > MOST_EDGES:
        return Sentence("too_large_to_draw", count=len(nodes))
    return Figure(list(nodes), listed, caption, **styles)


def network_figure(network: Network, caption: Sentence | None = None, near: Iterable[str] = (), **styles: Any) -> Block:
    """Of a large graph, only the nodes `near` the question are drawn, and the caption says so."""
    nodes: Collection[str] = network.states
    if len(nodes) > MOST_NODES and (part := set(near)):
        nodes = network.dag.ordered(part)
        caption = Sentence(
            "figure_part", caption=caption or Sentence("figure_graph"), count=len(part), total=len(network.states)
        )
    edges = (edge for edge in network.edges() if edge.tail in nodes and edge.head in nodes)
    return figure(nodes, edges, caption, hidden=network.annotations.hidden, **styles)
