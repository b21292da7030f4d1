"""A Bayesian network, and the questions that it answers."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cached_property, partial
from math import prod
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np

from bnspec.graphs.dag import Dag
from bnspec.graphs.separation import d_separated
from bnspec.inference.chains import Chain
from bnspec.inference.elimination import MAX_FACTOR_CELLS
from bnspec.inference.factors import FLOAT, Arithmetic, Array, Factor, Variable
from bnspec.inference.gates import Circuit, Evidence
from bnspec.inference.marginals import all_marginals
from bnspec.inference.ordering import whole_ranks
from bnspec.inference.query import Query
from bnspec.model.display import Displayed
from bnspec.model.errors import QuestionError, require_known, state_index
from bnspec.model.events import CERTAIN, Event
from bnspec.model.values import Edge, OrderedSet, State, States

MAX_EXACT_VARIABLES = 32
MAX_EXACT_CELLS = 2_000

Observations = Mapping[str, str | bool | int]
Table = Array | Chain
T = TypeVar("T")


def is_small(states: States, parents: Mapping[str, Sequence[str]]) -> bool:
    """Is this model small enough to be computed in fractions?"""
    if len(states) > MAX_EXACT_VARIABLES:
        return False
    return sum(prod(len(states[v]) for v in (node, *parents[node])) for node in states) <= MAX_EXACT_CELLS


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
    """A table has an axis for each parent, in order, and a last one for the child. A structure has no tables."""

    is_learnt = False
    # The model files that it was read from, which saving it must spare.
    origins: Collection[Path] = ()

    def __init__(
        self,
        states: States,
        dag: Dag,
        tables: Mapping[str, Table],
        annotations: Annotations | None = None,
        max_cells: int = MAX_FACTOR_CELLS,
    ) -> None:
        """A question that would hold more than `max_cells` at once is refused."""
        self.max_cells = max_cells
        self.states, self.dag, self.tables, self.annotations = states, dag, tables, annotations or Annotations()
        self.exact = all(table.dtype == object for table in tables.values())
        self._encoded: dict[Arithmetic, Mapping[str, list[Factor]]] = {}
        self._has_zeros = _OnDemand(self._states_with_zeros)
        self.chains: dict[Variable, Chain] = {name: table for name, table in tables.items() if isinstance(table, Chain)}
        self._constants: dict[Variable, int] = {name: 0 for name, its in states.items() if len(its) == 1}

    def __repr__(self) -> str:
        return f"<Network of {len(self.states)} variables and {len(self.edges())} edges>"

    def __reduce__(self) -> tuple[Any, ...]:
        return Network, (self.states, Dag(self.dag.parents), self.tables, self.annotations, self.max_cells)

    def edges(self) -> OrderedSet[Edge]:
        return OrderedSet(self.dag.edges())

    def table(self, variable: str) -> Array:
        """Return a variable's whole table, even if it was given by a rule. Raises `TooLargeError`."""
        table = self.tables[variable]
        return table.expanded() if isinstance(table, Chain) else table

    def posterior(self, variable: str, evidence: Observations | None = None) -> dict[str, float]:
        """Return the probability of each state of `variable`, as floats.

        Raises a `ValueError` for an unknown name or impossible evidence.
        """
        require_known(self.states, variable)
        return self._distribution(variable, Query(self, [variable], self._observing(evidence)).weights(exact=False))

    def marginals(self, evidence: Observations | None = None) -> dict[str, dict[str, float]]:
        """Return the posterior of every variable."""
        found = all_marginals(self, self._observing(evidence), exact=False)
        return {variable: self._distribution(variable, weights) for variable, weights in found.items()}

    def dsep(self, x: str | Iterable[str], y: str | Iterable[str], given: str | Iterable[str] = ()) -> bool:
        """Say whether the graph makes `x` independent of `y`. Each argument is a name or several."""
        zs = given if type(given) is list else _several(given)
        # This is asked in tight loops, where each call on the way would cost as much as the answer.
        if type(x) is str and type(y) is str and (ancestry := self.dag.ancestry):
            return ancestry.separated(x, y, zs)
        return d_separated(self.dag, _several(x), _several(y), zs)

    def joint(self, targets: Sequence[str | Event], given: Event = CERTAIN, order: Sequence[str] = ()) -> Array:
        """Return the joint distribution of variables and events: in floats or, if exact, in proportional integers.

        An event counts as a variable with two states: it holds, or it fails.
        """
        require_known(self.states, *(target for target in targets if isinstance(target, str)))
        circuit = Circuit(self.states)
        circuit.require(given)
        variables = [target if isinstance(target, str) else circuit.output(target) for target in targets]
        weights = Query(self, variables, circuit.evidence(given, self._constants)).weights(self.exact, order)
        return weights if weights.dtype == object else np.asarray(weights / weights.sum())

    def distributions(self, given: Event) -> dict[str, Array]:
        """Return numbers proportional to each variable's distribution, in integers if the model is small."""
        return all_marginals(self, self._given(given), self.exact)

    def most_probable(self, variables: Iterable[str], given: Event) -> list[State]:
        """Return the likeliest joint state of the variables, with all the others summed out."""
        ordered = list(self.dag.ordered(variables))
        free = [variable for variable in ordered if variable not in self._constants]
        best = self._constants | Query(self, free, self._given(given)).most_probable(self.exact)
        return [State(variable, self.states[variable][best[variable]]) for variable in ordered]

    def settled_by(self, event: Event) -> set[str]:
        """Return the variables to which the event plainly leaves one state."""
        circuit = Circuit(self.states)
        circuit.require(event)
        return {variable for variable in circuit.evidence(event, {}).observed if isinstance(variable, str)}

    def do(self, settings: Iterable[State]) -> "Network":
        """Return the network in which these variables are set from outside, so that their parents no longer matter."""
        parents, tables = dict(self.dag.parents), dict(self.tables)
        for variable, state in settings:
            certain = np.arange(len(self.states[variable])) == state_index(self.states, variable, state)
            parents[variable], tables[variable] = (), certain.astype(int).astype(tables[variable].dtype)
        cut = Network(self.states, Dag(parents), tables, self.annotations, self.max_cells)
        cut.ranks, cut.sizes = self.ranks, self.sizes
        return cut

    def encoded(self, arithmetic: Arithmetic) -> Mapping[str, list[Factor]]:
        """Return each variable's factors: its table, or the links of its chain."""
        if arithmetic not in self._encoded:
            if not self.tables:
                raise QuestionError("this model has no probability tables")
            self._encoded[arithmetic] = _OnDemand(partial(self._encode, arithmetic))
        return self._encoded[arithmetic]

    def requisite(self, nodes: list[str], observed: Mapping[Any, int]) -> list[str]:
        """Return the variables whose tables bear on `nodes`, or could make what is observed impossible."""
        named = [variable for variable in observed if variable in self.states]
        nodes = nodes + [variable for variable in named if self._has_zeros[variable][observed[variable]]]
        if ancestry := self.dag.ancestry:
            return ancestry.requisite(nodes, named)
        # Every other table sums out to 1 (barren nodes, Shachter 1986).
        return list(self.dag.ordered(self.dag.ancestral_set(nodes + named)))

    @cached_property
    def sizes(self) -> Mapping[Variable, int]:
        """The number of states of each variable. Any that is not the network's is a gate, and has two."""
        return defaultdict(partial(int, 2), {scope[-1]: values.shape[-1] for scope, values in self._all_factors()})

    @cached_property
    def ranks(self) -> Mapping[Variable, float]:
        """Each variable's place in an order of elimination for the whole network."""
        return whole_ranks(self._all_factors(), self.sizes)

    def _all_factors(self) -> list[Factor]:
        encoded = self.encoded(FLOAT)
        return [factor for variable in self.states for factor in encoded[variable]]

    def _encode(self, arithmetic: Arithmetic, variable: str) -> list[Factor]:
        table = self.tables[variable]
        factors = table.factors() if isinstance(table, Chain) else [((*self.dag.parents[variable], variable), table)]
        return [Factor(scope, arithmetic.encode(values)) for scope, values in factors]

    def without_chance(self, variable: str) -> list[bool]:
        """Say for each state whether every row of the variable's table gives it 0."""
        values = self.encoded(FLOAT)[variable][-1].values
        return list((values.reshape(-1, values.shape[-1]) == 0).all(axis=0).tolist())

    def _states_with_zeros(self, variable: str) -> list[bool]:
        values = self.encoded(FLOAT)[variable][-1].values
        return list((values.reshape(-1, values.shape[-1]) == 0).any(axis=0).tolist())

    def _given(self, event: Event) -> Evidence:
        circuit = Circuit(self.states)
        circuit.require(event)
        return circuit.evidence(event, self._constants)

    def _observing(self, evidence: Observations | None) -> Evidence:
        states, observed = self.states, self._constants.copy()
        for variable, state in evidence.items() if evidence else ():
            is_named = isinstance(state, str) or str(state) in states.get(variable, ())
            observed[variable] = state_index(states, variable, str(state) if is_named else str(state).lower())
        return Evidence(states, observed, [], None)

    def _distribution(self, variable: str, weights: Array) -> dict[str, float]:
        values = weights.tolist()
        return dict(zip(self.states[variable], map(sum(values).__rtruediv__, values), strict=True))


def _several(names: str | Iterable[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)
