"""Diagnostics for CI systems: GitHub's annotations, SARIF 2.1.0 and JUnit."""

import json
import os
from collections.abc import Iterator, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote
from xml.etree import ElementTree

from bnspec.diagnostics import Diagnostic, Span
from bnspec.diagnostics.catalogue import entries
from bnspec.emit.diagnostics import render_diagnostic
from bnspec.emit.escaping import terminal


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


def _relative(name: str | Path) -> Path:
    """CI systems know files by their paths from the root of the checkout, which is the working folder."""
    path = Path(os.path.normpath(name))
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


def github(diagnostics: Sequence[Diagnostic]) -> str:
    def escaped(text: object, more: str = "") -> str:
        return "".join(quote(c, safe="") if c in "%" + more else c for c in terminal(str(text)))

    lines = []
    for found in diagnostics:
        properties: dict[str, object] = {}
        if found.span:
            line, column = found.span.source.position(found.span.end)
            properties = {"file": _relative(found.span.source.name).as_posix(), "line": found.line, "endLine": line}
            properties |= {"col": found.column, "endColumn": column} if line == found.line else {}
        listed = ",".join(
            f"{key}={escaped(value, ':,')}" for key, value in (properties | {"title": found.code}).items()
        )
        lines.append(f"::{found.severity} {listed}::{escaped(found.message)}%0Ahint: {escaped(found.hint)}\n")
    return "".join(lines)


def sarif(diagnostics: Sequence[Diagnostic]) -> str:
    def location(span: Span) -> dict[str, Any]:
        path, (line, column) = _relative(span.source.name), span.source.position(span.end)
        region = {"startLine": span.line, "startColumn": span.column, "endLine": line, "endColumn": column}
        uri = path.as_uri() if path.is_absolute() else quote(os.fsencode(path.as_posix()))
        return {"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}

    def message(text: str) -> dict[str, str]:
        """In a message, brackets would make a link."""
        return {"text": terminal(text).replace("\\", "\\\\").replace("[", "\\[").replace("]", "\\]")}

    codes = sorted({found.code for found in diagnostics})
    rules = [
        {
            "id": code,
            "shortDescription": {"text": entry.title},
            "fullDescription": {"text": entry.explanation or entry.title},
        }
        for code in codes
        for entry in [entries()[code]]
    ]
    results = [
        {
            "ruleId": found.code,
            "ruleIndex": codes.index(found.code),
            "level": found.severity,
            "message": message(f"{found.message} (hint: {found.hint})"),
            "locations": [location(found.span)] if found.span else [],
            "relatedLocations": [
                {"id": n, **location(span), "message": message(text)} for n, (span, text) in enumerate(found.labels)
            ],
        }
        for found in diagnostics
    ]
    run = {
        "tool": {"driver": {"name": "bnspec", "version": version("bnspec"), "rules": rules}},
        "columnKind": "unicodeCodePoints",
        "results": results,
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return json.dumps({"$schema": schema, "version": "2.1.0", "runs": [run]}, ensure_ascii=False, indent=2) + "\n"


def junit(files: Sequence[Checked]) -> str:
    """A file is a suite, with a case for each assert, and one more if anything else fails or it has no assert."""
    root = ElementTree.Element("testsuites", name="bn check")
    for file in files:
        name = terminal(_relative(file.path).as_posix())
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
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + ElementTree.tostring(root, "unicode") + "\n"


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
