"""Reports through Jinja. A format is a template, and a medium that says how its text is written."""

import traceback
from collections.abc import Mapping
from functools import cache
from typing import Any

from jinja2 import PackageLoader, StrictUndefined, Template, TemplateSyntaxError, nodes
from jinja2.sandbox import ImmutableSandboxedEnvironment

from bnspec.diagnostics import Source, Span, SpecError, reading, resources
from bnspec.diagnostics.phrasing import width
from bnspec.emit import escaping, typesetting
from bnspec.emit.formats import REPORT_FORMATS
from bnspec.emit.media import HTML, MEDIA
from bnspec.emit.parts import Presenter
from bnspec.model.answers import Figure, Report


def render(
    report: Report, format_name: str, template: Source | None = None, brief: bool = False, solutions: bool = True
) -> str | bytes:
    """Return the report, or with `brief` its answers alone. Raises `SpecError` for a fault in the user's `template`."""
    _, name, medium = REPORT_FORMATS[format_name]
    presenter = Presenter(MEDIA[medium], report.locale, solutions)
    context = presenter.report(report, brief) | {"say": presenter.wording.say}
    document = _custom(template, name, context) if template else built_in(name, context)
    if format_name == "pdf":
        return typesetting.pdf(document, template)
    if format_name == "latex":
        return typesetting.with_characters_declared(document)
    if format_name in ("text", "markdown"):
        return escaping.for_log(document)
    return document


def svg(figure: Figure) -> str:
    """Raises `SpecError` where Graphviz is not installed."""
    (part,) = Presenter(HTML, "en").blocks([figure])
    if not part["placed"]:
        raise SpecError(resources.missing_package("a drawing", "pygraphviz"))
    return built_in("figure.svg", {"part": part})


def built_in(name: str, context: Mapping[str, Any]) -> str:
    return _tidied(_environment().get_template(f"{name}.jinja").render(context))


def _tidied(document: str) -> str:
    return document.strip("\n") + "\n"


def _custom(source: Source, base: str, context: Mapping[str, Any]) -> str:
    try:
        return _tidied(_compiled(source, base).render(context))
    # A template is a program, and can fail in any way that Python can.
    except Exception as error:
        frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename == "<template>"]
        line = error.lineno if isinstance(error, TemplateSyntaxError) else frames[-1].lineno if frames else 1
        problem = getattr(error, "message", None) or str(error) or type(error).__name__
        raise SpecError(reading.bad_template(_line_of(source, line or 1), problem)) from None


@cache
def _compiled(source: Source, base: str) -> Template:
    """A file of nothing but blocks changes those blocks of the built-in template."""
    top = _environment().parse(source.text).body
    outside = [node for node in top if not isinstance(node, nodes.Block) and not _is_blank(node)]
    only_blocks = not outside and any(isinstance(node, nodes.Block) for node in top)
    if only_blocks:
        known = {
            *_environment().get_template("parts.jinja").blocks,
            *_environment().get_template(f"{base}.jinja").blocks,
        }
        for node in top:
            if isinstance(node, nodes.Block) and node.name not in known:
                raise TemplateSyntaxError(
                    f"there is no block `{node.name}`, only {', '.join(sorted(known))}", node.lineno
                )
    return _environment().from_string(f'{{% extends "{base}.jinja" %}}' * only_blocks + source.text)


def _is_blank(node: nodes.Node) -> bool:
    return isinstance(node, nodes.Output) and all(
        isinstance(n, nodes.TemplateData) and n.data.isspace() for n in node.nodes
    )


def _line_of(source: Source, line: int) -> Span:
    start = sum(len(earlier) + 1 for earlier in source.lines[: line - 1])
    return Span(source, min(start, len(source.text)), start + len("".join(source.lines[line - 1 : line])))


@cache
def _environment() -> ImmutableSandboxedEnvironment:
    """Comments are `{## ##}`, since `{#` is common in LaTeX and Typst."""
    environment = ImmutableSandboxedEnvironment(
        loader=PackageLoader("bnspec.emit"),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        comment_start_string="{##",
        comment_end_string="##}",
    )
    environment.filters |= {
        "width": width,
        "trim_end": str.rstrip,
        "html": escaping.html,
        "latex": escaping.latex,
        "mermaid": escaping.mermaid,
        "markdown_line": escaping.markdown_line,
        "string_literal": escaping.string_literal,
        "latex_columns": typesetting.latex_columns,
        "is_long": typesetting.is_long,
        "is_portable": typesetting.is_portable,
        "base64": typesetting.base64,
    }
    return environment
