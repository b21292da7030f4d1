"""A command's diagnostics: which of them count, and how a terminal shows them."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TextIO

from bnspec.compiler.project import settings_for, unsilenced
from bnspec.diagnostics import Diagnostic, Problems, start_of, text
from bnspec.diagnostics.phrasing import counted


class Findings(Problems):
    """Leaves out the warnings that the project of `path` silences. If it is strict, the others fail."""

    def __init__(self, path: Path, strict: bool = False) -> None:
        super().__init__()
        self._settings = settings_for(path)
        self.is_strict = strict or self._settings.strict

    def add(self, *diagnostics: Diagnostic) -> None:
        kept = unsilenced(diagnostics, self._settings)
        super().add(*kept)
        self.failed |= self.is_strict and bool(kept)

    def show(self, stream: TextIO) -> None:
        show(self.in_order(), stream, self.is_strict)


def show(diagnostics: list[Diagnostic], stream: TextIO, is_strict: bool = False) -> None:
    if not diagnostics:
        return
    from bnspec.emit.diagnostics import render_diagnostic

    colour = stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM", "dumb") != "dumb"
    counts = {kind: sum(found.severity == kind for found in diagnostics) for kind in ("error", "warning")}
    summary = " and ".join(counted(count, kind) for kind, count in counts.items() if count)
    summary += ", which strict checking does not allow" * (is_strict and not counts["error"])
    stream.write("\n".join([*(render_diagnostic(found, colour) for found in diagnostics), f"Found {summary}.\n"]))


def files_in(paths: Iterable[Path]) -> Iterator[tuple[Path, Diagnostic | None]]:
    """Yield each file once: those that are named, and the .bn files under each folder. An empty folder is an error."""
    seen = set()
    for given in paths:
        found = _specs_in(given) if os.path.isdir(given) else [given]  # noqa: PTH112 (`Path.is_dir` can raise)
        if not found:
            yield (
                given,
                text.unreadable(
                    start_of(given),
                    str(given),
                    "it holds no .bn file",
                    "name another folder, or its files, as in `nets/*.bif`",
                ),
            )
        for path in found:
            if (real := os.path.realpath(path)) not in seen:
                seen.add(real)
                yield path, None


def _specs_in(folder: Path) -> list[Path]:
    found = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".") and name != "node_modules"]
        found += [Path(parent, name) for name in names if name.lower().endswith(".bn") and not name.startswith(".")]
    # Opening a pipe would wait for ever. A broken link stays, to be reported.
    return sorted(path for path in found if path.is_file() or not path.exists())
