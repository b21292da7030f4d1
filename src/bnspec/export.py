"""Writing a network to a file, for `bn convert` and `save`."""

from collections.abc import Iterator
from pathlib import Path

from bnspec.data.files import real
from bnspec.diagnostics import Diagnostic, SpecError, exchange, outputs
from bnspec.emit.dot import dot
from bnspec.emit.files import write_file
from bnspec.formats import WRITABLE, format_of, writing
from bnspec.inference.network import Network
from bnspec.model.answers import Figure, Text
from bnspec.model.errors import TooLargeError
from bnspec.model.notation import show

SUFFIXES = [*WRITABLE, ".dot", ".svg"]
MAX_DRAWN = 5_000


def export(network: Network, path: Path, title: str | None, rename: bool) -> list[Diagnostic]:
    """Return the warnings, which have no place yet. Raises `SpecError` and `QuestionError`."""
    for origin in network.origins:
        if origin.exists() and real(path).exists() and origin.samefile(real(path)):
            raise SpecError(outputs.output_is_input(path, origin))
    suffix, (hidden, descriptions) = path.suffix.lower(), network.annotations
    warnings = []
    if suffix in (".dot", ".svg"):
        labels = {node: [Text(description)] for node, description in descriptions.items()}
        figure = Figure(list(network.states), list(network.edges()), hidden=hidden, labels=labels)
        lines = dot(figure, title) if suffix == ".dot" else _drawn(figure)
    else:
        target = format_of(suffix)
        if suffix not in (".bn", ".dagitty"):
            if hidden:
                warnings.append(exchange.hidden_lost(None, list(network.dag.ordered(hidden)), suffix))
            if undirected := [show(edge) for edge in network.edges() if not edge.directed]:
                warnings.append(exchange.directions_made_up(None, undirected, suffix))
        if names := writing.unwritable(network, target.SPELLING):
            if not rename:
                raise SpecError(exchange.unwritable_names(None, names, suffix, target.SPELLING.rule))
            network, changes = writing.respelt(network, target.SPELLING)
            warnings += (exchange.renamed(None, old, new) for old, new in changes)
        lines = target.write(network, title)
    write_file(path, "".join(f"{line}\n" for line in lines))
    return warnings


def _drawn(figure: Figure) -> Iterator[str]:
    from bnspec.emit.documents import svg

    if (size := len(figure.nodes) + len(figure.edges)) > MAX_DRAWN:
        raise TooLargeError("nodes and edges in a drawing", size, MAX_DRAWN, "write a .dot file, for Graphviz's `sfdp`")
    yield svg(figure).rstrip()
