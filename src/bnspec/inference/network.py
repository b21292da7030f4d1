"""A Bayesian network, and the questions that it answers."""

from collections.abc import Iterable, Mapping, Sequence
from math import prod

import numpy as np

from bnspec.graphs.dag import Dag
from bnspec.graphs.separation import d_separated
from bnspec.inference.factors import Arithmetic, Array, Factor
from bnspec.inference.gates import Circuit
from bnspec.inference.query import Query
from bnspec.model.errors import QuestionError, state_index
from bnspec.model.events import CERTAIN, Event, having
from bnspec.model.values import Edge, OrderedSet, State, States

MAX_TABLE_CELLS = 2**25
MAX_EXACT_VARIABLES = 32
MAX_EXACT_CELLS = 2_000

Evidence = Mapping[str, str | bool | int]


def is_small(states: States, parents: Mapping[str, Sequence[str]]) -> bool:
    """Is this model small enough to be computed in fractions?"""
    if len(states) > MAX_EXACT_VARIABLES:
        return False
    return sum(prod(len(states[v]) for v in (node, *parents[node])) for node in states) <= MAX_EXACT_CELLS


class Network:
    """A table has an axis for each parent, in order, and a last one for the child. A structure has no tables."""

    is_learnt = False

    def __init__(self, states: States, dag: Dag, tables: Mapping[str, Array]) -> None:
        self.states, self.dag, self.tables = states, dag, tables
        self.exact = all(table.dtype == object for table in tables.values())
        self._factors: dict[tuple[str, Arithmetic], Factor] = {}

    def __repr__(self) -> str:
        return f"<Network of {len(self.states)} variables and {len(self.edges())} edges>"

    def edges(self) -> OrderedSet[Edge]:
        return OrderedSet(self.dag.edges())

    def posterior(self, variable: str, evidence: Evidence | None = None) -> dict[str, float]:
        """Return the probability of each state of `variable`, as floats.

        Raises a `ValueError` for an unknown name or impossible evidence.
        """
        table = Query(self, [variable], _as_event(evidence)).joint(exact=False)
        return dict(zip(self.states[variable], table.tolist(), strict=True))

    def marginals(self, evidence: Evidence | None = None) -> dict[str, dict[str, float]]:
        """Return the posterior of every variable."""
        return {variable: self.posterior(variable, evidence) for variable in self.states}

    def dsep(self, x: str | Iterable[str], y: str | Iterable[str], given: str | Iterable[str] = ()) -> bool:
        """Say whether the graph makes `x` independent of `y`. Each argument is a name or several."""
        xs, ys, zs = ([names] if isinstance(names, str) else list(names) for names in (x, y, given))
        return d_separated(self.dag, xs, ys, zs)

    def joint(self, targets: Sequence[str | Event], given: Event = CERTAIN, order: Sequence[str] = ()) -> Array:
        """Return the joint distribution of variables and events, in fractions if the model is small."""
        return Query(self, targets, given).joint(self.exact, order)

    def most_probable(self, variables: Iterable[str], given: Event) -> list[State]:
        """Return the likeliest joint state of the variables, with all the others summed out."""
        ordered = list(self.dag.ordered(variables))
        best = Query(self, ordered, given).most_probable(self.exact)
        return [State(variable, self.states[variable][best[variable]]) for variable in ordered]

    def settled_by(self, event: Event) -> set[str]:
        """Return the variables to which the event plainly leaves one state."""
        circuit = Circuit(self.states)
        circuit.require(event)
        return {v for v, allowed in circuit.allowed.items() if isinstance(v, str) and np.count_nonzero(allowed) == 1}

    def do(self, settings: Iterable[State]) -> "Network":
        """Return the network in which these variables are set from outside, so that their parents no longer matter."""
        parents, tables = dict(self.dag.parents), dict(self.tables)
        for variable, state in settings:
            certain = np.arange(len(self.states[variable])) == state_index(self.states, variable, state)
            parents[variable], tables[variable] = (), certain.astype(int).astype(tables[variable].dtype)
        return Network(self.states, Dag(parents), tables)

    def factor(self, variable: str, arithmetic: Arithmetic) -> Factor:
        if (variable, arithmetic) not in self._factors:
            if not self.tables:
                raise QuestionError("this model has no probability tables")
            scope = (*self.dag.parents[variable], variable)
            self._factors[variable, arithmetic] = Factor(scope, arithmetic.encode(self.tables[variable]))
        return self._factors[variable, arithmetic]


def _as_event(evidence: Evidence | None) -> Event:
    return having(
        State(variable, state if isinstance(state, str) else str(state).lower())
        for variable, state in (evidence or {}).items()
    )
