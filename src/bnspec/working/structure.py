"""What a graph says without numbers: its factorisation, its parameters, its relatives and its equivalence class."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from math import prod

from bnspec.graphs.equivalence import cpdag
from bnspec.graphs.pdag import Pair, Pdag
from bnspec.inference.network import Network
from bnspec.model.answers import Block, Items, Joined, Sentence, Table, Text, View, Worked
from bnspec.model.formulas import BESIDE, MINUS, PLUS, TIMES, Formula, Power, Series, equation, series
from bnspec.model.values import Edge, OrderedSet, Trail, undirected
from bnspec.questions.signature import GRAPHS, Asked
from bnspec.working.figures import MOST_NODES, figure, network_figure
from bnspec.working.problem import chance
from bnspec.working.registry import works

_MOST_CHAINED, _MOST_ROWS, _MOST_DRAWN = 10, 40, 12
_NOTHING = Text("–")


def _names(nodes: Iterable[str]) -> object:
    return Items(listed, 20) if (listed := list(nodes)) else _NOTHING


@works("factorization")
def factorisation(asked: Asked, _: View) -> Iterator[Block]:
    network = asked.request.subject
    order, parents = network.dag.topological_order, network.dag.parents
    yield network_figure(network)
    if len(order) > _MOST_CHAINED:
        yield Sentence("factorisation_outline", count=len(order))
        return
    chain = [chance([node], order[:index]) for index, node in enumerate(order)]
    yield Sentence("chain_rule")
    yield Formula([chance(order), series(BESIDE, chain)])
    yield Sentence("markov_drops")
    dropped = {
        node: [other for other in order[:index] if other not in parents[node]] for index, node in enumerate(order)
    }
    rows = [
        [Worked(term), _names(dropped[node]), Worked(chance([node], parents[node]))]
        for node, term in zip(order, chain, strict=True)
    ]
    yield Table(["chain_term", "independent_of", "becomes"], rows)
    yield Formula([chance(order), series(BESIDE, [chance([node], parents[node]) for node in order])])


@works("parameters")
def parameters(asked: Asked, _: View) -> Iterator[Block]:
    network = asked.request.subject
    sizes = {node: len(states) for node, states in network.states.items()}
    counts = {node: (sizes[node] - 1) * prod(sizes[p] for p in its) for node, its in network.dag.parents.items()}
    rows = [
        [
            Items([node]),
            _names(its),
            Worked(series(TIMES, [Series(MINUS, [sizes[node], 1]), *(sizes[p] for p in its)])),
            counts[node],
        ]
        for node, its in islice(network.dag.parents.items(), _MOST_ROWS)
    ]
    yield Sentence("parameters_rule")
    yield from [Table(["variable", "parents", "calculation", "parameters"], rows, len(sizes))] * bool(rows)
    summed = [series(PLUS, list(counts.values()))] * (len(counts) <= _MOST_ROWS)
    yield equation(Sentence("name_parameters"), *summed, asked.value)
    repeats = Counter(sizes.values())
    full = series(TIMES, [Power(size, times) if times > 1 else size for size, times in sorted(repeats.items())])
    yield Sentence("full_joint")
    yield equation(
        Sentence("name_full_joint"),
        Series(MINUS, [full, 1]),
        *([prod(sizes.values()) - 1] if len(sizes) <= MOST_NODES else []),
    )


@works("independencies")
def markov_condition(asked: Asked, _: View) -> Iterator[Block]:
    network = asked.request.subject
    dag = network.dag
    yield network_figure(network)
    yield Sentence("markov_condition")
    rows = []
    for node, parents in islice(dag.parents.items(), _MOST_ROWS):
        below = dag.descendants([node])
        others = [other for other in dag.parents if other not in below and other != node and other not in parents]
        rows.append([Items([node]), _names(parents), _names(dag.ordered(below)), _names(others)])
    yield from [Table(["variable", "parents", "descendants", "other_non_descendants"], rows, len(dag.parents))] * bool(
        rows
    )


@works("parents", "children", "ancestors", "descendants", "blanket")
def relatives(asked: Asked, _: View) -> Iterator[Block]:
    network, (nodes,) = asked.request.subject, asked.arguments
    dag = network.dag
    yield Sentence(f"definition_{asked.name}", names=Items(nodes))
    if asked.name == "blanket":
        children = dag.children_of(nodes) - set(nodes)
        groups = dag.parents_of(nodes) - set(nodes), children, dag.parents_of(children) - set(nodes)
        yield Table(["parents", "children", "co_parents"], [[_names(dag.ordered(group)) for group in groups]])
    caption = Sentence("figure_relatives", names=Items(nodes))
    yield network_figure(network, caption, [*nodes, *asked.value], observed=asked.value, marked=nodes)


@works("colliders")
def colliders(asked: Asked, _: View) -> Iterator[Block]:
    yield Sentence("definition_colliders")
    yield network_figure(asked.request.subject, None, (), marked=asked.value)


def _unshielded(network: Network) -> list[Trail]:
    dag, arrows = network.dag, network.directed
    return [
        dag.trail((a, b, c)) for a, b, c in dag.colliders() if {(a, b), (c, b)} <= arrows and not dag.adjacent(a, c)
    ]


@works("cpdag", "equivalents", on=GRAPHS)
def equivalence_class(asked: Asked, view: View) -> Iterator[Block]:
    network: Network = asked.request.subject
    dag = network.dag
    yield Sentence("definition_equivalence")
    if len(dag.parents) > MOST_NODES:
        yield Sentence("too_large_to_draw", count=len(dag.parents))
        return
    pattern, triples = cpdag(dag), _unshielded(network)
    if network.is_learnt or network.graph_class.in_conflict:
        yield figure(dag.parents, network.edges(), Sentence("figure_cpdag"))
        return
    fixed = {(end, triple.nodes[1]) for triple in triples for end in triple.nodes[::2]}
    yield from orientation(
        pattern, triples, {pair: "collider" if pair in fixed else "propagation" for pair in pattern.directed}
    )
    order = dag.topological_order
    yield network_figure(network, Sentence("figure_graph"))
    yield figure(dag.parents, pattern.edges(), Sentence("figure_cpdag"), order=order)
    if asked.name == "equivalents":
        yield Sentence("class_size", count=len(asked.value))
        for number, edges in enumerate(islice(asked.value, view.top or _MOST_DRAWN), start=1):
            turned = [edge for edge in edges if edge.tail not in dag.parents[edge.head]]
            yield figure(dag.parents, edges, Sentence("figure_member", number=number), marked=turned, order=order)
        if len(asked.value) > (shown := view.top or _MOST_DRAWN):
            yield Sentence("drawings_cut", count=shown)


def orientation(graph: Pdag, triples: list[Trail], reasons: Mapping[Pair, str]) -> Iterator[Block]:
    """Say where each arrow of a pattern comes from."""
    yield (
        Sentence("colliders_found", triples=Joined(triples), count=len(triples))
        if triples
        else Sentence("no_colliders")
    )
    if declared := [Edge(*pair) for pair, reason in reasons.items() if reason == "knowledge"]:
        yield Sentence("arrows_declared", edges=Joined(declared))
    rows = []
    for tail, head in (pair for pair, reason in reasons.items() if reason == "propagation"):
        apart = sorted(graph.parents[tail] - graph.neighbours[head], key=graph.position.__getitem__)
        why = (
            Sentence("compelled_collider", triple=Trail((apart[0], tail, head), (True, False)))
            if apart
            else Sentence("compelled_cycle")
        )
        rows.append([Edge(tail, head), why])
    yield Sentence("propagation" if rows else "no_propagation")
    yield from [Table(["edge", "why"], rows[:_MOST_ROWS], len(rows))] * bool(rows)
    if loose := [undirected(*pair) for pair in graph.undirected]:
        yield Sentence("left_undirected", edges=Joined(loose), count=len(loose))


@works("equivalent")
def comparison(asked: Asked, _: View) -> Iterator[Block]:
    graphs = asked.arguments
    skeletons = [OrderedSet(undirected(*edge[:2]) for edge in graph.dag.edges()) for graph in graphs]
    yield Sentence("definition_equivalence")
    for number, graph in enumerate(graphs, start=1):
        yield network_figure(graph, Sentence("figure_member", number=number))
    if graphs[0].states.keys() != graphs[1].states.keys():
        yield Sentence("differ_in_nodes")
    elif differing := [edge for own, other in (skeletons, skeletons[::-1]) for edge in own if edge not in other]:
        yield Sentence("differ_in_skeleton", edges=Joined(differing))
    else:
        triples = [_unshielded(graph) for graph in graphs]
        rows = [[number, Joined(its) if its else _NOTHING] for number, its in enumerate(triples, start=1)]
        yield Sentence("same_skeleton")
        yield Table(["graph", "unshielded_colliders"], rows)
        yield Sentence("same_colliders" if asked.value else "differ_in_colliders")
