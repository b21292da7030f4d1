"""`fit`: a network whose missing tables, and perhaps whose graph, come from data."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from bnspec.compiler.directives import graph_option
from bnspec.compiler.environment import Environment, Scope
from bnspec.compiler.failures import located
from bnspec.compiler.lazy import Lazy
from bnspec.compiler.options import read_options, written_option
from bnspec.compiler.vocabulary import Vocabulary
from bnspec.diagnostics import SpecError, all_steps, directives, each, names
from bnspec.graphs.dag import Dag
from bnspec.graphs.pdag import Pair, Pdag
from bnspec.graphs.search import cycles
from bnspec.inference.network import Network
from bnspec.model.answers import Section, View
from bnspec.questions import summaries
from bnspec.questions.signature import Subject
from bnspec.syntax import tree

if TYPE_CHECKING:
    from bnspec.structure.fitting import FittedNetwork


def fitted_scope(written: Scope, fit: tree.Fit, environment: Environment) -> Scope:
    """Wrap the scope of the network as it is `written`, which lacks some of its tables."""
    name = tree.Name("fit", fit.span)
    has_graph = written_option(fit.options, "graph") is not None

    def read() -> list[Any]:
        from bnspec.structure.options import FitOptions

        return all_steps(
            lambda: environment.scope(fit.source, [Subject.DATA]),
            lambda: read_options(FitOptions, fit.options, fit.span, environment),
            lambda: graph_option(fit.options, environment),
        )

    def shape() -> Network:
        source, _, graph = checked()
        if graph is environment.network:
            raise SpecError(directives.conflicting_options(fit.span, "the network is its own graph", "remove `graph`"))
        return _on_graph(written.subject(), graph.structure(), source.subject().states, fit)

    def estimate() -> "FittedNetwork":
        from bnspec.structure.fitting import FittedNetwork

        (source, options, _), network, own = all_steps(checked, structure, written.subject)
        if not network.states:
            raise SpecError(
                directives.mismatch(fit.span, "there is nothing to fit", "declare variables, or give `graph:`")
            )
        needed = {v for node in network.states if node not in own.tables for v in (node, *network.dag.parents[node])}
        if not needed and (prior := written_option(fit.options, "prior")):
            reason = "every table is written, so none is fitted"
            raise SpecError(directives.idle_option(prior.key.span, "prior", reason, "remove it, or a `cpt` to fit"))
        each(source.vocabulary(False).variable, [tree.Name(v, fit.span) for v in network.dag.ordered(needed)])
        with located(fit.span):
            return FittedNetwork(source.subject(), network, own, options.prior)

    checked = Lazy(name, read, environment.pending)
    structure = Lazy(tree.Name("the graph", fit.span), shape, environment.pending) if has_graph else written.structure
    subject = Lazy(name, estimate, environment.pending)

    def vocabulary(dry: bool) -> Vocabulary:
        if not has_graph:
            return written.vocabulary(dry)
        if dry:
            raise SpecError
        return Vocabulary(structure().states, any_spelling=True)

    def summary(_view: View, _preview: bool) -> Section:
        return summaries.fit_section(fit.source.text, subject())

    return Scope(written.name, Subject.NETWORK, vocabulary, subject, structure, checked, summary, needs_data=True)


def _on_graph(written: Network, graph: Network, in_data: Any, fit: tree.Fit) -> Network:
    """A variable with a written table keeps its own parents. Every other node of the graph takes the graph's."""
    for node, own in written.dag.parents.items():
        if own and node not in written.tables:
            problem = f"`{node}` has edges of its own, and `graph` gives it others"
            raise SpecError(directives.conflicting_options(fit.span, problem, "remove the edges, or `graph`"))
    states = {**written.states, **{v: in_data.get(v, graph.states[v]) for v in graph.states if v not in written.states}}
    parents = {v: (written if v in written.tables or v not in graph.states else graph).dag.parents[v] for v in states}
    undirected = [pair for pair in graph.undirected if written.tables.keys().isdisjoint(pair)]
    if len(undirected) < len(graph.undirected):
        parents, undirected = _directed_by_tables(written, graph, parents, undirected, fit)
    _refuse_cycles([(parent, node) for node, its in parents.items() for parent in its], fit)
    return Network(
        states, Dag(parents), {}, written.annotations, written.max_cells, undirected=[*written.undirected, *undirected]
    )


def _directed_by_tables(
    written: Network, graph: Network, nodes: Iterable[str], undirected: list[Pair], fit: tree.Fit
) -> tuple[dict[str, tuple[str, ...]], list[Pair]]:
    """A written table names all the parents of its variable, so any other undirected edge there points away."""
    arrows = [edge[:2] for edge in written.dag.edges()]
    arrows += ((tail, head) for tail, head in graph.directed if head not in written.tables)
    for pair in graph.undirected:
        for tail, head in (pair, pair[::-1]):
            if tail in written.tables and head not in written.tables and head not in written.dag.parents[tail]:
                arrows.append((tail, head))
    _refuse_cycles(arrows, fit)
    pattern = Pdag.of(nodes, arrows, undirected)
    pattern.propagate(frozen=set(graph.graph_class.conflicts(graph.graph_class.pattern)))
    _refuse_cycles(list(pattern.directed), fit)
    parents = pattern.directed_along(pattern.order()).parents
    return {**parents, **{node: written.dag.parents[node] for node in written.tables}}, list(pattern.undirected)


def _refuse_cycles(arrows: list[Pair], fit: tree.Fit) -> None:
    for _, cycle in cycles(arrows):
        raise SpecError(names.cycle(fit.span, cycle))
