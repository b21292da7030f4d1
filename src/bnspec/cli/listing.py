"""Diagnostics for a terminal."""

from collections.abc import Sequence
from pathlib import Path

from bnspec.diagnostics import Diagnostic, Source, Span
from bnspec.diagnostics.phrasing import counted
from bnspec.emit.diagnostics import render_diagnostic


def start_of(path: Path) -> Span:
    """The place for what concerns a whole file."""
    return Span(Source(str(path), ""), 0, 0)


def listing(diagnostics: Sequence[Diagnostic]) -> str:
    counts = {kind: sum(found.severity == kind for found in diagnostics) for kind in ("error", "warning")}
    summary = " and ".join(counted(count, kind) for kind, count in counts.items() if count)
    return "\n".join([*map(render_diagnostic, diagnostics), f"Found {summary}.\n"]) if diagnostics else ""
