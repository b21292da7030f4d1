"""One question to a network: which factors it needs, and in which arithmetic they are combined."""

from collections.abc import Collection, Sequence
from math import prod
from typing import TYPE_CHECKING

import numpy as np

from bnspec.inference.chains import Chain
from bnspec.inference.elimination import (
    MAX_FACTOR_CELLS,
    SMALL_CELLS,
    SMALL_OPERANDS,
    Plan,
    eliminate,
    reverse_pass,
    schedule,
)
from bnspec.inference.factors import EXACT, FLOAT, LOGARITHMIC, Arithmetic, Array, Scope, Term, Variable, observe
from bnspec.inference.gates import Evidence
from bnspec.inference.maximum import Choice, best_assignment, maximising
from bnspec.inference.ordering import best_plan
from bnspec.model.errors import ImpossibleEvidenceError, TooLargeError

if TYPE_CHECKING:
    from bnspec.inference.network import Network

MAX_EXACT_WORK = 200_000
# Below this total, what a float lost to underflow could matter, so the work is done again in logarithms.
_SAFE_TOTAL = 1e-200


class Query:
    """`targets` are variables, or gates of the evidence's circuit."""

    def __init__(self, network: "Network", targets: Scope, evidence: Evidence, known_possible: bool = False) -> None:
        self._network, self._targets, self._evidence = network, targets, evidence
        self._observed, self._extra = evidence.apart_from(targets)
        # A noisy-OR that is off falls apart into a factor for each parent.
        if network.has_chains:
            observed, self._observed = self._observed, dict(self._observed)
            for name, state in observed.items():
                if isinstance(name, str) and isinstance(table := network.tables[name], Chain):
                    self._observed |= table.implied_by(state)
        mentioned = (
            [*targets, *(variable for scope, _ in self._extra for variable in scope)] if self._extra else targets
        )
        names = [name for name in mentioned if isinstance(name, str)]
        self._nodes = network.requisite(names, self._observed, known_possible)
        self._sizes = network.sizes
        self._floats = self.factors(FLOAT)

    @property
    def is_exact(self) -> bool:
        """Whether the tables that bear on the question are small enough for fractions."""
        return self._network.is_exact_for(self._nodes)

    def factors(self, arithmetic: Arithmetic) -> list[Term]:
        """Return the factors that bear on the question, with the observed variables sliced away."""
        encoded, observed = self._network.encoded(arithmetic), self._observed
        found: list[Term] = [factor for node in self._nodes for factor in encoded[node]]
        for scope, values in self._extra:
            found.append((scope, arithmetic.encode(values)))
        if not found:
            return [((), arithmetic.encode(np.array(1)))]
        if not observed:
            return found
        untouched = observed.keys().isdisjoint
        return [term if untouched(term[0]) else observe(term, observed) for term in found]

    def weights(self, exact: bool, order: Sequence[str] = ()) -> Array:
        """Return numbers proportional to the targets' joint distribution. `order` is eliminated first.

        With `exact` they are integers, if the tables that bear on the question are small.
        """
        targets, hidden = self._targets, self._variables(self._targets)
        if order:
            rest = dict.fromkeys(hidden)
            first: list[Scope] = [[variable] for variable in dict.fromkeys(order) if variable in rest]
            for variable in order:
                rest.pop(variable, None)
            plan = best_plan(self._floats, self._sizes, [*first, list(rest)], targets)
        else:
            plan = self._plan(hidden, targets)
        arithmetic, terms = self._solve(plan, exact)
        return arithmetic.decode(terms.popitem()[1][1])

    def most_probable(self) -> dict[Variable, int]:
        """Return the likeliest states of the targets. A tie goes to the earlier state of the earlier target."""
        maximised = dict.fromkeys(self._targets)
        # A variable that the targets determine has one term in its sum, so it need not be summed out before them.
        encoded = self._network.encoded(FLOAT)
        for (*inputs, variable), values in [
            *(factor for node in self._nodes for factor in encoded[node]),
            *self._extra,
        ]:
            is_free = inputs and variable not in maximised and variable not in self._observed
            if is_free and all(v in maximised or v in self._observed for v in inputs) and np.isin(values, (0, 1)).all():
                maximised[variable] = None
        plan = best_plan(self._floats, self._sizes, [self._variables(list(maximised)), list(maximised)], [])
        choices: list[Choice] = []
        self._solve(plan, exact=True, maxima=(maximised, choices))
        return best_assignment(choices, list(maximised))

    def plan_marginals(self) -> Plan:
        return self._plan(self._variables(()), (), runs=2)

    def marginals(self, plan: Plan, exact: bool) -> dict[Variable, Array]:
        """Return numbers proportional to each target's own distribution."""
        if plan.work > self._network.max_cells >= plan.largest:
            # Every result is held until the way back.
            plan = plan._replace(largest=sum(prod(map(self._sizes.__getitem__, step[2])) for step in plan.steps))
        arithmetic, terms = self._solve(plan, exact, keep=True)
        found = reverse_pass(terms, plan.steps, arithmetic.contract, set(self._targets))
        return {variable: arithmetic.decode(table) for variable, table in found.items()}

    def _variables(self, excepted: Scope) -> list[Variable]:
        # Each variable that is not observed is the last of its own table.
        found = {scope[-1]: None for scope, _ in self._floats if scope}
        for variable in excepted:
            found.pop(variable, None)
        return list(found)

    def _plan(self, hidden: list[Variable], kept: Scope, runs: int = 1) -> Plan:
        """The order that suits the whole network costs nothing, and is good enough for most questions."""
        factors, sizes, ranks = self._floats, self._sizes, self._network.ranks
        scope = [*hidden, *kept]
        if len(factors) <= SMALL_OPERANDS and (cells := prod(map(sizes.__getitem__, scope))) <= 2 * SMALL_CELLS:
            return Plan(cells, cells, [(list(range(len(factors))), scope, kept, cells)])
        # A gate is not among the network's variables. Gates come after them, in their own order.
        places = {v: len(ranks) + v if isinstance(v, int) else ranks[v] for v in hidden}
        known = schedule(factors, sizes, places, kept)
        return best_plan(factors, sizes, [hidden], kept, known, runs)

    def _solve(
        self,
        plan: Plan,
        exact: bool,
        keep: bool = False,
        maxima: tuple[Collection[Variable], list[Choice]] | None = None,
    ) -> tuple[Arithmetic, dict[int, Term]]:
        if plan.largest > (most := self._network.max_cells):
            advice = (
                f"that is {plan.largest * 8 // 10**6:,} MB; "
                "ask about fewer variables at once, or observe one that many paths run through"
            )
            advice += "; or give more `--memory`" * (plan.largest <= MAX_FACTOR_CELLS)
            raise TooLargeError("cells in memory at once", plan.largest, most, advice)
        steps = plan.steps
        in_fractions = exact and plan.work <= MAX_EXACT_WORK and self.is_exact
        for arithmetic in [EXACT] if in_fractions else [FLOAT, LOGARITHMIC]:
            contract = arithmetic.contract
            if maxima:
                maxima[1].clear()
                contract = maximising(maxima[0], arithmetic, maxima[1])
            terms = eliminate(self._floats if arithmetic is FLOAT else self.factors(arithmetic), steps, contract, keep)
            table = terms[len(self._floats) + len(steps) - 1][1]
            largest = max(table.tolist()) if table.ndim == 1 else table.max()
            if largest > (_SAFE_TOTAL if arithmetic is FLOAT else 0 if arithmetic is EXACT else -np.inf):
                return arithmetic, terms
        raise ImpossibleEvidenceError(self._evidence.event)
