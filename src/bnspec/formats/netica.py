"""Netica's .dne and .dnet files."""

import re
from collections.abc import Mapping
from itertools import pairwise
from typing import Any

from bnspec.diagnostics import Problems, Source, Span, SpecError, exchange
from bnspec.formats.reading import (
    C_COMMENT,
    Declarations,
    blanked,
    name_at,
    name_of,
    numbered,
    numbers,
    parsed,
    span_of,
    whole,
    words,
)
from bnspec.syntax import tree

_INNERMOST = re.compile(r"\(([^()]*+)\)")


class _Fields:
    def __init__(self, source: Source, block: Any) -> None:
        fields = (part.children for part in block.children if getattr(part, "data", "") == "field")
        self.spans: Mapping[str, Span] = {field[0].lower(): span_of(source, field[1]) for field in fields}

    def words(self, key: str) -> list[tree.Name]:
        return words(self.spans[key], C_COMMENT) if key in self.spans else []

    def text(self, key: str) -> str:
        return "".join(word.text for word in self.words(key))


def read(source: Source, problems: Problems) -> list[tree.Statement]:
    found = Declarations(source, problems)
    hint = (
        "a Netica file is one `bnet` block of `name = value;` fields and `node` blocks; check the brackets before this"
    )
    (network,) = parsed(source, "netica", "Netica", hint).children
    found.title(_Fields(source, network).text("title") or next(iter(_head(network)[1:]), None))
    for block in network.children:
        if getattr(block, "data", "") == "block" and len(head := _head(block)) == 2 and head[0] == "node":
            with found.about("var", name := name_of(source, head[1])):
                _node(found, name, _Fields(source, block))
    return found.finish()


def _head(block: Any) -> list[Any]:
    return [part for part in block.children[:2] if isinstance(part, str)]


def _node(found: Declarations, name: tree.Name, fields: _Fields) -> None:
    kind, states = fields.text("kind").lower() or "nature", _states(fields)
    if kind == "constant" and not states and not fields.words("value"):
        # Netica keeps the captions of a drawing as nodes.
        return
    if kind != "nature" or (not states and fields.text("discrete").lower() == "false"):
        raise SpecError(exchange.unsupported_node(name.span, name.text, "continuous" if kind == "nature" else kind))
    if any(delay.text != "0" for delay in fields.words("delays")):
        raise SpecError(exchange.unsupported_node(name.span, name.text, "dynamic"))
    found.variable(name, states, fields.text("title"))
    body: tree.Body | None = None
    if "probs" in fields.spans:
        rows = _INNERMOST.findall(blanked(span := fields.spans["probs"], C_COMMENT))
        is_short = all(len(row.replace(",", " ").split()) == len(states) - 1 for row in rows)
        body = numbers(span, C_COMMENT, last_optional=is_short)
    elif "functable" in fields.spans:
        known = dict(zip((level.text for level in fields.words("levels")), states, strict=False))
        known = known if fields.text("discrete").lower() != "false" else {}
        known |= {f"#{index}": state for index, state in enumerate(states)}
        outcomes = [word._replace(text=known.get(word.text, word).text) for word in fields.words("functable")]
        body = tree.Outcomes(outcomes, fields.spans["functable"])
    elif "equation" in fields.spans:
        problem = f"the table of `{name.text}` is given by an equation"
        raise SpecError(exchange.malformed(name.span, problem, "in Netica, turn the equation into a table, and save"))
    found.family(name, fields.words("parents"), body)


def _states(fields: _Fields) -> list[tree.Name]:
    titles, levels = fields.words("statetitles"), fields.words("levels")
    if states := fields.words("states") or (all(title.text for title in titles) and titles):
        return states
    if levels and fields.text("discrete").lower() == "false":
        return [name_at(low.span, f"{low.text} to {high.text}") for low, high in pairwise(levels)]
    count = fields.words("numstates")
    return levels or (numbered(whole(count[0], "a number of states"), count[0].span) if count else [])
