"""Events as factors.

An event becomes a circuit of two-input gates, each a small deterministic table, so that its cost
grows with its length and not with the number of combinations of its variables.
"""

from collections.abc import Mapping
from functools import reduce

import numpy as np

from bnspec.inference.factors import Array, Factor, Scope, Variable
from bnspec.model.errors import require_known, state_index
from bnspec.model.events import And, Event, Is, Not, Or, conjuncts, having
from bnspec.model.values import State, States

# A variable, and for each of its states whether the event holds there.
_Test = tuple[Variable, Array]
# A gate's states are "holds" and then "fails".
_HOLDS = np.array([True, False])


class Evidence:
    """`observed` variables are in one known state, by its index. `factors` hold what is known in any other way."""

    __slots__ = ("_event", "_states", "factors", "observed")

    def __init__(
        self, states: States, observed: dict[Variable, int], factors: list[Factor], event: Event | None
    ) -> None:
        self._states, self.observed, self.factors, self._event = states, observed, factors, event

    @property
    def event(self) -> Event:
        known = ((name, self._states[name]) for name in self.observed if isinstance(name, str))
        return self._event or having(State(name, its[self.observed[name]]) for name, its in known if len(its) > 1)

    def apart_from(self, targets: Scope) -> tuple[dict[Variable, int], list[Factor]]:
        """Return `observed` and `factors`, with any observed target among the factors, so that it keeps its axis."""
        if self.observed.keys().isdisjoint(targets):
            return self.observed, self.factors
        observed, factors = dict(self.observed), list(self.factors)
        for target in targets:
            if isinstance(target, str) and target in observed:
                only = np.arange(len(self._states[target])) == observed.pop(target)
                factors.append(Factor((target,), only.astype(int)))
        return observed, factors


class Circuit:
    def __init__(self, states: States) -> None:
        self._states = states
        self.gates: list[Factor] = []
        self._allowed: dict[Variable, Array] = {}

    def output(self, event: Event) -> Variable:
        """Return a new variable whose first state is that the event holds."""
        variable, truth = self._test(event)
        return self._gate((variable,), truth)[0]

    def require(self, event: Event) -> None:
        for part in conjuncts(event):
            variable, truth = self._test(part)
            self._allowed[variable] = truth & self._allowed[variable] if variable in self._allowed else truth

    def evidence(self, event: Event, constants: Mapping[Variable, int]) -> Evidence:
        """Return the gates and all that was required of them, which `event` says in words."""
        observed, factors = dict(constants), list(self.gates)
        for variable, allowed in self._allowed.items():
            if np.count_nonzero(allowed) == 1:
                observed[variable] = int(allowed.argmax())
            else:
                factors.append(Factor((variable,), allowed.astype(int)))
        return Evidence(self._states, observed, factors, event)

    def _test(self, event: Event) -> _Test:
        match event:
            case Is(variable, states):
                require_known(self._states, variable)
                truth = np.zeros(len(self._states[variable]), bool)
                for state in states:
                    truth[state_index(self._states, variable, state)] = True
                return variable, truth
            case Not(inner):
                tested, truth = self._test(inner)
                return tested, ~truth
            case And(()) | Or(()):
                return self._gate((), np.array(isinstance(event, And)))
            case And(parts) | Or(parts):
                operator = np.logical_and if isinstance(event, And) else np.logical_or
                return reduce(lambda left, right: self._join(operator, left, right), map(self._test, parts))

    def _join(self, operator: np.ufunc, left: _Test, right: _Test) -> _Test:
        if left[0] == right[0]:
            return left[0], operator(left[1], right[1])
        return self._gate((left[0], right[0]), operator.outer(left[1], right[1]))

    def _gate(self, inputs: tuple[Variable, ...], truth: Array) -> _Test:
        gate = len(self.gates)
        self.gates.append(Factor((*inputs, gate), np.equal.outer(truth, _HOLDS).astype(int)))
        return gate, _HOLDS
