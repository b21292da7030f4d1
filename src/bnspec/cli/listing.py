"""A command's diagnostics: which of them count, and how a terminal shows them."""

import os
from pathlib import Path
from typing import TextIO

from bnspec.compiler.project import settings_for, unsilenced
from bnspec.diagnostics import Diagnostic, Problems, outputs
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

    @property
    def status(self) -> int:
        """The command's exit status."""
        return 2 if any(map(outputs.is_refusal, self.in_order())) else int(self.failed)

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
