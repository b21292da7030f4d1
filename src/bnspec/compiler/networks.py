"""The network of a file and of those that it uses, and the named graphs beside it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import TypeVar

from bnspec.compiler.edges import (
    Edges,
    add_edges,
    cycle_errors,
    directed_by_headers,
    disagreements,
    distinct_undirected,
    edges_of,
    one_graph,
)
from bnspec.compiler.environment import Environment, Scope, abandon
from bnspec.compiler.failures import located
from bnspec.compiler.rows import Leniency
from bnspec.compiler.sources import Access, Module
from bnspec.compiler.tables import TableBuilder
from bnspec.compiler.variables import is_hidden, states_of
from bnspec.compiler.vocabulary import Doubts, Vocabulary
from bnspec.diagnostics import Problems, each, names, tables
from bnspec.diagnostics.quotas import Quotas
from bnspec.graphs.dag import Dag
from bnspec.inference.elimination import MAX_FACTOR_CELLS
from bnspec.inference.network import Annotations, Network, Table, is_small
from bnspec.model.values import BOOLEAN, States
from bnspec.questions.signature import Subject
from bnspec.syntax import tree

S = TypeVar("S")
# A float, and its copy in the order that a product needs.
_BYTES_A_CELL = 16


@dataclass(eq=False)
class Unit:
    """A file or an exercise that contributes to a network, with its own constants and settings."""

    module: Module
    environment: Environment
    leniency: Leniency
    locale: str
    lost_a_file: bool = False

    def all(self, kind: type[S]) -> list[S]:
        return [statement for statement in self.module.statements if isinstance(statement, kind)]


def network_scope(name: str, units: Sequence[Unit], problems: Problems, access: Access) -> Scope:
    """Check everything that can be checked. What is sound stays usable: a bad table leaves the graph standing."""
    builder = _NetworkBuilder(units, access.quotas)
    vocabulary = builder.declare_variables()
    annotations = builder.annotate()
    headers = builder.read_headers(vocabulary)
    dag, undirected = builder.connect(vocabulary, headers)
    built = builder.fill_tables(vocabulary, headers, dag)
    problems.add(*builder.structure.in_order(), *builder.numbers.in_order())

    def ready(network: Network, *stages: Problems) -> Network:
        return abandon() if any(stage.failed for stage in stages) else network

    budget = access.workspace.budget
    max_cells = budget.most(MAX_FACTOR_CELLS, _BYTES_A_CELL) if budget.limit else MAX_FACTOR_CELLS

    def in_fractions(child: str) -> Table:
        unit, cpt = headers[child]
        return TableBuilder(cpt, vocabulary, unit.environment, unit.leniency, exact=True).build(Quotas())

    bare = Network(vocabulary.states, dag, {}, annotations, max_cells, undirected=undirected)
    full = Network(vocabulary.states, dag, built, annotations, max_cells, in_fractions, undirected)
    full.given_in_decimals = {child for child, (_, cpt) in headers.items() if _is_in_decimals(cpt.body)}
    return Scope(
        name,
        Subject.NETWORK,
        vocabulary=lambda _: vocabulary,
        subject=lambda: ready(full, builder.structure, builder.numbers),
        structure=lambda: ready(bare, builder.structure),
    )


def _is_in_decimals(body: tree.Body) -> bool:
    if isinstance(body, tree.Rows):
        return all(isinstance(row, tree.Row) and isinstance(row.entries, tree.Decimals) for row in body.rows)
    return isinstance(body, tree.PlainRows | tree.Flat | tree.Outcomes)


def graph_scope(graph: tree.Graph, declared: States, problems: Problems, quotas: Quotas) -> Scope:
    links = [link for link in graph.links if isinstance(link, tree.Link) and _is_within(link, quotas, problems)]
    edges: Edges = {}
    undirected: Edges = {}
    for link in links:
        add_edges(edges, edges_of(link))
        add_edges(undirected, edges_of(link, directed=False))
    own = Problems()
    undirected = distinct_undirected(undirected, edges, own)
    own.add(*cycle_errors(edges))
    problems.add(*own.in_order())
    states = {node.text: declared.get(node.text, BOOLEAN) for link in links for tier in link.tiers for node in tier}
    doubts = Doubts(name for link in graph.links if isinstance(link, tree.Broken) for name in link.names)
    scope = Scope(graph.name.text, Subject.GRAPH, lambda _: Vocabulary(states, doubts, noun="node"))
    if not own.failed and len(links) == len(graph.links):
        structure = Network(states, one_graph(states, edges, undirected), {}, undirected=undirected)
        scope.subject = scope.structure = lambda: structure
    return scope


def _is_within(link: tree.Link, quotas: Quotas, problems: Problems) -> bool:
    with problems:
        quotas.edges.spend(sum(len(tails) * len(heads) for tails, heads in pairwise(link.tiers)), link.tiers[0][0].span)
        return True
    return False


class _NetworkBuilder:
    def __init__(self, units: Sequence[Unit], quotas: Quotas) -> None:
        self._units, self._quotas = units, quotas
        self._statements = [statement for unit in units for statement in unit.module.statements]
        self._declared: dict[str, tree.Name] = {}
        self.structure, self.numbers = Problems(), Problems()
        broken = {statement.keyword for statement in self._statements if isinstance(statement, tree.Broken)}
        broken |= {"use" for unit in units if unit.lost_a_file}
        self.structure.failed = not broken.isdisjoint({"var", "edge", "cpt", "use", None})
        # A file that could not be used may have declared anything.
        self._lost_a_file = "use" in broken
        self._may_be_fitted = "fit" in broken or any(self._each(tree.Fit))
        self._unsure_tables = Doubts.about(self._statements, "cpt")

    def declare_variables(self) -> Vocabulary:
        states: dict[str, tuple[str, ...]] = {}
        doubts = Doubts(Doubts.about(self._statements, "var").names, self._lost_a_file)
        for unit, declaration in self._each(tree.Var):
            fresh = []
            for name, _ in declaration.variables:
                if (first := self._declared.setdefault(name.text, name)) is name:
                    fresh.append(name.text)
                else:
                    self.structure.add(names.duplicate(name.span, f"the variable `{name.text}`", first.span))
                    # Either declaration could be the one that is meant, so tables are checked against neither.
                    if declaration.states is not None or states.get(name.text) != BOOLEAN:
                        states.pop(name.text, None)
            doubts.names.update(fresh)
            with self.structure:
                states |= dict.fromkeys(fresh, states_of(declaration, unit.environment, self._quotas))
        return Vocabulary(states, doubts)

    def annotate(self) -> Annotations:
        hidden: set[str] = set()
        descriptions: dict[str, str] = {}
        for unit, declaration in self._each(tree.Var):
            descriptions |= {name.text: label for name, label in declaration.variables if label}
            with self.structure:
                if is_hidden(declaration, unit.environment):
                    hidden.update(name.text for name, _ in declaration.variables)
        return Annotations(frozenset(hidden), descriptions)

    def read_headers(self, vocabulary: Vocabulary) -> dict[str, tuple[Unit, tree.Cpt]]:
        headers: dict[str, tuple[Unit, tree.Cpt]] = {}
        for unit, cpt in self._each(tree.Cpt):
            if self.structure.is_full:
                self._unsure_tables.everything = True
                break
            child = cpt.child.text
            with self.structure:
                each(vocabulary.variable, (cpt.child, *cpt.parents))
            if child not in vocabulary.states:
                self._unsure_tables.names.add(vocabulary.meant_by(child))
            elif child in headers:
                self.numbers.add(
                    names.duplicate(cpt.child.span, f"the table of `{child}`", headers[child][1].child.span)
                )
            else:
                headers[child] = unit, cpt
            seen: dict[str, tree.Name] = {}
            for parent in cpt.parents:
                if seen.setdefault(parent.text, parent) is not parent:
                    self.structure.add(
                        names.duplicate(parent.span, f"the parent `{parent.text}`", seen[parent.text].span)
                    )
                    self._unsure_tables.names.add(child)
                    headers.pop(child, None)
        return headers

    def connect(self, vocabulary: Vocabulary, headers: dict[str, tuple[Unit, tree.Cpt]]) -> tuple[Dag, Edges]:
        """Return the graph along which the tables are written, and those of its edges that have no direction."""
        known = vocabulary.states
        unsure = Doubts(Doubts.about(self._statements, "edge").names, self._lost_a_file)
        edges: Edges = {}
        undirected: Edges = {}
        for _, link in self._each(tree.Link):
            if self.structure.is_full:
                unsure.everything = True
                break
            with self.structure:
                each(vocabulary.variable, [name for tier in link.tiers for name in tier])
            ends = dict.fromkeys(name.text for tier in link.tiers for name in tier)
            if self.structure.is_full or not _is_within(link, self._quotas, self.structure):
                unsure.everything = True
                continue
            meant = {end: vocabulary.meant_by(end) for end in ends}
            for found, is_directed in ((edges, True), (undirected, False)):
                for tail, head in edges_of(link, is_directed):
                    if tail.text in known and head.text in known:
                        add_edges(found, [(tail, head)])
                    else:
                        unsure.names.update((meant[tail.text], meant[head.text]))
        drawn_into = {head for _, head in edges}
        drawing = {unit for unit, link in self._each(tree.Link) if any(edges_of(link))}
        undirected = distinct_undirected(undirected, edges, self.structure)
        if undirected:
            cpts = {child: cpt for child, (_, cpt) in headers.items()}
            edges |= directed_by_headers(undirected, cpts, self.structure)
        compared = {}
        for child, (unit, cpt) in headers.items():
            sound = [parent for parent in cpt.parents if parent.text in known]
            if unit not in drawing and child not in drawn_into:
                add_edges(edges, ((parent, cpt.child) for parent in sound))
            elif len(sound) == len(cpt.parents):
                compared[child] = cpt
        self.structure.add(*cycle_errors(edges), *disagreements(edges, compared, unsure))
        parents = dict(one_graph(known, edges, {} if self.structure.failed else undirected).parents)
        for child, (_, cpt) in headers.items():
            parents[child] = tuple(parent.text for parent in cpt.parents if parent.text in known)
        return Dag(parents), undirected

    def fill_tables(
        self, vocabulary: Vocabulary, headers: dict[str, tuple[Unit, tree.Cpt]], dag: Dag
    ) -> dict[str, Table]:
        exact = is_small(vocabulary.states, vocabulary.states, dag)
        built = {}
        for child, (unit, cpt) in headers.items():
            if self.numbers.is_full:
                break
            with self.numbers, located(cpt.header):
                self._quotas.tables.spend(1, cpt.header)
                builder = TableBuilder(cpt, vocabulary, unit.environment, unit.leniency, exact)
                built[child] = builder.build(self._quotas)
                self.numbers.add(*builder.rows.warnings)
        if self._may_be_fitted:
            self.numbers.failed |= not any(self._each(tree.Fit))
        elif any(self._each(tree.Cpt)) and not self._lost_a_file:
            lacking = (v for v in vocabulary.states if v not in headers and v not in self._unsure_tables)
            self.numbers.add(*(tables.missing_table(self._declared[variable].span, variable) for variable in lacking))
        return built

    def _each(self, kind: type[S]) -> Iterator[tuple[Unit, S]]:
        return ((unit, statement) for unit in self._units for statement in unit.all(kind))
