"""Reports through Jinja. A format is a template and a way to escape text."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

from jinja2 import PackageLoader, StrictUndefined
from jinja2.sandbox import SandboxedEnvironment

from bnspec.emit import escaping
from bnspec.emit.grids import grid
from bnspec.emit.wording import Wording
from bnspec.model.answers import Block, Heading, Report, Sentence, Table


class Format(NamedTuple):
    template: str
    escape: Callable[[str], str]


FORMATS = {
    "text": Format("report.txt.jinja", escaping.terminal),
    "markdown": Format("report.md.jinja", escaping.markdown),
}


def render(report: Report, format_name: str, brief: bool = False) -> str:
    """Return the report, or with `brief` its answers alone."""
    template, escape = FORMATS[format_name]

    def wording(digits: int | None = None) -> Wording:
        return Wording(report.locale, escape, digits)

    context = {"report": report, "brief": brief, "wording": wording, "escape": escape}
    return _environment().get_template(template).render(context).strip("\n") + "\n"


@cache
def _environment() -> SandboxedEnvironment:
    environment = SandboxedEnvironment(
        loader=PackageLoader("bnspec.emit"), undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.globals |= {"sentence": Sentence, "grid": grid, "paragraphs": _paragraphs}
    environment.filters |= {"width": escaping.width, "code": escaping.markdown_code, "trim_end": str.rstrip}
    environment.tests |= {"table": lambda block: isinstance(block, Table), "heading": lambda b: isinstance(b, Heading)}
    return environment


def _paragraphs(blocks: Sequence[Block]) -> list[Table | Heading | list[Sentence]]:
    """Gather each run of sentences into one paragraph."""
    found: list[Table | Heading | list[Sentence]] = []
    for block in blocks:
        if not isinstance(block, Sentence):
            found.append(block)
        elif found and isinstance(found[-1], list):
            found[-1].append(block)
        else:
            found.append([block])
    return found
