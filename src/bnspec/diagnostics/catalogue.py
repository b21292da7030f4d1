"""What each code means. It is read from the docstrings of the functions that make the diagnostics."""

import inspect
import re
import textwrap
from functools import cache
from typing import NamedTuple

from bnspec.diagnostics import (
    data,
    diagnostic,
    directives,
    exchange,
    exercises,
    names,
    outputs,
    questions,
    reading,
    resources,
    tables,
    text,
)

_DOCSTRING = re.compile(r"([EW]\d{3}): (.*)\n*((?s:.*?))(?:\n\n((?:    .*\n?)+))?\Z")


class Entry(NamedTuple):
    """In an `example`, a line `# NAME` with a file's extension starts another file, and `$ bn …` is the command."""

    code: str
    title: str
    explanation: str
    example: str


@cache
def entries() -> dict[str, Entry]:
    modules = (
        *(diagnostic, text, reading, exchange, resources, names),
        *(tables, questions, directives, data, exercises, outputs),
    )
    docstrings = (inspect.getdoc(function) or "" for module in modules for function in vars(module).values())
    found = (match for docstring in docstrings if (match := _DOCSTRING.match(docstring)))
    listed = (
        Entry(m[1], m[2].rstrip("."), " ".join(m[3].split()), textwrap.dedent(m[4] or "").rstrip()) for m in found
    )
    return {entry.code: entry for entry in sorted(listed, key=lambda entry: (entry.code[1], entry.code))}
