"""From a skeleton to a CPDAG."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from bnspec.graphs.pdag import Pair, Pdag
from bnspec.graphs.search import strong_components
from bnspec.structure.knowledge import Knowledge


class Pattern(NamedTuple):
    """`reasons` says where each arrow came from. `conflicts` are the edges on which the evidence disagreed.

    `separators` are the sets given which PC removed an edge.
    """

    graph: Pdag
    reasons: dict[Pair, str]
    conflicts: set[frozenset[str]]
    separators: dict[frozenset[str], Sequence[str]]


def orient(
    variables: Sequence[str], pairs: Iterable[Pair], is_collider: Callable[[str, str, str], bool], knowledge: Knowledge
) -> Pattern:
    """Orient unshielded colliders, then declared knowledge, then what those compel.

    Knowledge overrules a collider. Colliders that disagree, and arrows that would close a cycle, are
    left undirected.
    """
    graph = Pdag(variables, pairs)
    pattern = Pattern(graph, {}, set(), {})
    proposed, overruled = _collider_arrows(graph, is_collider, knowledge)
    pattern.conflicts.update(map(frozenset, overruled))
    for one, other in graph.undirected:
        for tail, head in ((one, other), (other, one)):
            if (tail, head) in proposed and (head, tail) in proposed:
                pattern.conflicts.add(frozenset((tail, head)))
            elif (tail, head) in proposed or not knowledge.allows(head, tail):
                graph.orient(tail, head)
                pattern.reasons[tail, head] = "collider" if knowledge.allows(head, tail) else "knowledge"
                break
    _break_cycles(pattern, knowledge)
    frozen = {(one, other) for one, other in pattern.conflicts}
    pattern.reasons.update(dict.fromkeys(graph.propagate(frozen), "propagation"))
    _break_cycles(pattern, knowledge)
    return pattern


def _collider_arrows(
    graph: Pdag, is_collider: Callable[[str, str, str], bool], knowledge: Knowledge
) -> tuple[set[Pair], set[Pair]]:
    """Return the arrows of the colliders that knowledge permits, and the arrows that it has ruled out."""
    proposed, overruled = set[Pair](), set[Pair]()
    for middle, ends in graph.neighbours.items():
        causes = {end for end in ends if knowledge.allows(end, middle)}
        for end in ends:
            apart = (causes if end in causes else ends) - graph.neighbours[end] - {end}
            if any(is_collider(end, middle, other) for other in apart):
                (proposed if end in causes else overruled).add((end, middle))
    return proposed, overruled


def _break_cycles(pattern: Pattern, knowledge: Knowledge) -> None:
    component = strong_components([*pattern.reasons, *knowledge.precedence])
    for tail, head in list(pattern.reasons):
        if component[tail] == component[head] and not knowledge.precedes(tail, head):
            pattern.graph.loosen(tail, head)
            del pattern.reasons[tail, head]
            pattern.conflicts.add(frozenset((tail, head)))
