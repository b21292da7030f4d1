"""What the writers share: the names that a format can hold, and numbers as text."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from itertools import count, product
from typing import NamedTuple

from bnspec.graphs.dag import Dag
from bnspec.inference.chains import NoisyMax
from bnspec.inference.network import Annotations, Network, Table
from bnspec.model.errors import MismatchError


class Spelling(NamedTuple):
    """Patterns for the variables and states that a format can hold, and the same in words."""

    variable: str
    state: str
    rule: str


ONE_LINE = r"[^\n\r]*"


def unwritable(network: Network, spelling: Spelling) -> list[str]:
    variable, state = re.compile(spelling.variable).fullmatch, re.compile(spelling.state).fullmatch
    variables = [name for name in network.states if not variable(name)]
    return list(dict.fromkeys([*variables, *(s for its in network.states.values() for s in its if not state(s))]))


def respelt(network: Network, spelling: Spelling) -> tuple[Network, list[tuple[str, str]]]:
    """Return the network with a plain identifier for each name that the format cannot hold, and the changes."""
    changes: dict[tuple[str, str], None] = {}

    def renaming(names: Iterable[str], pattern: str) -> dict[str, str]:
        found = {name: name for name in names}
        taken = set(found)
        for name in found:
            if not re.fullmatch(pattern, name):
                plain = _identifier(name)
                candidates = (plain if i == 1 else f"{plain}_{i}" for i in count(1))
                # The plain form may be a word that the format reserves.
                found[name] = next(new for new in candidates if new not in taken and re.fullmatch(pattern, new))
                taken.add(found[name])
                changes[name, found[name]] = None
        return found

    new = renaming(network.states, spelling.variable)
    states = {new[name]: tuple(renaming(its, spelling.state).values()) for name, its in network.states.items()}
    dag = Dag({new[name]: [new[parent] for parent in parents] for name, parents in network.dag.parents.items()})
    hidden, descriptions = network.annotations
    described = {new[name]: descriptions.get(name, name) for name in new if name in descriptions or new[name] != name}
    tables: dict[str, Table] = {
        new[name]: NoisyMax([new[v] for v in table.family], table.effects, table.leak, table.reverse)
        if isinstance(table, NoisyMax)
        else network.table(name)
        for name, table in network.tables.items()
    }
    annotations = Annotations(frozenset(map(new.__getitem__, hidden)), described)
    undirected = [(new[one], new[other]) for one, other in network.undirected]
    return Network(states, dag, tables, annotations, undirected=undirected), list(changes)


def _identifier(name: str) -> str:
    for sign, word in (("<=", "le"), (">=", "ge"), ("<", "lt"), (">", "gt"), ("+", "plus")):
        name = name.replace(sign, f" {word} ")
    letters = "".join(c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c))
    plain = "_".join(re.findall("[A-Za-z0-9]+", letters))
    return plain if plain[:1].isalpha() else f"x{plain}"


def require_tables(network: Network, title: str) -> None:
    if not network.tables:
        problem = f"{title} needs probability tables, and this model has none"
        raise MismatchError(problem, "give each variable a `cpt`, or write a .bn, .dagitty or .dot file")


def decimal(value: float) -> str:
    """The shortest text that reads back as the same float."""
    return repr(value).removesuffix(".0")


def rows(network: Network, variable: str, separator: str) -> list[str]:
    """Return the rows of a table as text, with the last parent changing fastest."""
    table = network.table(variable).astype(float).reshape(-1, len(network.states[variable]))
    return [separator.join(map(decimal, row)) for row in table.tolist()]


def combinations(network: Network, variable: str, spell: Callable[[str], str]) -> Iterator[tuple[str, ...]]:
    """Yield the parents' states for each of those rows."""
    return product(*(map(spell, network.states[parent]) for parent in network.dag.parents[variable]))


def backslashed(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'
