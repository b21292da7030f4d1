"""A diagnostic for a terminal, with its span shown under the source line."""

from bnspec.diagnostics import Diagnostic, Span
from bnspec.emit.escaping import terminal, width

# Of a longer line, only this much on either side of the start of the span is shown.
_CONTEXT = 100


def render_diagnostic(diagnostic: Diagnostic) -> str:
    span = diagnostic.span
    gutter = " " * len(str(diagnostic.line or ""))
    lines = [f"{diagnostic.severity}[{diagnostic.code}]: {terminal(diagnostic.message)}"]
    if span:
        lines.append(f"{gutter}--> {terminal(span.source.name)}:{span.line}:{span.column}")
    if span and span.source.text:
        text, marks = _excerpt(span)
        lines += [f"{gutter} |", f"{span.line} | {text}".rstrip(), f"{gutter} | {marks}"]
    return "\n".join([*lines, f"{gutter} = hint: {terminal(diagnostic.hint)}", ""])


def _excerpt(span: Span) -> tuple[str, str]:
    line, start = span.source.lines[span.line - 1], span.column - 1
    before, after = line[:start], line[start:]
    before = before if len(before) <= _CONTEXT else "…" + before[-_CONTEXT:]
    after = after if len(after) <= _CONTEXT else after[:_CONTEXT] + "…"
    before, marked, after = (
        terminal(part.replace("\t", "    ")) for part in (before, after[: span.end - span.start], after)
    )
    return before + after, " " * width(before) + "^" * max(width(marked), 1)
