"""What an exam is marked against: each item's answer, with its tolerance."""

import csv
import io
import math
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any, NamedTuple, Protocol, runtime_checkable

from bnspec.emit.escaping import spreadsheet, terminal
from bnspec.emit.parts import group_of, labelled
from bnspec.emit.wording import Wording
from bnspec.model import notation
from bnspec.model.answers import Answer, Exercise, Report
from bnspec.model.values import Number

_COLUMNS = ["variant", "exercise", "item", "prompt", "question", "answer", "exact", "tolerance", "group", "draws"]


class Entry(NamedTuple):
    """One thing to mark. A distribution has an entry for each `state`."""

    label: str
    answer: Answer
    value: object
    state: str | None = None

    @property
    def number(self) -> Number | None:
        value = self.value
        return value if isinstance(value, Number) and not isinstance(value, bool) and math.isfinite(value) else None

    @property
    def tolerance(self) -> float:
        """Half a unit in the last place that was asked for, or else one unit in the third significant digit."""
        if self.answer.view.digits is not None:
            return float(Fraction(1, 2 * 10**self.answer.view.digits))
        if not self.number or isinstance(self.number, int):
            return 0
        return float(Fraction(10) ** (math.floor(math.log10(abs(float(self.number)))) - 2))


def entries(exercise: Exercise) -> Iterator[Entry]:
    labels = labelled(exercise)
    for answer in exercise.answers:
        label, value = labels[id(answer)], answer.value
        if isinstance(value, Mapping) and not any(isinstance(entry, Mapping) for entry in value.values()):
            yield from (Entry(label, answer, share, state) for state, share in value.items())
        else:
            yield Entry(label, answer, value)


def pattern(exercise: Exercise, claim: Answer, wording: Wording) -> str:
    """The key of a group of claims, a letter for each."""
    return "".join(
        wording.say("letter_true" if member.value else "letter_false") for member in group_of(exercise, claim)
    )


def key_csv(reports: Sequence[Report]) -> str:
    """Numbers and truths are written for programs, whatever the locale."""
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(_COLUMNS)
    for variant, report in enumerate(reports, start=1):
        wording = Wording(report.locale)
        for number, exercise in enumerate(report.exercises, start=1):
            draws = "; ".join(f"{name} = {notation.number(value)}" for name, value in exercise.draws.items())
            for entry in entries(exercise):
                answer, is_number = entry.answer, entry.number is not None
                cells = [
                    entry.label + (f" ({entry.state})" if entry.state else ""),
                    wording.write(answer.prompt),
                    answer.question,
                    _written(entry.value),
                    notation.fraction(entry.value) or "",
                    _decimal(entry.tolerance) if is_number else "",
                    f"{answer.group}: {pattern(exercise, answer, wording)}" if answer.group else "",
                    draws,
                ]
                writer.writerow([variant, number, *(spreadsheet(terminal(cell)) for cell in cells)])
    return out.getvalue()


@runtime_checkable
class _Judged(Protocol):
    def __iter__(self) -> Iterator[object]: ...

    def evidence(self) -> Sequence[Any]: ...


def _written(value: object) -> str:
    if isinstance(value, _Judged):
        pairs = zip(value, value.evidence(), strict=True)
        return "; ".join(f"{notation.show(rule)}: {finding.verdict}" for rule, finding in pairs)
    return notation.show(value, _decimal)


def _decimal(value: Number) -> str:
    return (
        str(value)
        if isinstance(value, int)
        else format(Decimal(f"{float(value):.12g}"), "f")
        if math.isfinite(value)
        else str(value)
    )
