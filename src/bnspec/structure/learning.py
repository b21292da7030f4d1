"""A graph learnt from data, by either method, with the stability of its edges."""

from collections import Counter
from collections.abc import Collection, Sequence
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

from bnspec.data.bootstrap import resamples
from bnspec.data.store import Data
from bnspec.graphs.pdag import Pair
from bnspec.inference.network import Network
from bnspec.kernels import Array
from bnspec.model.errors import MismatchError, TooLargeError, require_known
from bnspec.model.progress import working
from bnspec.model.values import Edge, States, alphabetical, undirected
from bnspec.structure.boss import SCREEN_ALPHA, Search, boss
from bnspec.structure.knowledge import Knowledge
from bnspec.structure.oracles import DataOracle
from bnspec.structure.orientation import Pattern, orient
from bnspec.structure.pc import pc

if TYPE_CHECKING:
    from bnspec.structure.options import LearnOptions

PC_ALPHA = 0.01
# In a filter, where the graph only chooses what to adjust for. One is too few, and more than three gain nothing.
PC_MAX_GIVEN = 3
# An arrow that fewer of the resamples agree on is unstable.
STABLE = 0.8
MAX_VARIABLES = 10_000


class _Found(NamedTuple):
    """`association` ranks pairs of variables. `narrowed` counts the edges whose tests were bounded."""

    pattern: Pattern
    association: Array | None = None
    narrowed: int = 0


class LearntGraph(Network):
    """An equivalence class, with how it was found.

    `stability` gives each edge the share of resamples that found it: with the same arrow, if it has one.
    """

    is_learnt = True

    def __init__(self, data: Data, method: str, found: _Found, knowledge: Knowledge) -> None:
        self.data = data
        self._describe({name: data.states[name] for name in found.pattern.graph.position}, method, found, knowledge, {})

    def __repr__(self) -> str:
        return f"<LearntGraph with {len(self.directed)} directed and {len(self.undirected)} undirected edges>"

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy has all but the rows that it was learnt from."""
        found = _Found(self.pattern, self.association, self.narrowed)
        return object.__new__, (LearntGraph,), (self.states, self.method, found, self.knowledge, self.stability)

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self._describe(*state)

    def _describe(
        self, states: States, method: str, found: _Found, knowledge: Knowledge, stability: dict[Edge, float]
    ) -> None:
        self.method, self.knowledge, self.stability = method, knowledge, stability
        self.pattern, self.association, self.narrowed = found
        graph = self.pattern.graph
        self.order = {name: place for place, name in enumerate(graph.order(knowledge.precedence))}
        super().__init__(states, graph.directed_along(self.order), {}, undirected=graph.undirected)

    def is_unstable(self, edge: Edge) -> bool:
        return self.stability.get(edge, 1) < STABLE


def learn(data: Data, options: "LearnOptions", among: Collection[str] | None = None) -> LearntGraph:
    """Learn a graph over all the variables or, for a filter, `among` some and those that the options name.

    Raises `UnknownNameError`, `ContradictionError` and `TooLargeError`.
    """
    variables, knowledge = _prepare(data, data.states if among is None else among, options)

    def find(rows: Data) -> _Found:
        if options.method == "pc":
            return _with_pc(rows, variables, knowledge, thorough=among is None)
        oracle = DataOracle(rows, variables, SCREEN_ALPHA)
        search = Search(options.score, options.seed, rows.workspace.budget)
        return _Found(boss(variables, oracle.columns, oracle.strength, knowledge, search), oracle.strength)

    graph = LearntGraph(data, "pc" if options.method == "pc" else options.score, find(data), knowledge)
    if options.stability:
        seen = Counter[Edge]()
        with working("resampling", options.stability) as task:
            for resample in task.counting(islice(resamples(data, options.seed), options.stability)):
                found = find(resample).pattern.graph
                seen.update(found.edges())
                seen.update(undirected(*pair) for pair in found.directed)
        graph.stability = {edge: seen[edge] / options.stability for edge in graph.edges()}
    return graph


def given_graph(data: Data, among: Collection[str], options: "LearnOptions", drawn: Network) -> LearntGraph:
    """Take the user's graph in place of a learnt one. Variables that it leaves out have no edges."""
    is_learnt = drawn.is_learnt
    arrows = [] if is_learnt else list(drawn.directed)
    require_known(data.states, *drawn.states)
    for tail, head in arrows:
        if (tail, head) in options.forbidden:
            raise MismatchError(f"the graph has the edge `{tail} -> {head}`, which is forbidden", "keep one of the two")
    variables, knowledge = _prepare(data, [*among, *drawn.states], options, arrows)
    pairs = [*(edge[:2] for edge in drawn.dag.edges()), *knowledge.required]
    kept = [(a, b) for a, b in pairs if knowledge.allows(a, b) or knowledge.allows(b, a)]
    parents = drawn.dag.parents
    pattern = orient(variables, kept, lambda a, b, c: is_learnt and {a, c} <= set(parents.get(b, ())), knowledge)
    return LearntGraph(data, "drawn", _Found(pattern), knowledge)


def _prepare(
    data: Data, among: Collection[str], options: "LearnOptions", arrows: Sequence[Pair] = ()
) -> tuple[list[str], Knowledge]:
    context = [*data.context, *options.context]
    named = [name for names in (context, *options.order, *options.required, *options.forbidden) for name in names]
    require_known(data.states, *named)
    # In order of name, so that the order of the columns cannot break a tie.
    variables = sorted({*among, *named}, key=alphabetical)
    if len(variables) > MAX_VARIABLES:
        raise TooLargeError(
            "variables in one graph", len(variables), MAX_VARIABLES, "filter with a higher `min_support`"
        )
    return variables, Knowledge(variables, context, options.order, options.required, options.forbidden, arrows)


def _with_pc(data: Data, variables: Sequence[str], knowledge: Knowledge, thorough: bool) -> _Found:
    oracle = DataOracle(data, variables, PC_ALPHA, textbook=thorough)
    pattern = pc(variables, oracle, knowledge, len(variables) if thorough else PC_MAX_GIVEN)
    narrowed = sum(variables[y] in pattern.graph.neighbours[variables[x]] for x, y in oracle.narrowed)
    return _Found(pattern, oracle.strength, narrowed)
