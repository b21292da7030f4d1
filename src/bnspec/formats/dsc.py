"""The .dsc format, whose rows are labelled by the indexes of states."""

import re
from collections.abc import Sequence

from bnspec.diagnostics import Problems, Source, Span, SpecError, exchange
from bnspec.formats.reading import C_COMMENT, Declarations, blanked, name_of, parsed, require_count, whole, words
from bnspec.syntax import tree

_ROW = re.compile(r"\s*+(?:(?:\((?P<labels>[^()]*+)\)|(?P<default>default))\s*+[:=]\s*+)?(?P<numbers>[-+.,\deE\s]++);")


def read(source: Source, problems: Problems) -> list[tree.Statement]:
    found = Declarations(source, problems)
    hint = "a .dsc file holds `belief network`, then `node` and `probability` blocks; check the brackets before this"
    for block in sorted(parsed(source, "dsc", ".dsc", hint).children, key=lambda block: block.data == "probability"):
        name = name_of(source, block.children[0])
        if block.data == "network":
            found.title(name.text)
        elif block.data == "node":
            with found.about("var", name):
                types = [part.children for part in block.children[1:] if part.data == "type"]
                kind, count, *states = (name_of(source, token) for token in types[0]) if types else [name] * 2
                if types and kind.text != "discrete":
                    raise SpecError(exchange.unsupported_node(name.span, name.text, kind.text))
                if states:
                    require_count(name, count, states)
                found.variable(name, states)
        else:
            with found.about("cpt", name):
                *parents, body = block.children[1:]
                names = [name_of(source, parent) for parent in parents]
                found.family(name, names, _rows(Span(source, body.start_pos + 1, body.end_pos - 1), names, found))
    return found.finish()


def _rows(span: Span, parents: Sequence[tree.Name], found: Declarations) -> tree.Rows:
    def part(start: int, end: int) -> Span:
        return Span(span.source, span.start + start, span.start + end)

    def state(index: tree.Name, parent: tree.Name) -> tree.Name:
        states = found.states.get(parent.text)
        return states[whole(index, f"the index of a state of `{parent.text}`", len(states))] if states else index

    body, rows, position = blanked(span, C_COMMENT).rstrip(), [], 0
    while position < len(body):
        row = _ROW.match(body, position)
        if row is None:
            start = len(body) - len(body[position:].lstrip())
            hint = "write `(0, 1) : p, p;`, with the parents' states by their indexes"
            raise SpecError(exchange.malformed(part(start, start + 1), "this is not a row of a .dsc table", hint))
        position = row.end()
        entries = tree.Decimals(row["numbers"].replace(",", " ").split(), part(*row.span("numbers")))
        where = entries.span if row["labels"] is None else part(*row.span("labels"))
        indexes = [] if row["labels"] is None else words(where, C_COMMENT)
        labels = (*map(state, indexes, parents), *indexes[len(parents) :])
        rows.append(tree.Row(None if row["default"] else labels, entries, where))
    return tree.Rows(tuple(rows))
