"""Writing a network to a file, for `bn convert` and `save`."""

from pathlib import Path

from bnspec.diagnostics import Diagnostic, SpecError, text
from bnspec.emit.dot import dot
from bnspec.emit.files import write_file
from bnspec.formats import WRITABLE, format_of, writing
from bnspec.inference.network import Network
from bnspec.model.answers import Figure

SUFFIXES = [*WRITABLE, ".dot"]


def export(network: Network, path: Path, title: str | None, rename: bool) -> list[Diagnostic]:
    """Return the warnings, which have no place yet. Raises `SpecError` and `QuestionError`."""
    suffix, (hidden, descriptions) = path.suffix.lower(), network.annotations
    warnings = []
    if suffix == ".dot":
        lines = dot(
            Figure(list(network.states), list(network.edges()), hidden=hidden, descriptions=descriptions), title
        )
    else:
        target = format_of(suffix)
        if hidden and suffix not in (".bn", ".dagitty"):
            warnings.append(text.hidden_lost(None, list(network.dag.ordered(hidden)), suffix))
        if names := writing.unwritable(network, target.SPELLING):
            if not rename:
                raise SpecError(text.unwritable_names(None, names, suffix, target.SPELLING.rule))
            network, changes = writing.respelt(network, target.SPELLING)
            warnings += (text.renamed(None, old, new) for old, new in changes)
        lines = target.write(network, title)
    write_file(path, "".join(f"{line}\n" for line in lines))
    return warnings
