"""A figure in Graphviz's DOT language."""

import textwrap
from collections.abc import Iterator

from bnspec.emit.escaping import terminal
from bnspec.model.answers import Figure


def dot(figure: Figure, title: str | None = None) -> Iterator[str]:
    yield f"digraph {_identifier(title or 'network')} {{"
    yield '  node [shape=ellipse, fontname="Helvetica"]'
    for node in figure.nodes:
        description = figure.descriptions.get(node)
        attributes = [f"label={_label(description or node)}"] * bool(description or "\\" in node or "&" in node)
        attributes += ["style=dashed"] * (node in figure.hidden)
        yield f"  {_identifier(node)}" + (f" [{', '.join(attributes)}]" if attributes else "")
    for tail, head, directed in figure.edges:
        yield f"  {_identifier(tail)} -> {_identifier(head)}" + " [dir=none]" * (not directed)
    yield "}"


def _identifier(text: str) -> str:
    return '"' + terminal(text).replace("\\", "\\\\").replace('"', '\\"') + '"'


def _label(text: str) -> str:
    """In a label, Graphviz expands entities as well as backslashes."""
    lines = textwrap.wrap(text.replace("&", "&amp;"), 24, break_long_words=False, break_on_hyphens=False)
    return '"' + "\\n".join(_identifier(line)[1:-1] for line in lines) + '"'
