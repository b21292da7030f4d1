"""A diagnostic for a terminal, with its spans shown under the source lines."""

from collections.abc import Iterator
from itertools import groupby

from bnspec.diagnostics import Diagnostic, Label, Span
from bnspec.diagnostics.phrasing import width
from bnspec.emit.escaping import for_log, plain, terminal

# Of a longer line, only this much on either side of the start of the span is shown.
_CONTEXT = 100
_MOST_LABELS = 12
_COLOURS = {"error": "1;31", "warning": "1;33", "frame": "34", "message": "1"}


def render_diagnostic(diagnostic: Diagnostic, colour: bool = False) -> str:
    def painted(text: str, role: str) -> str:
        return f"\x1b[{_COLOURS[role]}m{text}\x1b[0m" if colour else text

    severity, span = diagnostic.severity, diagnostic.span
    labels = [Label(span, ""), *diagnostic.labels[:_MOST_LABELS]] if span else []
    gutter = " " * max((len(str(label.span.line)) for label in labels), default=0)
    lines = [
        painted(f"{severity}[{diagnostic.code}]", severity) + painted(f": {terminal(diagnostic.message)}", "message")
    ]
    for source in dict.fromkeys(label.span.source for label in labels):
        own = [label for label in labels if label.span.source is source]
        arrow = "-->" if own[0] is labels[0] else "==>"
        lines.append(
            f"{painted(gutter + arrow, 'frame')} {terminal(source.name)}:{own[0].span.line}:{own[0].span.column}"
        )
        for margin, text, role in _excerpts(own, labels[0], severity) if source.text else ():
            lines.append(
                f"{painted(margin.rjust(len(gutter)) + ' |', 'frame')} {painted(text, role) if role else text}".rstrip()
            )
    return for_log("\n".join([*lines, f"{painted(gutter + ' =', 'frame')} hint: {terminal(diagnostic.hint)}", ""]))


def _excerpts(labels: list[Label], main: Label, severity: str) -> Iterator[tuple[str, str, str]]:
    """Yield the margin, the text and the colour of each line."""
    yield "", "", ""
    previous = None
    for number, run in groupby(sorted(labels, key=lambda label: label.span.start), key=lambda label: label.span.line):
        if previous and number > previous + 1:
            yield "", "…", "frame"
        shown, previous = None, number
        for label in run:
            text, before, marked = _excerpt(label.span)
            if text != shown:
                yield str(number), text, ""
            marks = " " * before + ("^" if label is main else "-") * marked
            yield "", f"{marks} {terminal(label.text)}".rstrip(), severity if label is main else "frame"
            shown = text


def _excerpt(span: Span) -> tuple[str, int, int]:
    """Return the line, and the widths of what comes before the span and of the span."""
    line, start = span.source.lines[span.line - 1], span.column - 1
    before, after = line[:start], line[start:]
    before = before if len(before) <= _CONTEXT else "…" + before[-_CONTEXT:]
    after = after if len(after) <= _CONTEXT else after[:_CONTEXT] + "…"
    before, marked, after = (
        plain(part.replace("\t", "    ")) for part in (before, after[: span.end - span.start], after)
    )
    return before + after, width(before), max(width(marked), 1)
