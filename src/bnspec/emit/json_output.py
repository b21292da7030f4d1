"""Reports and diagnostics as one JSON object."""

import json
import math
from collections.abc import Mapping, Sequence, Set
from fractions import Fraction
from typing import Any

from bnspec.diagnostics import Diagnostic
from bnspec.emit.wording import Wording
from bnspec.model import notation
from bnspec.model.answers import (
    Answer,
    Block,
    Heading,
    Interval,
    Items,
    Remarks,
    Report,
    Rounded,
    Sentence,
    Share,
    Significance,
    Table,
    Text,
)
from bnspec.model.values import Factorization

_DIAGNOSTIC_FIELDS = ("code", "severity", "message", "hint", "file", "line", "column")


def render_json(reports: Sequence[Report], diagnostics: Sequence[Diagnostic]) -> str:
    document: dict[str, Any] = {
        "diagnostics": [{name: getattr(found, name) for name in _DIAGNOSTIC_FIELDS} for found in diagnostics],
        "answers": [],
        "sections": [],
        "asserts": {"total": sum(r.asserts for r in reports), "passed": sum(r.passed for r in reports)},
    }
    for report in reports:
        encoder = _Encoder(Wording(report.locale, str))
        document["answers"] += map(encoder.answer, report.answers)
        document["sections"] += (
            {"kind": kind, "name": name, **facts, "blocks": list(map(encoder.block, blocks))}
            for kind, name, facts, blocks in report.sections
        )
    return json.dumps(document, ensure_ascii=False, allow_nan=False) + "\n"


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
            **({"prompt": answer.prompt} if answer.prompt else {}),
            "blocks": list(map(self.block, answer.blocks)),
        }

    def block(self, block: Block) -> dict[str, Any]:
        if isinstance(block, Table):
            rows = [dict(zip(block.columns, map(self.value, row), strict=True)) for row in block.rows]
            return {"kind": "table", "rows": rows, "total": block.total or len(rows)}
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
            case Share(number) | Rounded(number) | Significance(number) | Text(number):
                return self.value(number)
            case Interval():
                return self.value(value._asdict())
            case Sentence() | Remarks():
                return self._wording.write(value)
            case Mapping():
                return {key: self.value(entry) for key, entry in value.items()}
            case Items(members) | (Set() | list() as members) if not isinstance(value, Factorization):
                return list(map(self.value, members))
        return notation.show(value)
