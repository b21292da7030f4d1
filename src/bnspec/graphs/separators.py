"""Smallest separating and adjustment sets, as minimum vertex cuts (Acid and de Campos 1996)."""

from collections.abc import Collection, Iterator
from itertools import pairwise

from bnspec.graphs.dag import Dag
from bnspec.graphs.search import reachable, shortest_path, strong_components
from bnspec.model.errors import require_disjoint
from bnspec.model.values import OrderedSet

# A variable is split into an entrance and an exit, joined by an arc that carries one unit of flow.
# A family is a hub that joins its members, which stands for the clique of the moral graph.
_Port = tuple[str, str]
_SOURCE, _SINK = ("source", ""), ("sink", "")


def separator(
    dag: Dag, xs: Collection[str], ys: Collection[str], barred: Collection[str] = ()
) -> OrderedSet[str] | None:
    """Return a smallest set, without `barred` nodes, that d-separates `xs` from `ys`, or None if there is none.

    Among sets of that size, the one whose members come first in the declaration wins.

    >>> separator(Dag({"A": [], "B": ["A"], "C": ["B"], "D": ["C"]}), ["A"], ["D"])
    {'B'}
    """
    require_disjoint(xs, ys)
    nodes = dag.ordered(dag.ancestral_set([*xs, *ys]))
    free = [node for node in nodes if node not in xs and node not in ys and node not in barred]
    residual = _flow_network(dag, nodes, free, xs, ys)

    def onward(port: _Port) -> Iterator[_Port]:
        return (other for other, room in residual[port].items() if room)

    flow = 0
    while path := shortest_path([_SOURCE], onward, _SINK.__eq__):
        flow += 1
        if flow > len(free):
            return None
        for tail, head in pairwise(path):
            residual[tail][head] -= 1
            residual[head][tail] += 1

    # The minimum cuts are the closed sets of the residual graph (Picard and Queyranne 1980). Choosing a node
    # ties its entrance to the source and its exit to the sink, and what is still closed then stays a minimum cut.
    component = strong_components((port, other) for port in residual for other in onward(port))
    near = reachable([_SOURCE], onward)
    exits: set[_Port] = {_SINK}
    chosen: list[str] = []
    for node in free:
        entrance, exit_ = ("in", node), ("out", node)
        if len(chosen) == flow or exit_ in near or component[entrance] == component[exit_] or residual[entrance][exit_]:
            continue
        gained = reachable([entrance], lambda port: (other for other in onward(port) if other not in near))
        if exit_ not in gained and gained.isdisjoint(exits):
            near.update(gained)
            exits.add(exit_)
            chosen.append(node)
    return OrderedSet(chosen)


def adjustment(
    dag: Dag, causes: Collection[str], effects: Collection[str], barred: Collection[str] = ()
) -> OrderedSet[str] | None:
    """Return a smallest set that meets Pearl's back-door criterion, or None if there is none."""
    back_doors = Dag({node: [p for p in parents if p not in causes] for node, parents in dag.parents.items()})
    return separator(back_doors, causes, effects, dag.descendants(causes).union(barred))


def _flow_network(
    dag: Dag, nodes: Collection[str], free: Collection[str], xs: Collection[str], ys: Collection[str]
) -> dict[_Port, dict[_Port, int]]:
    residual: dict[_Port, dict[_Port, int]] = {}
    unlimited = len(nodes) + 1

    def join(tail: _Port, head: _Port, capacity: int = unlimited) -> None:
        residual.setdefault(tail, {})[head] = capacity
        residual.setdefault(head, {}).setdefault(tail, 0)

    cuttable = set(free)
    for node in nodes:
        join(("in", node), ("out", node), 1 if node in cuttable else unlimited)
        for member in (node, *dag.parents[node]):
            join(("out", member), ("family", node))
            join(("family", node), ("in", member))
    for x in xs:
        join(_SOURCE, ("in", x))
    for y in ys:
        join(("out", y), _SINK)
    return residual
