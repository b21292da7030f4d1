"""Reports and diagnostics as one JSON object."""

import json
import math
from collections.abc import Mapping, Sequence, Set
from fractions import Fraction
from typing import Any

from bnspec.diagnostics import Diagnostic
from bnspec.emit.mathematics import PLAIN, Typesetter
from bnspec.emit.parts import labelled
from bnspec.emit.wording import Wording
from bnspec.model import notation
from bnspec.model.answers import (
    Answer,
    Block,
    Exercise,
    Figure,
    Heading,
    Interval,
    Items,
    Report,
    Rounded,
    Share,
    Significance,
    StateName,
    Table,
    Text,
    Worked,
)
from bnspec.model.formulas import Formula
from bnspec.model.values import Edge, Factorization, Family, Independence, Rule, State, Trail

_DIAGNOSTIC_FIELDS = ("code", "severity", "message", "hint", "file", "line", "column")


def render_json(reports: Sequence[Report], diagnostics: Sequence[Diagnostic], solutions: bool = True) -> str:
    document: dict[str, Any] = {
        "diagnostics": list(map(diagnostic_json, diagnostics)),
        "answers": [],
        "sections": [],
        "exercises": [],
        "asserts": {"total": sum(r.asserts for r in reports), "passed": sum(r.passed for r in reports)},
    }
    for report in reports:
        encoder = _Encoder(Wording(report.locale))
        document["exercises"] += (
            encoder.exercise(exercise, report.variant, solutions) for exercise in report.exercises
        )
        document["answers"] += map(encoder.answer, report.answers)
        for number, exercise in enumerate(report.exercises if solutions else (), start=1):
            labels = labelled(exercise)
            document["answers"] += (
                encoder.answer(a) | {"exercise": number, "item": labels[id(a)]} for a in exercise.answers
            )
        document["sections"] += (
            {"kind": kind, "name": name, **facts, "blocks": list(map(encoder.block, blocks))}
            for kind, name, facts, blocks in report.sections
        )
    return json.dumps(document, ensure_ascii=False, allow_nan=False) + "\n"


def diagnostic_json(found: Diagnostic) -> dict[str, Any]:
    related = [
        {"message": text, "file": at.source.name, "line": at.line, "column": at.column} for at, text in found.labels
    ]
    return {name: getattr(found, name) for name in _DIAGNOSTIC_FIELDS} | ({"related": related} if related else {})


def value_json(value: object) -> Any:
    return _Encoder(Wording("en")).value(value)


class _Encoder:
    def __init__(self, wording: Wording) -> None:
        self._wording = wording

    def answer(self, answer: Answer) -> dict[str, Any]:
        value = answer.value
        return {
            "question": answer.question,
            "value": self.value(value if answer.listed is None else answer.listed),
            **({"fraction": fraction} if (fraction := notation.fraction(value)) else {}),
            **({"total": len(value)} if isinstance(value, Set) else {}),
            **({"prompt": self._wording.write(answer.prompt)} if answer.prompt else {}),
            **({"steps": list(map(self.block, answer.steps))} if answer.steps else {}),
            "blocks": list(map(self.block, answer.blocks)),
        }

    def exercise(self, exercise: Exercise, variant: int | None, solutions: bool) -> dict[str, Any]:
        labels = labelled(exercise)
        blocks = [
            {
                "kind": "claim" if part.is_claim else "question",
                "item": labels[id(part)],
                "text": self._wording.write(part.prompt),
            }
            if isinstance(part, Answer)
            else self.block(part)
            for part in exercise.parts
        ]
        return {
            "title": exercise.title,
            "variant": variant,
            "draws": self.value(exercise.draws if solutions else {}),
            "blocks": blocks,
        }

    def block(self, block: Block) -> dict[str, Any]:
        if isinstance(block, Table):
            columns = [key if isinstance(key, str) else self._wording.write(key) for key in block.columns]
            rows = [dict(zip(columns, map(self.value, row), strict=True)) for row in block.rows]
            return {"kind": "table", "rows": rows, "total": block.total or len(rows)}
        if isinstance(block, Formula):
            return {
                "kind": "formula",
                "text": "".join(a + b for a, b, _ in Typesetter(PLAIN, self._wording).lines(block)),
            }
        if isinstance(block, Figure):
            labels = {node: " ".join(map(self._wording.write, lines)) for node, lines in block.labels.items()}
            edges = [edge._asdict() for edge in block.edges if edge not in block.faded]
            observed = [node for node in block.nodes if node in block.observed]
            return {
                "kind": "figure",
                "nodes": list(block.nodes),
                "edges": edges,
                "observed": observed,
                "labels": labels,
            }
        if isinstance(block, Heading):
            return {"kind": "heading", "text": self._wording.write(block.sentence)}
        return {"kind": "sentence", "text": self._wording.write(block)}

    def value(self, value: object) -> Any:
        match value:
            case None | bool() | int() | str():
                return value
            case Fraction() if value.denominator == 1:
                return value.numerator
            case Fraction() | float():
                return float(value) if math.isfinite(value) else str(value)
            case Share(number) | Rounded(number) | Significance(number) | Text(number) | StateName(number):
                return self.value(number)
            case Interval():
                return self.value(value._asdict())
            case Worked(int() | float() | Fraction() as number):
                return self.value(number)
            case Mapping():
                return {key: self.value(entry) for key, entry in value.items()}
            case Items(members) | (Set() | list() as members) if not isinstance(value, Factorization):
                return list(map(self.value, members))
        is_value = isinstance(value, State | Rule | Edge | Trail | Independence | Family | Factorization)
        return notation.show(value) if is_value else self._wording.write(value)
