"""`.bn` files, written so that they read back to the same numbers."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import groupby
from typing import Any

from bnspec.formats import writing
from bnspec.inference.chains import Condition, NoisyMax
from bnspec.inference.network import Network
from bnspec.model import notation
from bnspec.model.values import BOOLEAN
from bnspec.syntax.formatter import LINE_WIDTH, aligned
from bnspec.syntax.parser import parse as read

__all__ = ["SPELLING", "read", "write"]

SPELLING = writing.Spelling(writing.ONE_LINE, writing.ONE_LINE, "names on one line")


def write(network: Network, title: str | None) -> Iterator[str]:
    """The headers of the tables give the edges, so only a structure has `edge` lines."""
    if title:
        yield f"model {notation.quoted(title)}\n"
    yield from _variables(network)
    after_block = True
    for node, parents in network.dag.parents.items():
        if network.tables or parents:
            edge = f"edge {', '.join(map(notation.name, parents))} -> {notation.name(node)}"
            lines = _table(network, node) if network.tables else [edge]
            yield from [""] * (after_block or len(lines) > 1) + lines
            after_block = len(lines) > 1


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


def _table(network: Network, node: str) -> list[str]:
    parents, states = network.dag.parents[node], network.states[node]
    header = f"cpt {notation.name(node)}{' | ' * bool(parents)}{', '.join(map(notation.name, parents))}"
    if rule := _rule(network, node):
        return [f"{header} = {rule}"]
    rows = network.table(node).reshape(-1, len(states)).tolist()
    # One number stands for a true/false row, unless the other would lose digits in the subtraction.
    short = states == BOOLEAN and (network.exact or all(row[1] > 1e-3 or row[1] == 0 for row in rows))
    entries = [list(map(_number, row[:1] if short else row)) for row in rows]
    if not parents:
        return [f"{header} = {', '.join(entries[0])}"]
    lines = aligned(list(zip(writing.combinations(network, node, notation.state), entries, strict=True)))
    return [f"{header} {{", *(f"  {line}" for line in lines), "}"]


def _rule(network: Network, node: str) -> str | None:
    table = network.tables[node]
    if isinstance(table, Condition):
        return f"when {notation.show_event(table.event)}"
    if isinstance(table, NoisyMax) and (gate := table.as_noisy_or(network.states)):
        strengths, leak = gate
        return f"noisy_or({', '.join([*map(_number, strengths), *[f'leak: {_number(leak)}'] * bool(leak)])})"
    return None


def _number(value: Any) -> str:
    """A decimal where that is exact, and otherwise the fraction."""
    decimal = writing.decimal(float(value))
    return decimal if isinstance(value, float) or Fraction(decimal) == value else str(value)
