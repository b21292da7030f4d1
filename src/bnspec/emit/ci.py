"""Diagnostics for CI systems: GitHub's annotations and JUnit, and what they share with SARIF."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote
from xml.etree import ElementTree

from bnspec.diagnostics import Diagnostic
from bnspec.emit.diagnostics import render_diagnostic
from bnspec.emit.escaping import plain, terminal


class Case(NamedTuple):
    """An assert that neither `passed` nor has `errors` rests on an error elsewhere."""

    name: str
    line: int
    passed: bool
    errors: Sequence[Diagnostic]


class Checked(NamedTuple):
    """`failures` are the diagnostics that fail the file: its errors, and if it is strict its warnings."""

    path: Path
    cases: Sequence[Case]
    failures: Sequence[Diagnostic]


def checkout_path(name: str | Path) -> Path:
    """Return the path by which CI systems know a file: from the root of the checkout, which is the working folder.

    GitHub shows nothing on a path that leads through a symbolic link.
    """
    real = Path(os.path.realpath(name))
    path = real if real.is_relative_to(Path.cwd()) else Path(os.path.normpath(name))
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


def github(diagnostics: Sequence[Diagnostic]) -> str:
    """Return a workflow command for each diagnostic.

    GitHub keeps ten annotations of each severity and logs only the messages of the rest, so each starts with its place.
    """

    def escaped(text: object, more: str = "") -> str:
        return "".join(quote(c, safe="") if c in "%" + more else c for c in terminal(str(text)))

    lines = []
    for found in diagnostics:
        properties: dict[str, object] = {}
        message = found.message
        if found.span:
            file = checkout_path(found.span.source.name).as_posix()
            line, column = found.span.source.position(found.span.end)
            properties = {"file": file, "line": found.line, "endLine": line}
            properties |= {"col": found.column, "endColumn": column} if line == found.line else {}
            message = f"{file}:{found.line}:{found.column}: {message}"
        listed = ",".join(
            f"{key}={escaped(value, ':,')}" for key, value in (properties | {"title": found.code}).items()
        )
        lines.append(f"::{found.severity} {listed}::{escaped(plain(message))}%0Ahint: {escaped(plain(found.hint))}\n")
    return "".join(lines)


def junit(files: Sequence[Checked]) -> str:
    """A file is a suite, with a case for each assert, and one more if anything else fails or it has no assert."""
    root = ElementTree.Element("testsuites", name="bn check")
    for file in files:
        name = terminal(checkout_path(file.path).as_posix())
        suite = ElementTree.SubElement(root, "testsuite", name=name)
        for title, line, outcome, errors in _cases(file):
            case = ElementTree.SubElement(
                suite, "testcase", name=terminal(title), classname=name, file=name, line=str(line)
            )
            if outcome:
                message = terminal(errors[0].message) if errors else "this rests on an error elsewhere"
                ElementTree.SubElement(case, outcome, message=message).text = "\n".join(map(render_diagnostic, errors))
    for element in (root, *root):
        for key, tag in {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}.items():
            element.set(key, str(len(element.findall(f".//{tag}"))))
    ElementTree.indent(root)
    # To XML the reference is the same character, and to GitHub's runner it opens no command.
    document = ElementTree.tostring(root, "unicode").replace("##[", "##&#91;")
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{document}\n'


def _cases(file: Checked) -> Iterator[tuple[str, int, str, Sequence[Diagnostic]]]:
    claimed = {(error.code, error.span) for case in file.cases for error in case.errors}
    if (others := [found for found in file.failures if (found.code, found.span) not in claimed]) or not file.cases:
        yield "the file checks", 1, "error" if others else "", others
    for name, line, passed, errors in file.cases:
        is_false = any(error.code == "E401" for error in errors)
        yield (
            f"line {line}: {name}",
            line,
            "" if passed else "failure" if is_false else "error" if errors else "skipped",
            errors,
        )
