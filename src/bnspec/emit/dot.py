"""A figure in Graphviz's DOT language."""

import textwrap
from collections.abc import Iterator

from bnspec.emit.escaping import string_literal, terminal
from bnspec.emit.wording import Wording
from bnspec.model.answers import Figure


def dot(figure: Figure, title: str | None = None) -> Iterator[str]:
    yield f"digraph {_identifier(title or 'network')} {{"
    yield '  node [shape=ellipse, fontname="Helvetica"]'
    for node in figure.nodes:
        label = " ".join(map(Wording("en").write, figure.labels.get(node, ())))
        identifier, attributes = _identifier(node), []
        if label or "\\" in identifier or "&" in node:
            attributes.append(f"label={_label(label or terminal(node))}")
        if node in figure.hidden:
            attributes.append("style=dashed")
        yield f"  {identifier}" + (f" [{', '.join(attributes)}]" if attributes else "")
    for tail, head, directed in figure.edges:
        yield f"  {_identifier(tail)} -> {_identifier(head)}" + ("" if directed else " [dir=none]")
    yield "}"


def _identifier(name: str) -> str:
    """Quote a name so that no other has the same form. Graphviz would replace one that starts with `%` by a number."""
    escaped = terminal(name.replace("\\", "\\\\").replace('"', '\\"'))
    return f'"\\{escaped}"' if name.startswith("%") else f'"{escaped}"'


def _label(text: str) -> str:
    """In a label, Graphviz expands entities as well as backslashes."""
    lines = textwrap.wrap(text.replace("&", "&amp;"), 24, break_long_words=False, break_on_hyphens=False)
    return '"' + "\\n".join(string_literal(line)[1:-1] for line in lines) + '"'
