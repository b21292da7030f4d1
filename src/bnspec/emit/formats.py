"""The report formats. This module loads nothing heavy, so that the command line can list them."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from bnspec.diagnostics import Diagnostic, Source
    from bnspec.model.answers import Report


class ReportFormat(NamedTuple):
    """`medium` names an entry of `emit.media.MEDIA`. JSON has neither that nor a template."""

    suffixes: tuple[str, ...]
    template: str = ""
    medium: str = ""


REPORT_FORMATS = {
    "text": ReportFormat((".txt",), "report.txt", "terminal"),
    "markdown": ReportFormat((".md", ".markdown"), "report.md", "markdown"),
    "quarto": ReportFormat((".qmd",), "report.qmd", "quarto"),
    "html": ReportFormat((".html", ".htm"), "report.html", "html"),
    "latex": ReportFormat((".tex",), "report.tex", "latex"),
    "pdf": ReportFormat((".pdf",), "report.typ", "typst"),
    "json": ReportFormat((".json",)),
}


def document(
    report: "Report",
    diagnostics: Sequence["Diagnostic"],
    format_name: str,
    template: "Source | None",
    brief: bool = False,
    solutions: bool = True,
) -> str | bytes:
    if format_name == "json":
        from bnspec.emit.json_output import render_json

        return render_json([report], diagnostics, solutions)
    from bnspec.emit.documents import render

    return render(report, format_name, template, brief, solutions)
