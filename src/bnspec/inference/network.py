"""A Bayesian network, and the questions that it answers."""

from collections import ChainMap, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cached_property, partial
from math import prod
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np

from bnspec.graphs.agreement import agreed_separation
from bnspec.graphs.dag import Dag
from bnspec.graphs.equivalence import cpdag
from bnspec.graphs.graph_class import GraphClass, edges_at
from bnspec.graphs.pdag import Pair
from bnspec.graphs.separation import d_separated
from bnspec.inference.chains import Chain
from bnspec.inference.components import Components
from bnspec.inference.elimination import MAX_FACTOR_CELLS
from bnspec.inference.factors import EXACT, FLOAT, Arithmetic, Array, Factor, Variable
from bnspec.inference.gates import Circuit, Evidence
from bnspec.inference.marginals import all_marginals
from bnspec.inference.ordering import whole_ranks
from bnspec.inference.query import Query
from bnspec.model.display import Displayed
from bnspec.model.errors import QuestionError, UndirectedError, require_known, state_index
from bnspec.model.events import CERTAIN, Event, all_of, variables_of
from bnspec.model.values import Edge, OrderedSet, State, States, undirected

MAX_EXACT_VARIABLES = 32
MAX_EXACT_CELLS = 2_000

Observations = Mapping[str, str | bool | int]
Table = Array | Chain
T = TypeVar("T")


def is_small(nodes: Collection[str], states: States, dag: Dag) -> bool:
    """Say whether the tables of these nodes are few and small enough to be computed in fractions."""
    if len(nodes) > MAX_EXACT_VARIABLES:
        return False
    return sum(prod(len(states[v]) for v in (node, *dag.parents[node])) for node in nodes) <= MAX_EXACT_CELLS


class Annotations(NamedTuple):
    """`hidden` variables cannot be measured, so no separator or adjustment set may use them."""

    hidden: frozenset[str] = frozenset()
    descriptions: Mapping[str, str] = {}


class _OnDemand(dict[Any, T]):
    def __init__(self, compute: Callable[[Any], T]) -> None:
        self._compute = compute

    def __missing__(self, key: Any) -> T:
        found = self[key] = self._compute(key)
        return found


class Network(Displayed):
    """A table has an axis for each parent, in order, and a last one for the child. A structure has no tables.

    With `undirected` edges it stands for a class of graphs. `dag` is then only the one along which the tables are
    written, and says nothing of causes.

    A large model holds its tables in floats. `in_fractions` then makes one of them again, for a question that needs
    only a small part of the model. A question that would hold more than `max_cells` at once is refused.
    """

    is_learnt = False
    # The model files that it was read from, which saving it must spare.
    origins: Collection[Path] = ()
    # The variables whose tables came as bare decimals, which their floats give back.
    given_in_decimals: Collection[str] = ()

    def __init__(
        self,
        states: States,
        dag: Dag,
        tables: Mapping[str, Table],
        annotations: Annotations | None = None,
        max_cells: int = MAX_FACTOR_CELLS,
        in_fractions: Callable[[str], Table] | None = None,
        undirected: Iterable[Pair] = (),
    ) -> None:
        self.undirected: OrderedSet[Pair] = OrderedSet(_alphabetical(*pair) for pair in undirected)
        self.states, self.dag, self.tables, self.annotations = states, dag, tables, annotations or Annotations()
        self.max_cells, self._in_fractions = max_cells, in_fractions
        self._exact_tables = _OnDemand(in_fractions or tables.__getitem__)
        self._encoded: dict[Arithmetic, Mapping[str, list[Factor]]] = {}
        self._has_zeros = _OnDemand(self._states_with_zeros)

    def __repr__(self) -> str:
        return f"<Network of {len(self.states)} variables and {len(self.edges())} edges>"

    def __reduce__(self) -> tuple[Any, ...]:
        dag, tables = Dag(self.dag.parents), dict(self.tables)
        return Network, (self.states, dag, tables, self.annotations, self.max_cells, None, tuple(self.undirected))

    @cached_property
    def exact(self) -> bool:
        """Whether every table is held in fractions."""
        return all(table.dtype == object for table in self.tables.values())

    def is_exact_for(self, nodes: Collection[str]) -> bool:
        """Say whether a question that needs only the tables of `nodes` is computed in fractions."""
        return (self.exact or self._in_fractions is not None) and is_small(nodes, self.states, self.dag)

    @property
    def directed(self) -> OrderedSet[Pair]:
        return OrderedSet(edge[:2] for edge in self.edges() if edge.directed)

    def edges(self) -> OrderedSet[Edge]:
        return self.graph_class.pattern.edges() if self.undirected else OrderedSet(self.dag.edges())

    @cached_property
    def graph_class(self) -> GraphClass:
        return GraphClass(self.dag, self.undirected)

    def equivalence_class(self) -> OrderedSet[Edge]:
        """Return the CPDAG. A pattern with conflicts is that of no DAG, and stands for itself."""
        return self.edges() if self.undirected and self.graph_class.in_conflict else cpdag(self.dag).edges()

    def is_equivalent_to(self, other: "Network") -> bool:
        return self.states.keys() == other.states.keys() and self.equivalence_class() == other.equivalence_class()

    @cached_property
    def one_graph(self) -> "Network":
        """The member of the class that is `dag`."""
        if not self.undirected:
            return self
        in_fractions = self._in_fractions and self.exact_table
        return Network(self.states, self.dag, self.tables, self.annotations, self.max_cells, in_fractions)

    def redirected(self, dag: Dag) -> "Network":
        """Return this distribution in floats, written along another graph of the class."""
        parents, tables = dict(self.dag.parents), dict(self.tables)
        for node, its in dag.parents.items():
            if set(its) != set(parents[node]):
                joint = Query(self, [*its, node], self._given([node, *its], CERTAIN)).weights(exact=False)
                # Parents that never occur together say nothing of their child, which then goes its usual way.
                overall = joint.reshape(-1, joint.shape[-1]).sum(axis=0)
                joint = np.where(joint.any(axis=-1, keepdims=True), joint, overall)
                parents[node], tables[node] = its, joint / joint.sum(axis=-1, keepdims=True)
        return Network(self.states, Dag(parents), tables, self.annotations, self.max_cells)

    def table(self, variable: str, exact: bool = False) -> Array:
        """Return a variable's whole table, even if it was given by a rule. Raises `TooLargeError`."""
        table = self.exact_table(variable) if exact else self.tables[variable]
        return table.expanded() if isinstance(table, Chain) else table

    def exact_table(self, variable: str) -> Table:
        table = self.tables[variable]
        return table if table.dtype == object else self._exact_tables[variable]

    def posterior(self, variable: str, evidence: Observations | None = None) -> dict[str, float]:
        """Return the probability of each state of `variable`, as floats.

        Raises a `ValueError` for an unknown name or impossible evidence.
        """
        require_known(self.states, variable)
        return self._distribution(variable, Query(self, [variable], self._observing(evidence)).weights(exact=False))

    def marginals(self, evidence: Observations | None = None) -> dict[str, dict[str, float]]:
        """Return the posterior of every variable."""
        found = all_marginals(self, self.states, self._observing(evidence), exact=False)
        return {variable: self._distribution(variable, weights) for variable, weights in found.items()}

    def dsep(self, x: str | Iterable[str], y: str | Iterable[str], given: str | Iterable[str] = ()) -> bool:
        """Say whether the graph makes `x` independent of `y`. Each argument is a name or several."""
        zs = given if type(given) is list else _several(given)
        if self.undirected:
            return agreed_separation(self.graph_class, _several(x), _several(y), zs)
        # This is asked in tight loops, where each call on the way would cost as much as the answer.
        if type(x) is str and type(y) is str and (ancestry := self.dag.ancestry):
            return ancestry.separated(x, y, zs)
        return d_separated(self.dag, _several(x), _several(y), zs)

    def joint(self, targets: Sequence[str | Event], given: Event = CERTAIN, order: Sequence[str] = ()) -> Array:
        """Return the joint distribution of variables and events: in floats or, if exact, in proportional integers.

        An event counts as a variable with two states: it holds, or it fails.
        """
        names = variables_of(*targets)
        require_known(self.states, *names, *variables_of(given))
        given = given if self.exact else self._related(names, given)
        circuit = Circuit(self.states)
        circuit.require(given)
        variables = [target if isinstance(target, str) else circuit.output(target) for target in targets]
        weights = self._query(
            variables, circuit.evidence(given, self._components.constants_near(names, given))
        ).weights(True, order)
        return weights if weights.dtype == object else np.asarray(weights / weights.sum())

    def distributions(self, given: Event) -> dict[str, Array]:
        """Return numbers proportional to each variable's distribution, in integers where its part is small."""
        found: dict[str, Array] = {}
        for variables, event in self._components.split(self.states, given):
            found |= all_marginals(self, variables, self._given(variables, event), exact=True)
        return {variable: found[variable] for variable in self.states}

    def most_probable(self, variables: Iterable[str], given: Event) -> list[State]:
        """Return the likeliest joint state of the variables, with all the others summed out."""
        ordered = self.dag.ordered(variables)
        best: dict[Variable, int] = dict.fromkeys(ordered, 0)
        for free, event in self._components.split([v for v in ordered if v not in self._constants], given):
            best |= self._query(free, self._given(free, event)).most_probable()
        return [State(variable, self.states[variable][best[variable]]) for variable in ordered]

    def settled_by(self, event: Event) -> dict[str, str]:
        """Return the variables to which the event plainly leaves one state, with that state."""
        circuit = Circuit(self.states)
        circuit.require(event)
        observed = circuit.evidence(event, {}).observed
        return {name: self.states[name][state] for name, state in observed.items() if isinstance(name, str)}

    def do(self, settings: Iterable[State]) -> "Network":
        """Return the network in which these variables are set from outside, so that their parents no longer matter.

        Raises `UndirectedError` if those parents are not known.
        """
        certain: dict[str, Table] = {}
        for variable, state in settings:
            is_set = np.arange(len(self.states[variable])) == state_index(self.states, variable, state)
            certain[variable] = is_set.astype(int).astype(object)
        if self.undirected and (unknown := edges_at(self.graph_class.pattern, certain)):
            raise UndirectedError(unknown)
        tables = ChainMap(certain, self.tables)  # type: ignore[arg-type]
        in_fractions = self._in_fractions and self.exact_table
        cut = Network(self.states, self.dag.cut(certain), tables, self.annotations, self.max_cells, in_fractions)
        # A model can ask this of each of its nodes, so nothing that takes a pass over all of them is done again.
        for shared in ("exact", "ranks", "sizes", "_constants", "_components", "has_chains"):
            setattr(cut, shared, getattr(self, shared))
        return cut

    def encoded(self, arithmetic: Arithmetic) -> Mapping[str, list[Factor]]:
        """Return each variable's factors: its table, or the links of its chain."""
        if arithmetic not in self._encoded:
            if not self.tables:
                raise QuestionError("this model has no probability tables")
            self._encoded[arithmetic] = _OnDemand(partial(self._encode, arithmetic))
        return self._encoded[arithmetic]

    def requisite(self, nodes: list[str], observed: Mapping[Any, int], known_possible: bool) -> list[str]:
        """Return the variables whose tables bear on `nodes`, or could make what is observed impossible."""
        named = [variable for variable in observed if variable in self.states]
        if not known_possible:
            nodes = nodes + [variable for variable in named if self._has_zeros[variable][observed[variable]]]
        return self.dag.requisite(nodes, named)

    @cached_property
    def has_chains(self) -> bool:
        return any(isinstance(table, Chain) for table in self.tables.values())

    @cached_property
    def sizes(self) -> Mapping[Variable, int]:
        """The number of states of each variable. Any that is not the network's is a gate, and has two."""
        return defaultdict(partial(int, 2), {scope[-1]: values.shape[-1] for scope, values in self._all_factors()})

    @cached_property
    def ranks(self) -> Mapping[Variable, float]:
        """Each variable's place in an order of elimination for the whole network."""
        return whole_ranks(self._all_factors(), self.sizes)

    @cached_property
    def _constants(self) -> dict[Variable, int]:
        """A variable with one state is always observed in it."""
        return {name: 0 for name, its in self.states.items() if len(its) == 1}

    @cached_property
    def _components(self) -> Components:
        return Components(self.states, self.dag)

    def _all_factors(self) -> list[Factor]:
        encoded = self.encoded(FLOAT)
        return [factor for variable in self.states for factor in encoded[variable]]

    def _encode(self, arithmetic: Arithmetic, variable: str) -> list[Factor]:
        table = self.exact_table(variable) if arithmetic is EXACT else self.tables[variable]
        factors = table.factors() if isinstance(table, Chain) else [((*self.dag.parents[variable], variable), table)]
        return [Factor(scope, arithmetic.encode(values)) for scope, values in factors]

    def without_chance(self, variable: str) -> list[bool]:
        """Say for each state whether every row of the variable's table gives it 0."""
        values = self.encoded(FLOAT)[variable][-1].values
        return list((values.reshape(-1, values.shape[-1]) == 0).all(axis=0).tolist())

    def _states_with_zeros(self, variable: str) -> list[bool]:
        values = self.encoded(FLOAT)[variable][-1].values
        return list((values.reshape(-1, values.shape[-1]) == 0).any(axis=0).tolist())

    def _related(self, variables: Collection[str], given: Event) -> Event:
        """Return the conditions that are joined to some variables. Of the others it only matters that they can hold."""
        related = []
        for own, event in self._components.split(variables, given):
            if own:
                related.append(event)
            else:
                Query(self, [], self._given([], event)).weights(exact=False)
        return all_of(related)

    def _query(self, targets: Sequence[Variable], evidence: Evidence) -> Query:
        """Where only the proof that the evidence is possible is too large for fractions, make that apart."""
        query = Query(self, targets, evidence)
        if evidence.observed and not query.is_exact:
            lean = Query(self, targets, evidence, known_possible=True)
            if lean.is_exact:
                Query(self, [], evidence).weights(exact=False)
                return lean
        return query

    def _given(self, variables: Iterable[str], event: Event) -> Evidence:
        circuit = Circuit(self.states)
        circuit.require(event)
        return circuit.evidence(event, self._components.constants_near(variables, event))

    def _observing(self, evidence: Observations | None) -> Evidence:
        states, observed = self.states, self._constants.copy()
        for variable, state in evidence.items() if evidence else ():
            is_named = isinstance(state, str) or str(state) in states.get(variable, ())
            observed[variable] = state_index(states, variable, str(state) if is_named else str(state).lower())
        return Evidence(states, observed, [], None)

    def _distribution(self, variable: str, weights: Array) -> dict[str, float]:
        values = weights.tolist()
        return dict(zip(self.states[variable], map(sum(values).__rtruediv__, values), strict=True))


def _alphabetical(one: str, other: str) -> Pair:
    return undirected(one, other)[:2]


def _several(names: str | Iterable[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)
