"""`.bn` files, written so that they read back to the same numbers."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import groupby
from typing import Any

from bnspec.formats import writing
from bnspec.inference.chains import Chain, Condition, NoisyMax
from bnspec.inference.network import MAX_EXACT_CELLS, Network
from bnspec.model import notation
from bnspec.model.values import BOOLEAN
from bnspec.syntax.formatter import LINE_WIDTH, aligned
from bnspec.syntax.parser import parse as read

__all__ = ["SPELLING", "read", "write"]

SPELLING = writing.Spelling(writing.ONE_LINE, writing.ONE_LINE, "names on one line")
# Fractions take ten times as long to read back as decimals do.
_MOST_FRACTIONS = 20_000


def write(network: Network, title: str | None) -> Iterator[str]:
    """The headers of the tables give the arrows, so only a structure has `edge` lines for those."""
    if title:
        yield f"model {notation.quoted(title)}\n"
    yield from _variables(network)
    if edges := _edges(network):
        yield from ["", *edges]
    after_block, in_fractions = True, _to_write_in_fractions(network)
    for node in network.states if network.tables else ():
        lines = _table(network, node, exact=node in in_fractions)
        if after_block or len(lines) > 1:
            yield ""
        yield from lines
        after_block = len(lines) > 1


def _edges(network: Network) -> list[str]:
    lines, arrows = [], () if network.tables else network.directed
    for node, parents in network.dag.parents.items():
        if causes := [notation.name(parent) for parent in parents if (parent, node) in arrows]:
            lines.append(f"edge {', '.join(causes)} -> {notation.name(node)}")
    return lines + [f"edge {notation.name(one)} -- {notation.name(other)}" for one, other in network.undirected]


def _variables(network: Network) -> Iterator[str]:
    """Neighbours with the same states share a line."""
    hidden, descriptions = network.annotations
    for (states, is_hidden), names in groupby(network.states, lambda name: (network.states[name], name in hidden)):
        tail = "" if states == BOOLEAN else f": {', '.join(map(notation.state, states))}"
        lines: list[str] = []
        for name in names:
            described = f" as {notation.quoted(descriptions[name])}" if name in descriptions else ""
            word = notation.name(name) + described
            if lines and not described and " as " not in lines[-1] and len(lines[-1] + word + tail) < LINE_WIDTH:
                lines[-1] += f", {word}"
            else:
                lines.append(f"var {word}")
        yield from (line + tail + " { hidden: true }" * is_hidden for line in lines)


def _table(network: Network, node: str, exact: bool) -> list[str]:
    parents, states = network.dag.parents[node], network.states[node]
    header = f"cpt {notation.name(node)}{' | ' * bool(parents)}{', '.join(map(notation.name, parents))}"
    if rule := _rule(network, node):
        return [f"{header} = {rule}"]
    table = network.table(node, exact)
    rows = table.reshape(-1, len(states)).tolist()
    # One number stands for a true/false row, unless the other would lose digits in the subtraction.
    short = states == BOOLEAN and (table.dtype == object or all(row[1] > 1e-3 or row[1] == 0 for row in rows))
    entries = [list(map(_number, row[:1] if short else row)) for row in rows]
    if not parents:
        return [f"{header} = {', '.join(entries[0])}"]
    lines = aligned(list(zip(writing.combinations(network, node, notation.state), entries, strict=True)))
    return [f"{header} {{", *(f"  {line}" for line in lines), "}"]


def _rule(network: Network, node: str) -> str | None:
    table = network.exact_table(node) if isinstance(network.tables[node], NoisyMax) else network.tables[node]
    if isinstance(table, Condition):
        return f"when {notation.show_event(table.event)}"
    if isinstance(table, NoisyMax) and (gate := table.as_noisy_or(network.states)):
        strengths, leak = gate
        return f"noisy_or({', '.join([*map(_number, strengths), *[f'leak: {_number(leak)}'] * bool(leak)])})"
    return None


def _to_write_in_fractions(network: Network) -> set[str]:
    """Return the tables whose floats would lose something for the questions that are answered exactly."""
    cells = {name: table.size for name, table in network.tables.items() if not isinstance(table, Chain)}
    found = {name for name, size in cells.items() if size <= MAX_EXACT_CELLS and name not in network.given_in_decimals}
    return found if sum(cells[name] for name in found) <= _MOST_FRACTIONS else set()


def _number(value: Any) -> str:
    """A decimal where that is exact, and otherwise the fraction."""
    decimal = writing.decimal(float(value))
    return decimal if isinstance(value, float) or Fraction(decimal) == value else str(value)
