"""The parts of a network that no edge joins. Each is solved by itself, and so has its own arithmetic."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from bnspec.graphs.dag import Dag
from bnspec.graphs.search import connected_components
from bnspec.inference.factors import Variable
from bnspec.model.events import Event, all_of, conjuncts, variables_of
from bnspec.model.values import States


class Components:
    def __init__(self, states: States, dag: Dag) -> None:
        self._component = connected_components(states, (edge[:2] for edge in dag.edges()))
        self._constants: dict[str, list[str]] = {}
        for name, its in states.items():
            if len(its) == 1:
                self._constants.setdefault(self._component[name], []).append(name)

    def split(self, variables: Collection[str], given: Event) -> list[tuple[list[str], Event]]:
        """Split a question into parts that no edge and no condition joins. A part may have conditions alone."""
        component = self._component
        conditions = [(event, [component[name] for name in variables_of(event)]) for event in conjuncts(given)]
        joins = [(touched[0], other) for _, touched in conditions for other in touched]
        part = connected_components([*map(component.__getitem__, variables), *(other for _, other in joins)], joins)
        found: dict[str, tuple[list[str], list[Event]]] = defaultdict(lambda: ([], []))
        for variable in variables:
            found[part[component[variable]]][0].append(variable)
        for event, touched in conditions:
            found[part[touched[0]]][1].append(event)
        return [(own, all_of(events)) for own, events in found.values()]

    def constants_near(self, variables: Iterable[str], given: Event) -> dict[Variable, int]:
        """Return, as observed, the variables with one state in the parts that a question touches."""
        if not self._constants:
            return {}
        touched = dict.fromkeys(self._component[name] for name in (*variables, *variables_of(given)))
        return {name: 0 for component in touched for name in self._constants.get(component, ())}
