"""Writing a network as a `.bn` file that reads back to the same numbers."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from itertools import product
from typing import Any

from bnspec.inference.network import Network
from bnspec.model import notation
from bnspec.model.errors import MismatchError
from bnspec.model.values import BOOLEAN


def write_bn(network: Network, title: str | None = None, descriptions: Mapping[str, str] | None = None) -> str:
    """Raises `MismatchError` for a name that a `.bn` file cannot hold."""
    for name in (name for variable, states in network.states.items() for name in (variable, *states)):
        if "\n" in name or "\r" in name:
            raise MismatchError(f"the name {name!r} holds a line break, which a .bn file cannot", "mend it in the data")
    variables = [_variable(name, states, (descriptions or {}).get(name)) for name, states in network.states.items()]
    edges = [
        f"edge {', '.join(map(notation.name, parents))} -> {notation.name(node)}"
        for node, parents in network.dag.parents.items()
        if parents
    ]
    tables = [line for node in network.states if network.tables for line in _table(network, node)]
    parts = [[f"model {notation.quoted(title)}"] if title else [], variables, edges, tables]
    return "\n".join("".join(f"{line}\n" for line in lines) for lines in parts if lines)


def _variable(name: str, states: tuple[str, ...], description: str | None) -> str:
    head = f"var {notation.name(name)}" + (f" as {notation.quoted(description)}" if description else "")
    return head if states == BOOLEAN else f"{head}: {', '.join(map(notation.state, states))}"


def _table(network: Network, node: str) -> Iterator[str]:
    parents, states = network.dag.parents[node], network.states[node]
    rows = network.tables[node].reshape(-1, len(states)).tolist()
    # One number stands for a true/false row, unless the other would lose digits in the subtraction.
    short = states == BOOLEAN and (network.exact or all(row[1] > 1e-3 or row[1] == 0 for row in rows))
    entries = [", ".join(map(_number, row[:1] if short else row)) for row in rows]
    if not parents:
        yield f"cpt {notation.name(node)} = {entries[0]}"
        return
    labels = [", ".join(map(notation.state, row)) + ":" for row in product(*(network.states[p] for p in parents))]
    width = max(map(len, labels))
    yield f"cpt {notation.name(node)} | {', '.join(map(notation.name, parents))} {{"
    yield from (f"  {label:<{width}} {entry}" for label, entry in zip(labels, entries, strict=True))
    yield "}"


def _number(value: Any) -> str:
    """A decimal where that is exact, and otherwise the fraction."""
    decimal = repr(float(value)).removesuffix(".0")
    return decimal if isinstance(value, float) or Fraction(decimal) == value else str(value)
