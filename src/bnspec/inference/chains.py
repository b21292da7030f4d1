"""Tables that are too large to write out, held as a chain of small ones (Heckerman 1993)."""

from collections.abc import Sequence
from math import prod

import numpy as np

from bnspec.inference.elimination import eliminate, in_turn, schedule
from bnspec.inference.factors import LITERAL, Array, Factor, Variable
from bnspec.inference.gates import Circuit
from bnspec.model.errors import TooLargeError
from bnspec.model.events import Event
from bnspec.model.values import TRUE, Number, States, is_boolean

MAX_TABLE_CELLS = 2**25
# A table this small is quicker to use whole than as a chain.
_SMALL = 512


class Chain:
    """Each link is the conditional table of its last variable, and the last link is that of the child."""

    def __init__(self, family: Sequence[str], shape: Sequence[int], links: list[Factor]) -> None:
        self.family, self.shape, self.links, self.dtype = family, shape, links, links[-1].values.dtype

    def factors(self) -> list[Factor]:
        return [Factor(self.family, self.expanded())] if prod(self.shape) <= _SMALL else self.links

    def implied_by(self, state: int) -> dict[Variable, int]:
        """Return the links that can be in only one state, once the child is observed in this one."""
        known: dict[Variable, int] = {self.family[-1]: state}
        for scope, values in reversed(self.links if prod(self.shape) > _SMALL else []):
            if scope[-1] in known:
                possible = np.nonzero(values[..., known[scope[-1]]]) if scope[:-1] else ()
                for variable, states in zip(scope, possible, strict=False):
                    if not isinstance(variable, str) and len(set(states.tolist())) == 1:
                        known[variable] = int(states[0])
        return known

    def expanded(self) -> Array:
        """Return the whole table. Raises `TooLargeError`."""
        if prod(self.shape) > MAX_TABLE_CELLS:
            advice = "its rule stands for too many rows to write out; keep it in a format that has the rule"
            raise TooLargeError(f"cells in the table of {self.family[-1]}", prod(self.shape), MAX_TABLE_CELLS, advice)
        sizes = {v: size for scope, values in self.links for v, size in zip(scope, values.shape, strict=True)}
        used = [variable for variable in self.family if variable in sizes]
        steps = schedule(self.links, sizes, in_turn(scope[-1] for scope, _ in self.links[:-1]), used).steps
        _, table = eliminate(self.links, steps, LITERAL.contract).popitem()[1]
        return np.broadcast_to(table.reshape([sizes.get(variable, 1) for variable in self.family]), self.shape)


class NoisyMax(Chain):
    """The child takes the strongest of the effects that its parents and a leak each have on their own (Díez 1993).

    `effects[i][s]` is the distribution of what parent i does in its state s. The child's first state is the strongest,
    or with `reverse` its last. A noisy-OR is the case of two states.
    """

    def __init__(self, family: Sequence[str], effects: Sequence[Array], leak: Array, reverse: bool = False) -> None:
        self.effects, self.leak, self.reverse = effects, leak, reverse
        *parents, child = family
        so_far: list[Variable] = [*((child, index) for index in range(len(parents))), child]
        strength = np.arange(len(leak))
        strongest = (np.maximum if reverse else np.minimum).outer(strength, strength)
        links = [Factor(so_far[:1], leak)]
        for index, (parent, effect) in enumerate(zip(parents, effects, strict=True)):
            table = np.stack([effect @ np.equal.outer(row, strength).astype(int) for row in strongest])
            links.append(Factor((so_far[index], parent, so_far[index + 1]), table))
        super().__init__(family, [*map(len, effects), len(leak)], links)

    def as_noisy_or(self, states: States) -> tuple[list[Number], Number] | None:
        """Return the strengths and the leak, if this is a noisy-OR."""
        if not all(is_boolean(states[name]) for name in self.family):
            return None
        *places, true = (states[name].index(TRUE) for name in self.family)
        pairs = [
            (effect.item(on, true), effect.item(1 - on, true)) for effect, on in zip(self.effects, places, strict=True)
        ]
        if true != self.reverse or any(when_false for _, when_false in pairs):
            return None
        return [strength for strength, _ in pairs], self.leak.item(true)


class Condition(Chain):
    """A true/false child that is true just when an event over its parents holds."""

    def __init__(self, family: Sequence[str], states: States, event: Event, dtype: type) -> None:
        self.event = event
        child, circuit = family[-1], Circuit(states)
        output = circuit.output(event)

        def renamed(variable: Variable) -> Variable:
            return child if variable == output else (child, variable) if isinstance(variable, int) else variable

        links = [Factor(tuple(map(renamed, scope)), values.astype(dtype)) for scope, values in circuit.gates]
        if states[child][0] != TRUE:
            links[-1] = Factor(links[-1].variables, links[-1].values[..., ::-1])
        super().__init__(family, [len(states[variable]) for variable in family], links)
