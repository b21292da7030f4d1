"""Naming what explains a pair: a common cause, a mediator, or one of the two."""

from collections.abc import Callable
from functools import cache, cached_property
from itertools import pairwise

from bnspec.graphs.pdag import Pair
from bnspec.graphs.search import reachable, shortest_path
from bnspec.model.values import Edge, Verdict, state_of
from bnspec.structure.learning import LearntGraph
from bnspec.structure.verdicts import Finding


class Namer:
    """Reads the graph over its strong edges alone, since a path of faint ones explains nothing."""

    def __init__(self, graph: LearntGraph, strong_among: Callable[[list[Pair]], list[Pair]]) -> None:
        self._graph, self._pdag, self._strong_among = graph, graph.pattern.graph, strong_among
        self._reach = cache(self._reachable)

    def name(self, found: Finding) -> Finding:
        given = found.adjustment.given
        if not given:
            return found._replace(verdict=Verdict.SPURIOUS)
        ends = state_of(found.a).variable, state_of(found.b).variable
        ways = [(x, y) for x, y in (ends, ends[::-1]) if not self._graph.knowledge.precedes(y, x)]
        if way := next((way for way in ways if self._leads(*way, certain=True)), None):
            return found._replace(verdict=Verdict.REDUNDANT, shaky=self._shakiest(lambda: self._path(*way)))
        if any(self._leads(start, end, certain=False) for start, end in ways):
            return found
        return found._replace(verdict=Verdict.SPURIOUS, shaky=self._shakiest(lambda: self._arrows_into(ends, given)))

    @cached_property
    def _strong(self) -> dict[str, set[str]]:
        strong: dict[str, set[str]] = {name: set() for name in self._graph.states}
        for one, other in self._strong_among([edge[:2] for edge in self._pdag.edges()]):
            strong[one].add(other)
            strong[other].add(one)
        return strong

    def _leads(self, start: str, end: str, certain: bool) -> bool:
        """Is there a directed path through some other node or, if not `certain`, could there be?"""
        return end in self._reach(start, certain, end if end in self._strong[start] else None)

    def _reachable(self, start: str, certain: bool, not_first: str | None) -> set[str]:
        def onward(node: str) -> set[str]:
            ahead = self._pdag.children[node] if certain else self._pdag.neighbours[node] - self._pdag.parents[node]
            return (ahead & self._strong[node]) - {start}

        return reachable(onward(start) - {not_first}, onward)

    def _path(self, start: str, end: str) -> list[Pair]:
        def onward(node: str) -> list[str]:
            return sorted((self._pdag.children[node] & self._strong[node]) - {end if node == start else start})

        return list(pairwise(shortest_path([start], onward, end.__eq__) or ()))

    def _arrows_into(self, ends: Pair, given: tuple[str, ...]) -> list[Pair]:
        """The arrows that keep a path from leaving the pair: those from the explaining side, if there are any."""
        side = self._graph.dag.descendants(given) | self._graph.dag.ancestral_set(given)
        causes = {end: sorted(self._pdag.parents[end] & self._strong[end]) for end in ends}
        return [(cause, end) for end in ends for cause in [c for c in causes[end] if c in side] or causes[end]]

    def _shakiest(self, arrows: Callable[[], list[Pair]]) -> tuple[Edge, float] | None:
        stability, reasons = self._graph.stability, self._graph.pattern.reasons
        learnt = [Edge(*pair) for pair in arrows() if reasons[pair] != "knowledge"] if stability else []
        edge = min(learnt, key=stability.__getitem__, default=None)
        return (edge, stability[edge]) if edge and self._graph.is_unstable(edge) else None
