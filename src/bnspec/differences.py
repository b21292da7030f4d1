"""How two models differ in meaning. The order of statements, rows and parents is no difference."""

import re
from collections.abc import Iterator, Sequence
from math import prod
from typing import Any, NamedTuple

import numpy as np

from bnspec.compiler.operators import same
from bnspec.graphs.equivalence import equivalent
from bnspec.inference.chains import MAX_TABLE_CELLS, Chain, NoisyMax
from bnspec.inference.factors import Array, aligned
from bnspec.inference.network import Network
from bnspec.model.answers import Answer, Report
from bnspec.model.values import Edge, State

# What a float loses on its way through a file is no change.
_NOISE = 1e-12
_TOKEN = re.compile(r'"[^"]*"|\w+|\S')


class VariableChange(NamedTuple):
    """`change` is added, removed, states, reordered, hidden, measured, table_added, table_removed, parents or rule."""

    name: str
    change: str
    old: Sequence[str] = ()
    new: Sequence[str] = ()


class EdgeChange(NamedTuple):
    """`change` is added, removed or reversed. A reversed edge is given as it runs now."""

    edge: Edge
    change: str


class EntryChange(NamedTuple):
    """A side is None where that model lacks one of the `given` states. An outcome that it lacks has probability 0."""

    outcome: State
    given: Sequence[State]
    old: float | None
    new: float | None


class AnswerChange(NamedTuple):
    """`change` is added, removed, changed or unchanged."""

    question: str
    change: str
    old: Any = None
    new: Any = None


class Version(NamedTuple):
    """`stated` are a model's asserts and named graphs, which are listed only if they differ."""

    network: Network
    report: Report
    stated: Report


class Differences(NamedTuple):
    """`entries` are the largest of `entry_count` changes. `is_equivalent` is None where the variables differ."""

    variables: list[VariableChange]
    edges: list[EdgeChange]
    is_equivalent: bool | None
    entries: list[EntryChange]
    entry_count: int
    answers: list[AnswerChange]

    @property
    def is_changed(self) -> bool:
        """States that moved along with their numbers describe the same distribution."""
        kinds = {change[1] for change in (*self.variables, *self.edges, *self.answers)}
        return bool(self.entry_count or kinds - {"reordered", "unchanged"})


def differences(before: Version, after: Version, most: int) -> Differences:
    old, new = before.network, after.network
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
    is_equivalent = equivalent(old.dag, new.dag) if len(shared) == len(old.states) == len(new.states) else None
    stated = _answer_changes(before.stated, after.stated)
    return Differences(
        variables,
        list(_edge_changes(old, new)),
        is_equivalent,
        entries[:most],
        count,
        [*_answer_changes(before.report, after.report), *(c for c in stated if c.change != "unchanged")],
    )


def _variable_changes(name: str, old: Network, new: Network) -> Iterator[VariableChange]:
    before, after = old.states[name], new.states[name]
    if before != after:
        yield VariableChange(name, "reordered" if set(before) == set(after) else "states", before, after)
    if (is_hidden := name in new.annotations.hidden) != (name in old.annotations.hidden):
        yield VariableChange(name, "hidden" if is_hidden else "measured")
    if (name in new.tables) != (name in old.tables):
        yield VariableChange(name, "table_added" if name in new.tables else "table_removed")


def _edge_changes(old: Network, new: Network) -> Iterator[EdgeChange]:
    before, after = old.edges(), new.edges()
    for edge in after:
        if edge not in before:
            yield EdgeChange(edge, "reversed" if Edge(edge.head, edge.tail) in before else "added")
    yield from (EdgeChange(e, "removed") for e in before if e not in after and Edge(e.head, e.tail) not in after)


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
    changed = np.flatnonzero(change > _NOISE * np.fmax(before, after).ravel())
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


def _answer_changes(before: Report, after: Report) -> Iterator[AnswerChange]:
    old, new = _by_question(before), _by_question(after)
    for key, answer in new.items():
        if key not in old:
            yield AnswerChange(answer.question, "added", new=answer.value)
        else:
            is_same = same(old[key].value, answer.value)
            yield AnswerChange(answer.question, "unchanged" if is_same else "changed", old[key].value, answer.value)
    yield from (
        AnswerChange(answer.question, "removed", old=answer.value) for key, answer in old.items() if key not in new
    )


def _by_question(report: Report) -> dict[object, Answer]:
    groups = [(None, report.answers), *((exercise.title, exercise.answers) for exercise in report.exercises)]
    return {(title, *_TOKEN.findall(answer.question)): answer for title, answers in groups for answer in answers}
