"""Warnings about what is legal and probably wrong."""

from collections import Counter
from collections.abc import Iterator, Sequence
from math import prod

import numpy as np

from bnspec.compiler.networks import Unit
from bnspec.diagnostics import Diagnostic, names, tables
from bnspec.inference.chains import Condition, NoisyMax
from bnspec.inference.network import Network
from bnspec.model.events import CERTAIN, variables_of
from bnspec.syntax import tree

# A rule's table is written out for checking only up to this many cells.
_MOST_CELLS = 2**16


def lint(units: Sequence[Unit]) -> Iterator[Diagnostic]:
    """`units` are a file without errors, and then its exercises. What the file only uses is not its to mend."""
    for unit in units:
        yield from _unused(unit)
        if (written := unit.all(tree.Cpt)) and not unit.environment.network.needs_data:
            network: Network = unit.environment.network.subject()
            yield from (warning for cpt in written for warning in _idle_parents(cpt, network))
            yield from _impossible_states(written, network)


def _unused(unit: Unit) -> Iterator[Diagnostic]:
    declared = [(let.name, "constant") for let in unit.all(tree.Let)]
    declared += (
        (data.name, "data set") for data in unit.module.statements if isinstance(data, tree.Data | tree.InlineData)
    )
    counts = Counter(name.text for name in tree.mentions(tuple(unit.module.statements))) if declared else Counter()
    return (names.unused(name.span, kind, name.text) for name, kind in declared if counts[name.text] == 1)


def _idle_parents(cpt: tree.Cpt, network: Network) -> Iterator[Diagnostic]:
    child, table = cpt.child.text, network.tables[cpt.child.text]
    for axis, parent in enumerate(cpt.parents):
        if isinstance(table, NoisyMax):
            is_idle = (table.effects[axis] == table.effects[axis][0]).all()
        elif isinstance(table, Condition) and prod(table.shape) > _MOST_CELLS:
            is_idle = parent.text not in variables_of(table.event)
        else:
            values = np.moveaxis(network.table(child), axis, 0)
            is_idle = (values[1:] == values[0]).all()
        if is_idle:
            yield tables.idle_parent(parent.span, parent.text, child)


def _impossible_states(written: Sequence[tree.Cpt], network: Network) -> Iterator[Diagnostic]:
    """A small model is solved outright. In a large one, only a state that no row gives a chance is found."""
    marginals = network.distributions(CERTAIN) if network.exact else {}
    for cpt in written:
        child = cpt.child.text
        own = network.without_chance(child)
        # What follows from a parent's impossible state is no new mistake.
        is_sound_above = all(marginals[parent].all() for parent in network.dag.parents[child]) if marginals else False
        never = (marginals[child] == 0).tolist() if is_sound_above else own
        if states := [state for state, is_never in zip(network.states[child], never, strict=True) if is_never]:
            yield tables.impossible_state(cpt.child.span, child, states, by_its_table=any(own))
