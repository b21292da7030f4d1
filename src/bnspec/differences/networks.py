"""How two networks differ. The order of variables, rows and parents is no difference."""

from collections.abc import Iterator, Sequence
from math import prod
from typing import NamedTuple

import numpy as np

from bnspec.inference.chains import MAX_TABLE_CELLS, Chain, NoisyMax
from bnspec.inference.factors import Array, aligned
from bnspec.inference.network import Network
from bnspec.model.values import ROUNDING_ERROR, Edge, State, undirected


class VariableChange(NamedTuple):
    """`change` is added, removed, states, reordered, description, hidden, measured, table_added, table_removed,
    parents or rule.
    """

    name: str
    change: str
    old: Sequence[str] = ()
    new: Sequence[str] = ()


class EdgeChange(NamedTuple):
    """`change` is added, removed, reversed, directed or undirected. An edge that stays is given as it is now."""

    edge: Edge
    change: str


class EntryChange(NamedTuple):
    """A side is None where that model lacks one of the `given` states. An outcome that it lacks has probability 0."""

    outcome: State
    given: Sequence[State]
    old: float | None
    new: float | None


class NetworkChanges(NamedTuple):
    """`entries` are the largest of `entry_count` changes. `is_equivalent` is None where the variables differ."""

    variables: list[VariableChange]
    edges: list[EdgeChange]
    is_equivalent: bool | None
    entries: list[EntryChange]
    entry_count: int

    @property
    def is_changed(self) -> bool:
        """States that moved along with their numbers describe the same distribution."""
        return bool(self.entry_count or self.edges or any(found.change != "reordered" for found in self.variables))


def network_changes(old: Network, new: Network, most: int) -> NetworkChanges:
    edges = list(_edge_changes(old, new))
    if old.undirected and old.tables and not edges and old.states.keys() == new.states.keys():
        # The same distribution may be written along either direction of an undirected edge.
        old = old if old.graph_class.in_conflict or new.graph_class.in_conflict else old.redirected(new.dag)
    shared = [name for name in new.states if name in old.states]
    variables = [VariableChange(name, "removed", old=its) for name, its in old.states.items() if name not in new.states]
    variables += (VariableChange(name, "added", new=its) for name, its in new.states.items() if name not in old.states)
    variables += (change for name in shared for change in _variable_changes(name, old, new))
    entries, count = [], 0
    for name in (name for name in shared if name in old.tables and name in new.tables):
        was, now = old.dag.parents[name], new.dag.parents[name]
        if any(v not in new.states for v in was) and any(v not in old.states for v in now):
            # Crossing the two would give rows that neither model has.
            variables.append(VariableChange(name, "parents", was, now))
        elif (compared := _entry_changes(name, old, new, most)) is not None:
            entries += compared[0]
            count += compared[1]
        elif not _is_same_rule(name, old, new):
            variables.append(VariableChange(name, "rule"))
    entries.sort(key=lambda entry: -round(abs((entry.new or 0) - (entry.old or 0)), 12))
    is_equivalent = old.is_equivalent_to(new) if len(shared) == len(old.states) == len(new.states) else None
    return NetworkChanges(variables, edges, is_equivalent, entries[:most], count)


def _variable_changes(name: str, old: Network, new: Network) -> Iterator[VariableChange]:
    before, after = old.states[name], new.states[name]
    if before != after:
        yield VariableChange(name, "reordered" if set(before) == set(after) else "states", before, after)
    was, now = (network.annotations.descriptions.get(name) for network in (old, new))
    if was != now:
        yield VariableChange(name, "description", [was] if was else [], [now] if now else [])
    if (is_hidden := name in new.annotations.hidden) != (name in old.annotations.hidden):
        yield VariableChange(name, "hidden" if is_hidden else "measured")
    if (name in new.tables) != (name in old.tables):
        yield VariableChange(name, "table_added" if name in new.tables else "table_removed")


def _edge_changes(old: Network, new: Network) -> Iterator[EdgeChange]:
    before, after = ({undirected(*edge[:2]): edge for edge in network.edges()} for network in (old, new))
    for ends, edge in after.items():
        if ends not in before:
            yield EdgeChange(edge, "added")
        elif edge.directed != before[ends].directed:
            yield EdgeChange(edge, "directed" if edge.directed else "undirected")
        elif edge != before[ends]:
            yield EdgeChange(edge, "reversed")
    yield from (EdgeChange(edge, "removed") for ends, edge in before.items() if ends not in after)


def _entry_changes(name: str, old: Network, new: Network, most: int) -> tuple[list[EntryChange], int] | None:
    """Compare P(name | the parents of either) over the states of either, unless that is too many cells."""
    family = [*dict.fromkeys([*new.dag.parents[name], *old.dag.parents[name]]), name]
    states = {v: list(dict.fromkeys([*new.states.get(v, ()), *old.states.get(v, ())])) for v in family}
    sizes = [prod(len(network.states[v]) for v in (*network.dag.parents[name], name)) for network in (old, new)]
    if max(prod(map(len, states.values())), *sizes) > MAX_TABLE_CELLS or len(family) > 32:
        return None

    def table(network: Network) -> Array:
        own = [*network.dag.parents[name], name]
        values = network.table(name).astype(float)
        for axis, variable in reversed(list(enumerate(own))):
            known = {state: index for index, state in enumerate(network.states[variable])}
            lacking = np.full_like(values.take([0], axis), 0 if variable == name else np.nan)
            values = np.concatenate([values, lacking], axis).take([known.get(s, -1) for s in states[variable]], axis)
        return aligned((own, values), family)

    before, after = np.broadcast_arrays(table(old), table(new))
    change = abs(np.nan_to_num(after) - np.nan_to_num(before)).ravel()
    changed = np.flatnonzero(change > ROUNDING_ERROR * np.fmax(before, after).ravel())
    entries = []
    for place in zip(
        *np.unravel_index(changed[np.argsort(-change[changed].round(12), kind="stable")[:most]], before.shape),
        strict=True,
    ):
        *given, outcome = (State(v, states[v][index]) for v, index in zip(family, place, strict=True))
        was, now = (None if np.isnan(side[place]) else float(side[place]) for side in (before, after))
        entries.append(EntryChange(outcome, given, was, now))
    return entries, len(changed)


def _is_same_rule(name: str, old: Network, new: Network) -> bool:
    """Tables too large to compare are the same if they are built from the same links."""
    one, other = old.tables[name], new.tables[name]
    if isinstance(one, NoisyMax) and isinstance(other, NoisyMax):
        return _by_cause(one, old) == _by_cause(other, new)
    if not (isinstance(one, Chain) and isinstance(other, Chain)) or len(one.links) != len(other.links):
        return False
    # Links hold states by their places.
    if one.family != other.family or any(old.states[member] != new.states[member] for member in one.family):
        return False
    pairs = zip(one.links, other.links, strict=True)
    return all(a.variables == b.variables and np.array_equal(a.values, b.values) for a, b in pairs)


def _by_cause(gate: NoisyMax, network: Network) -> object:
    *parents, child = gate.family
    step = -1 if gate.reverse else 1
    effects = {
        State(parent, state): row[::step]
        for parent, effect in zip(parents, gate.effects, strict=True)
        for state, row in zip(network.states[parent], effect.astype(float).tolist(), strict=True)
    }
    return network.states[child][::step], gate.leak.astype(float).tolist()[::step], effects
