"""Diagnostics as SARIF 2.1.0, with all that GitHub's code scanning requires and within its limits."""

import json
import os
import struct
import textwrap
from collections import Counter
from collections.abc import Sequence
from importlib.metadata import version
from typing import Any
from urllib.parse import quote

from bnspec.diagnostics import Diagnostic, Source, Span
from bnspec.diagnostics.catalogue import Entry, entries
from bnspec.emit.ci import checkout_path
from bnspec.emit.escaping import terminal

# GitHub refuses a whole file that has more results, and shows no more of a result's locations.
_MOST_RESULTS, _MOST_LOCATIONS = 25_000, 100
_LONGEST_DESCRIPTION = 1024
_HASHED_UNITS, _HASH_BASE = 100, 37


def sarif(diagnostics: Sequence[Diagnostic]) -> str:
    if len(diagnostics) > _MOST_RESULTS:
        diagnostics = sorted(diagnostics, key=lambda found: found.severity != "error")[:_MOST_RESULTS]
    codes = sorted({found.code for found in diagnostics})
    sources = {found.span.source for found in diagnostics if found.span}
    contexts = {source: _line_contexts(source) for source in sources}
    results = []
    for found in diagnostics:
        result: dict[str, Any] = {
            "ruleId": found.code,
            "ruleIndex": codes.index(found.code),
            "level": found.severity,
            "message": _message(f"{found.message} (hint: {found.hint})"),
            "locations": [_location(found.span)] if found.span else [],
            "relatedLocations": [
                {"id": number, **_location(span), "message": _message(text)}
                for number, (span, text) in enumerate(found.labels[: _MOST_LOCATIONS - 1])
            ],
        }
        if found.span:
            context, occurrence = contexts[found.span.source][found.span.line - 1]
            result["partialFingerprints"] = {"primaryLocationLineHash": f"{_hash(context):x}:{occurrence}"}
        results.append(result)
    driver = {"name": "bnspec", "version": version("bnspec"), "rules": [_rule(entries()[code]) for code in codes]}
    run = {"tool": {"driver": driver}, "columnKind": "unicodeCodePoints", "results": results}
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return json.dumps({"$schema": schema, "version": "2.1.0", "runs": [run]}, ensure_ascii=False, indent=2) + "\n"


def _rule(entry: Entry) -> dict[str, Any]:
    explanation = entry.explanation or entry.title
    help_text = f"{entry.code}: {entry.title}. {entry.explanation}".rstrip()
    if entry.example:
        help_text += "\n\nFor example:\n\n" + textwrap.indent(entry.example, "    ")
    return {
        "id": entry.code,
        "shortDescription": {"text": entry.title},
        "fullDescription": {"text": textwrap.shorten(explanation, _LONGEST_DESCRIPTION)},
        "help": {"text": help_text},
    }


def _location(span: Span) -> dict[str, Any]:
    path, (line, column) = checkout_path(span.source.name), span.source.position(span.end)
    region = {"startLine": span.line, "startColumn": span.column, "endLine": line, "endColumn": column}
    uri = path.as_uri() if path.is_absolute() else quote(os.fsencode(path.as_posix()))
    return {"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}


def _message(text: str) -> dict[str, str]:
    """In a message, brackets would make a link."""
    return {"text": terminal(text).replace("\\", "\\\\").replace("[", "\\[").replace("]", "\\]")}


def _line_contexts(source: Source) -> list[tuple[bytes, int]]:
    """Return for each line the text that its fingerprint stands for, and how many lines so far have the same.

    GitHub follows an alert across commits by this fingerprint. Its `upload-sarif` action warns of one that is not
    what it would compute, so this is its definition: 100 UTF-16 units from the start of the line, without spaces and
    tabs, where U+FFFF ends the file.
    """
    squeezed = source.text.replace(" ", "").replace("\t", "")
    encoded = (squeezed + "\uffff" + "\0" * _HASHED_UNITS).encode("utf-16-le")
    contexts, start = [], 0
    seen: Counter[bytes] = Counter()
    for line in squeezed.split("\n"):
        context = encoded[start : start + 2 * _HASHED_UNITS]
        seen[context] += 1
        contexts.append((context, seen[context]))
        start += len(f"{line}\n".encode("utf-16-le"))
    return contexts


def _hash(context: bytes) -> int:
    value = 0
    for (unit,) in struct.iter_unpack("<H", context):
        value = (value * _HASH_BASE + unit) % 2**64
    return value
