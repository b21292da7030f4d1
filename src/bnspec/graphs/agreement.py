"""Answers on which every graph of a class agrees."""

from collections.abc import Callable, Sequence, Set
from typing import TypeVar

from bnspec.graphs.dag import Dag
from bnspec.graphs.graph_class import GraphClass, Undecided
from bnspec.graphs.pdag import Pair
from bnspec.graphs.separation import d_separated
from bnspec.model.comparison import same
from bnspec.model.errors import UndirectedError
from bnspec.model.notation import show
from bnspec.model.values import Edge, Number

T = TypeVar("T")
_LONGEST_EXAMPLE = 60


def agreed(graphs: GraphClass, undecided: Undecided, answer: Callable[[Dag], T]) -> T:
    """Return what `answer` gives for every graph of the class, or raise `UndirectedError`.

    Only the edges that `undecided` names are tried both ways, as in IDA (Maathuis, Kalisch and Bühlmann 2009).
    """
    value = answer(graphs.dag)
    for dag, chosen in graphs.other_members(undecided):
        if not same(value, other := answer(dag)):
            turned = [(tail, head) for tail, head in chosen if tail not in graphs.dag.parents[head]]
            edges = {frozenset(edge): edge for edge in (*turned, *undecided(graphs.pattern))}
            raise UndirectedError(edges.values(), _examples(value, other, turned))
    return value


def agreed_separation(graphs: GraphClass, xs: Sequence[str], ys: Sequence[str], given: Sequence[str]) -> bool:
    return agreed(
        graphs,
        lambda pattern: graphs.conflicts_between(pattern, xs, ys, given),
        lambda dag: d_separated(dag, xs, ys, given),
    )


def _examples(value: object, other: object, turned: Sequence[Pair]) -> list[tuple[str, str]]:
    """Word two answers with the arrows that tell them apart, if they are short enough to help."""
    if not all(isinstance(its, Number | Set | None) for its in (value, other)):
        return []
    shown = [show(its, lambda number: f"{float(number):.4g}") for its in (value, other)]
    if shown[0] == shown[1] or max(map(len, shown)) > _LONGEST_EXAMPLE or len(turned) > 3:
        return []
    before = ", ".join(show(Edge(head, tail)) for tail, head in turned)
    after = ", ".join(show(Edge(tail, head)) for tail, head in turned)
    return [(shown[0], before), (shown[1], after)]
