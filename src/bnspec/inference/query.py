"""One question to a network: which factors it needs, and in which arithmetic they are combined."""

from collections.abc import Sequence
from fractions import Fraction
from typing import TYPE_CHECKING

import numpy as np

from bnspec.inference.elimination import Choice, best_assignment, eliminate
from bnspec.inference.factors import EXACT, FLOAT, LOGARITHMIC, Arithmetic, Array, Factor, Variable
from bnspec.inference.gates import Circuit
from bnspec.inference.ordering import plan
from bnspec.model.errors import ImpossibleEvidenceError, TooLargeError, require_known
from bnspec.model.events import Event, variables_of

if TYPE_CHECKING:
    from bnspec.inference.network import Network

MAX_FACTOR_CELLS = 2**28
MAX_EXACT_WORK = 200_000


class Query:
    """`targets` are variables or events. An event counts as a variable with two states: it holds, or it fails."""

    def __init__(self, network: "Network", targets: Sequence[str | Event], given: Event) -> None:
        require_known(network.states, *(target for target in targets if isinstance(target, str)))
        self._network, self._given = network, given
        circuit = Circuit(network.states)
        circuit.require(given)
        self._targets = [target if isinstance(target, str) else circuit.output(target) for target in targets]
        wanted = set(self._targets)

        # Every other table sums out to 1 (barren nodes, Shachter 1986). All the evidence stays, even where
        # it cannot move the answer, so that evidence which is impossible never goes unnoticed.
        mentioned = variables_of(given, *(target for target in targets if not isinstance(target, str)))
        self._nodes = network.dag.ordered(
            network.dag.ancestral_set(mentioned + [t for t in wanted if isinstance(t, str)])
        )
        self._observed: dict[Variable, int] = {
            node: 0 for node in self._nodes if len(network.states[node]) == 1 and node not in wanted
        }
        self._extra = list(circuit.gates)
        for variable, allowed in circuit.allowed.items():
            if np.count_nonzero(allowed) == 1 and variable not in wanted:
                self._observed[variable] = int(allowed.argmax())
            else:
                self._extra.append(Factor((variable,), allowed.astype(int)))
        variables: list[Variable] = [*self._nodes, *range(len(circuit.gates))]
        self._hidden = [v for v in variables if v not in wanted and v not in self._observed]

    def joint(self, exact: bool, order: Sequence[str] = ()) -> Array:
        """Return the targets' joint distribution. The variables of `order` are eliminated first, in that order."""
        first: list[Variable] = [variable for variable in dict.fromkeys(order) if variable in self._hidden]
        stages: list[list[Variable]] = [
            *([variable] for variable in first),
            [v for v in self._hidden if v not in first],
        ]
        table, _ = self._solve(stages, self._targets, exact)
        total = table.sum()
        return np.asarray(table / (Fraction(total) if table.dtype == object else total), table.dtype)

    def most_probable(self, exact: bool) -> dict[Variable, int]:
        """Return the likeliest states of the targets. A tie goes to the earlier state of the earlier target."""
        _, choices = self._solve([self._hidden, self._targets], [], exact)
        return best_assignment(choices, self._targets)

    def _solve(
        self, stages: Sequence[Sequence[Variable]], kept: Sequence[Variable], exact: bool
    ) -> tuple[Array, list[Choice]]:
        factors = self._factors(FLOAT)
        chosen = plan(factors, stages)
        if chosen.largest > MAX_FACTOR_CELLS:
            advice = "ask about fewer variables at once, or observe one that many paths run through"
            raise TooLargeError("cells in one factor", chosen.largest, MAX_FACTOR_CELLS, advice)
        maximised = set(self._targets) - set(kept)
        arithmetic = EXACT if exact and chosen.work <= MAX_EXACT_WORK else FLOAT
        try:
            with np.errstate(under="raise"):
                factors = factors if arithmetic is FLOAT else self._factors(arithmetic)
                table, choices = eliminate(factors, chosen.order, kept, arithmetic, maximised)
        except FloatingPointError:
            arithmetic = LOGARITHMIC
            table, choices = eliminate(self._factors(arithmetic), chosen.order, kept, arithmetic, maximised)
        if not (table != arithmetic.zero).any():
            raise ImpossibleEvidenceError(self._given)
        return arithmetic.decode(table), choices

    def _factors(self, arithmetic: Arithmetic) -> list[Factor]:
        factors = [self._network.factor(node, arithmetic) for node in self._nodes]
        factors += [Factor(variables, arithmetic.encode(values)) for variables, values in self._extra]
        return [factor.observe(self._observed) for factor in factors]
