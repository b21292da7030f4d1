"""A probability question cut down to the tables that it needs, and the words for doing so."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from math import prod

from bnspec.inference.factors import Array
from bnspec.inference.network import Network
from bnspec.model.answers import Block, Items, Sentence, Worked
from bnspec.model.events import CERTAIN, Event, Is, Not, all_of, conjuncts, holds, variables_of
from bnspec.model.formulas import BESIDE, Apply, Formula, Ranging, series
from bnspec.model.values import Number, is_boolean, ratio

World = Mapping[str, str]


def chance(event: Event | Sequence[object], given: Event | Sequence[object] = ()) -> Apply:
    """P(event | given)"""
    asked, known = (list(side if isinstance(side, Sequence) else conjuncts(side)) for side in (event, given))
    return Apply("P", asked, known)


def probability(network: Network, event: Event, given: Event = CERTAIN) -> Number:
    holding, failing = network.joint([event], given).tolist()
    found = ratio(holding, holding + failing)
    assert found is not None
    return found


def is_true(event: Event, world: World) -> bool:
    return bool(holds(event, lambda simple: world[simple.variable] in simple.states))


def settled_state(network: Network, event: Event) -> Is | None:
    """Return the event as one state of one variable, if that is what it comes to."""
    if len(names := variables_of(event)) != 1:
        return None
    state = network.settled_by(event).get(names[0])
    return None if state is None else Is(names[0], (state,))


class Problem:
    """The product of the tables of `nodes` is P(nodes | `fixed`).

    `observed` variables are in one known state. `evidence` is what is given apart from `fixed`.
    `cases` exclude one another, and cover the target and all its alternatives.
    """

    def __init__(self, network: Network, target: str | Event, given: Event) -> None:
        self.network, self.target, dag = network, target, network.dag
        self.asked = variables_of(target)
        parts = [settled_state(network, part) or part for part in conjuncts(given)]
        states = {p.variable: p.states[0] for p in parts if isinstance(p, Is) and len(p.states) == 1}
        states = {variable: state for variable, state in states.items() if variable not in self.asked}
        loose = [
            part for part in parts if not (isinstance(part, Is) and len(part.states) == 1 and part.variable in states)
        ]
        seeds = [*self.asked, *variables_of(*loose)]

        nodes = set(dag.requisite(seeds, states))
        fixed = dag.parents_of(nodes) - nodes
        self.dropped = [name for name in states if name not in nodes and name not in fixed]
        if not nodes.isdisjoint(dag.ancestors(fixed)):
            nodes, fixed = dag.ancestral_set(nodes), set()
            self.dropped = [name for name in states if name not in nodes]
        self.nodes = [node for node in dag.topological_order if node in nodes]
        self._is_exact = network.is_exact_for(self.nodes)
        self.observed = {name: state for name, state in states.items() if name not in self.dropped}
        self.fixed = all_of(Is(name, (state,)) for name, state in self.observed.items() if name in fixed)
        self.evidence = all_of([*(Is(v, (s,)) for v, s in self.observed.items() if v not in fixed), *loose])
        self.given = all_of(part for part in parts if not set(variables_of(part)).intersection(self.dropped))
        self.free = [node for node in self.nodes if node not in self.observed]

        if isinstance(target, str):
            self.cases: list[Event] = [Is(target, (state,)) for state in network.states[target]]
        elif (single := settled_state(network, target)) and len(network.states[single.variable]) <= 6:
            self.target = single
            others = (Is(single.variable, (state,)) for state in network.states[single.variable])
            self.cases = [single, *(other for other in others if other != single)]
        else:
            self.cases = [target, Not(target)]

    @property
    def wanted(self) -> list[Event]:
        """The cases whose probabilities are the answer."""
        return self.cases if isinstance(self.target, str) else self.cases[:1]

    def count(self, variables: Sequence[str]) -> int:
        return prod(len(self.network.states[variable]) for variable in variables)

    def worlds(self, variables: Sequence[str]) -> Iterator[World]:
        for states in product(*(self.network.states[variable] for variable in variables)):
            yield {**self.observed, **dict(zip(variables, states, strict=True))}

    def table(self, node: str) -> Array:
        return self.network.table(node, self._is_exact)

    def entry(self, node: str, world: World) -> Number:
        network = self.network
        place = tuple(network.states[name].index(world[name]) for name in (*network.dag.parents[node], node))
        found: Number = self.table(node).item(place)
        return found

    def family(self, node: str, world: World) -> Apply:
        """A variable of `world` is written with its state."""
        *parents, child = (
            Is(name, (world[name],)) if name in world else self.symbol(name)
            for name in (*self.network.dag.parents[node], node)
        )
        return chance([child], parents)

    def symbol(self, variable: str) -> object:
        """Beside `Rain`, which says that it rains, a variable that ranges over both states must look different."""
        return Ranging(variable) if is_boolean(self.network.states[variable]) else variable

    def legend(self, variables: Sequence[str]) -> list[Block]:
        ranging = [name for name in variables if is_boolean(self.network.states[name])]
        return [Sentence("either_state", symbol=Worked(Ranging(name)), name=Items([name])) for name in ranging[:1]]

    def product(self, world: World) -> object:
        return series(BESIDE, [self.family(node, world) for node in self.nodes])

    def weight(self, case: Event) -> Number:
        """P(case, evidence | fixed)"""
        return probability(self.network, all_of([case, self.evidence]), self.fixed)

    def simplifications(self, given: Event) -> Iterator[Block]:
        """Say what is left out, and by which independence."""
        network, kept = self.network, list(self.observed)
        if self.dropped:
            key = "evidence_dropped" + "_given" * bool(kept)
            yield Sentence(
                key, asked=Items(self.asked), dropped=Items(self.dropped), given=Items(kept), count=len(self.dropped)
            )
            yield Formula([chance([self.target], given), chance([self.target], self.given)])
        mentioned = {*self.nodes, *variables_of(given)}
        if unused := [name for name in network.states if name not in mentioned]:
            above = network.dag.ancestral_set(mentioned)
            if barren := [name for name in unused if name not in above]:
                yield Sentence("barren", names=Items(barren, 12), count=len(barren))
            if screened := [name for name in unused if name in above]:
                yield Sentence("screened_off", names=Items(screened, 12), count=len(screened))

    def independences(self) -> Iterator[Block]:
        """Name the step from the chain rule to each table."""
        earlier = variables_of(self.fixed)
        for node in self.nodes:
            parents = self.network.dag.parents[node]
            if others := [name for name in earlier if name not in parents]:
                yield Sentence(
                    "independence_used" + "_given" * bool(parents),
                    node=Items([node]),
                    others=Items(others),
                    given=Items(parents),
                    full=Worked(chance([node], list(earlier))),
                    short=Worked(chance([node], parents)),
                )
            earlier.append(node)
