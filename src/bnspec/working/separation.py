"""D-separation, path by path."""

from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise

from bnspec.graphs.dag import Dag
from bnspec.graphs.paths import Junction, Path, list_paths
from bnspec.inference.network import Network
from bnspec.model.answers import Block, Items, Joined, Sentence, Table, Text, View
from bnspec.model.values import Edge
from bnspec.questions.signature import GRAPHS, Asked
from bnspec.working.figures import network_figure
from bnspec.working.registry import works

_MOST_PATHS, _MOST_JUNCTIONS = 12, 8


@works("dsep")
def d_separation(asked: Asked, view: View) -> Iterator[Block]:
    network, (xs, ys) = asked.request.subject, asked.arguments
    yield from _paths(network, network.dag, xs, ys, asked.request.given.variables, view)


@works("separator", "adjustment", on=GRAPHS)
def smallest_set(asked: Asked, view: View) -> Iterator[Block]:
    network, (xs, ys) = asked.request.subject, asked.arguments
    dag, names = network.dag, {"x": Items(xs), "y": Items(ys)}
    if asked.name == "adjustment":
        dag = Dag({node: [parent for parent in its if parent not in xs] for node, its in dag.parents.items()})
    yield Sentence(f"definition_{asked.name}", **names)
    if hidden := network.annotations.hidden:
        yield Sentence("hidden_barred", names=Items(list(network.dag.ordered(hidden))))
    if asked.value is None:
        yield Sentence("no_set")
    else:
        yield Sentence("set_found" if asked.value else "empty_set_found", names=Items(list(asked.value)))
    none = "no_back_door" if asked.name == "adjustment" else "no_path"
    yield from _paths(network, dag, xs, ys, list(asked.value or ()), view, concluding=False, none=none)


def _paths(
    network: Network,
    dag: Dag,
    xs: Sequence[str],
    ys: Sequence[str],
    given: Sequence[str],
    view: View,
    concluding: bool = True,
    none: str = "no_path",
) -> Iterator[Block]:
    paths, complete = list_paths(dag, xs, ys, given, view.top or _MOST_PATHS)
    opened = next((path.trail for path in paths if path.is_open), None)
    marked = (
        [
            Edge(*(pair if ahead else pair[::-1]))
            for pair, ahead in zip(pairwise(opened.nodes), opened.forward, strict=True)
        ]
        if opened
        else []
    )
    captions = [Sentence("figure_observed")] * bool(given) + [Sentence("figure_open_path")] * bool(opened)
    near = {*xs, *ys, *given, *(opened.nodes if opened else (node for path in paths for node in path.trail.nodes))}
    yield network_figure(
        network,
        Sentence("figure_notes", notes=Joined(captions)) if captions else None,
        near,
        observed=given,
        marked=marked,
    )
    names = {"x": Items(xs), "y": Items(ys), "given": Items(given)}
    if not paths:
        yield Sentence(none)
    else:
        yield from [Sentence("path_rule")] * view.is_first("path_rule")
        rows = [row for path in paths for row in _rows(path, given)]
        yield Table(["path", "status", "node", "shape", "effect"], rows)
    if not complete:
        yield Sentence("paths_cut", count=len(paths))
    if concluding:
        yield Sentence(f"{'dconnected' if opened else 'dseparated'}{'_given' * bool(given)}", **names)


def _rows(path: Path, given: Collection[str]) -> Iterator[list[object]]:
    first: list[object] = [path.trail, Sentence("open" if path.is_open else "blocked")]
    junctions = path.junctions
    if len(junctions) > _MOST_JUNCTIONS:
        junctions = sorted(junctions, key=lambda junction: junction.is_open)[:_MOST_JUNCTIONS]
    if not junctions:
        yield [*first, Text(""), Text(""), Sentence("direct_edge")]
    for junction in junctions:
        yield [*first, Items([junction.node]), Sentence(f"shape_{junction.shape}"), _effect(junction, given)]
        first = [Text(""), Text("")]
    if len(junctions) < len(path.junctions):
        yield [*first, Text("…"), Text(""), Sentence("more_nodes", count=len(path.junctions) - len(junctions))]


def _effect(junction: Junction, given: Collection[str]) -> Sentence:
    seen = "unobserved" if junction.observed is None else "observed" if junction.node in given else "descendant"
    kind = "collider" if junction.shape == "collider" else "passage"
    return Sentence(f"effect_{kind}_{seen}", descendant=Items([junction.observed or ""]))
