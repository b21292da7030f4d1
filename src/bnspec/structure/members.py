"""Choosing one graph of a class by the data, so that the names of the variables decide nothing."""

from collections.abc import Collection

from bnspec.data.counting import tallies
from bnspec.data.store import Data
from bnspec.graphs.dag import Dag
from bnspec.graphs.graph_class import arrows_besides
from bnspec.graphs.pdag import Pair, Pdag
from bnspec.graphs.search import connected_components
from bnspec.inference.network import Network
from bnspec.model.values import OrderedSet


def member_by_data(graph: Network, data: Data, free: Collection[Pair]) -> Dag:
    """Direct the `free` edges away from the variables that the most rows have. The counts of states break a tie."""
    if not free:
        return graph.dag
    ends = list(dict.fromkeys(end for pair in free for end in pair))
    counted = zip(ends, tallies(data, [[end] for end in ends]), strict=True)
    keys = {end: (found.left_out, sorted(found.counts.tolist())) for end, found in counted}
    held = arrows_besides(graph.dag, free)
    pattern = Pdag.of(sorted(graph.states, key=lambda node: keys.get(node, (0, []))), held, free)
    chosen = pattern.directed_along(pattern.order(may_collide=graph.graph_class.in_conflict)).parents
    return Dag(
        {node: its if set(its) == set(chosen[node]) else chosen[node] for node, its in graph.dag.parents.items()}
    )


def member_to_fit(graph: Network, data: Data, written: Collection[str]) -> Dag:
    """Return the graph along which to estimate the tables.

    Each table is estimated from the rows that have its variables, so with missing values the choice matters. From
    the complete variables to the others, no value is wasted where the gaps nest.
    """
    free = [(a, b) for a, b in graph.undirected if a not in written and b not in written]
    component = connected_components(dict.fromkeys(end for pair in free for end in pair), free)
    counted = zip(component, tallies(data, [[end] for end in component]), strict=True)
    with_gaps = {component[end] for end, found in counted if found.left_out}
    return member_by_data(graph, data, OrderedSet(pair for pair in free if component[pair[0]] in with_gaps))
