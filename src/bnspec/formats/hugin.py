"""Hugin's .net files, which GeNIe, SamIam, UnBBayes and bnlearn write too."""

from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import Any

from bnspec.diagnostics import Problems, Source, Span, SpecError, exchange
from bnspec.formats import writing
from bnspec.formats.reading import Declarations, name_at, name_of, numbered, numbers, parsed, span_of, words
from bnspec.inference.network import Network
from bnspec.syntax import tree

_COMMENT = r"%[^\n]*+"
_KEYWORDS = "net|node|class|potential|discrete|continuous|temporal|decision|utility|function|instance"
SPELLING = writing.Spelling(
    rf"(?!(?:{_KEYWORDS})\Z)[^\W\d]\w*", r"[^\n\r]+", "variables named like identifiers, and states on one line"
)


def read(source: Source, problems: Problems) -> list[tree.Statement]:
    found = Declarations(source, problems)
    hint = "a .net file holds `net`, `node` and `potential` blocks of `name = value;`; check the brackets before this"
    for block in parsed(source, "hugin", "Hugin .net", hint).children:
        if getattr(block, "data", "attribute") == "attribute":
            continue
        *head, attributes = block.children
        values: dict[str, Span] = {}
        for key, value in (attribute.children for attribute in attributes.children):
            if key in values and key in ("data", "states"):
                problems.add(exchange.malformed(span_of(source, key), f"`{key}` is given twice", "keep one of them"))
            values[str(key)] = span_of(source, value)
        if block.data == "net":
            found.title(_text(values, "name") or _text(values, "label"))
        elif block.data == "potential":
            _potential(found, head, values)
        else:
            name = name_of(source, head[0 if block.data == "instance" else -1])
            with found.about("var", name):
                kinds = (
                    ["instance"]
                    if block.data == "instance"
                    else [k for k in head[:-1] if k not in ("discrete", "node")]
                )
                if kinds:
                    raise SpecError(exchange.unsupported_node(name.span, name.text, " ".join(kinds)))
                found.variable(name, _states(values), _text(values, "label"))
    return found.finish()


def _text(values: Mapping[str, Span], key: str) -> str:
    return "".join(word.text for word in words(values[key], _COMMENT)) if key in values else ""


def _states(values: Mapping[str, Span]) -> list[tree.Name]:
    """States without labels go by their values, or failing that by their indexes."""
    states = words(values["states"], _COMMENT) if "states" in values else []
    if not states or any(state.text for state in states):
        return states
    levels = words(values["state_values"], _COMMENT) if "state_values" in values else []
    if len(levels) == len(states) + 1:
        return [name_at(low.span, f"{low.text} - {high.text}") for low, high in pairwise(levels)]
    return levels if len(levels) == len(states) else numbered(len(states), values["states"])


def _potential(found: Declarations, head: list[Any], values: Mapping[str, Span]) -> None:
    children, parents = ([name_of(found.source, token) for token in part.children] if part else [] for part in head)
    if len(children) != 1:
        span = next(iter([name.span for name in children + parents] + list(values.values())), Span(found.source, 0, 0))
        raise SpecError(
            exchange.malformed(span, "a potential must be for one node", "write `potential (Child | Parents)`")
        )
    with found.about("cpt", child := children[0]):
        if child.text in found.states and _text(values, "model_data"):
            problem = f"the table of `{child.text}` is given by expressions"
            raise SpecError(
                exchange.malformed(values["model_data"], problem, "in Hugin, switch the table to manual, and save")
            )
        found.family(child, parents, numbers(values["data"], _COMMENT, counts=True) if "data" in values else None)


def write(network: Network, title: str | None) -> Iterator[str]:
    writing.require_tables(network, "Hugin's format")
    yield "net\n{\n" + (f"  name = {writing.backslashed(title)};\n" if title else "") + "}"
    for variable, states in network.states.items():
        yield f"\nnode {variable}\n{{"
        if description := network.annotations.descriptions.get(variable):
            yield f"  label = {writing.backslashed(description)};"
        yield f"  states = ({' '.join(map(writing.backslashed, states))});\n}}"
    for variable, parents in network.dag.parents.items():
        groups = [f"({row})" for row in writing.rows(network, variable, " ")]
        for parent in reversed(parents):
            size = len(network.states[parent])
            groups = ["(" + "\n    ".join(groups[at : at + size]) + ")" for at in range(0, len(groups), size)]
        yield f"\npotential ({variable}{' | ' * bool(parents)}{' '.join(parents)})\n{{\n  data = {groups[0]};\n}}"
