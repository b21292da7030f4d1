"""A figure in Graphviz's DOT language."""

import textwrap
from collections.abc import Iterator

from bnspec.emit.escaping import string_literal
from bnspec.emit.wording import Wording
from bnspec.model.answers import Figure


def dot(figure: Figure, title: str | None = None) -> Iterator[str]:
    yield f"digraph {string_literal(title or 'network')} {{"
    yield '  node [shape=ellipse, fontname="Helvetica"]'
    for node in figure.nodes:
        label = " ".join(map(Wording("en").write, figure.labels.get(node, ())))
        attributes = [f"label={_label(label or node)}"] * bool(label or "\\" in node or "&" in node)
        attributes += ["style=dashed"] * (node in figure.hidden)
        yield f"  {string_literal(node)}" + (f" [{', '.join(attributes)}]" if attributes else "")
    for tail, head, directed in figure.edges:
        yield f"  {string_literal(tail)} -> {string_literal(head)}" + " [dir=none]" * (not directed)
    yield "}"


def _label(text: str) -> str:
    """In a label, Graphviz expands entities as well as backslashes."""
    lines = textwrap.wrap(text.replace("&", "&amp;"), 24, break_long_words=False, break_on_hyphens=False)
    return '"' + "\\n".join(string_literal(line)[1:-1] for line in lines) + '"'
