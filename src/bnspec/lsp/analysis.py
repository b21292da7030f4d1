"""What is known about a document: its diagnostics and answers, and whether they are quick to work out."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from bnspec.compiler.pipeline import Grants, compile_variants
from bnspec.compiler.spec import Spec
from bnspec.diagnostics import Diagnostic, Source
from bnspec.inference.network import MAX_EXACT_VARIABLES
from bnspec.lsp import hover
from bnspec.model.answers import View
from bnspec.syntax import tree

# Up to this many questions on small networks are answered sooner than a process can start.
_LIGHT_QUESTIONS = 60


class Document(NamedTuple):
    path: Path
    text: str
    allow_read: Sequence[Path]

    def compiled(self, quick: bool) -> Spec:
        return next(
            compile_variants(self.path, Grants(self.allow_read), source=Source(str(self.path), self.text), quick=quick)
        )


class Results(NamedTuple):
    """`answers` are Markdown, by the offsets of their questions."""

    diagnostics: list[Diagnostic]
    answers: Mapping[tuple[int, int], str]


def is_light(spec: Spec) -> bool:
    statements = [statement for unit in spec.units for statement in unit.module.statements]
    if any(isinstance(s, tree.Data | tree.InlineData | tree.Directive | tree.Fit | tree.Use) for s in statements):
        return False
    questions = sum(isinstance(statement, tree.Ask | tree.Assert | tree.Claim) for statement in statements)
    networks = (hover.network_of(unit) for unit in spec.units)
    return questions <= _LIGHT_QUESTIONS and all(
        n is None or (n.exact and len(n.states) <= MAX_EXACT_VARIABLES) for n in networks
    )


def results(spec: Spec) -> Results:
    outcome = spec.run(View())
    answers = [*outcome.report.answers, *(a for exercise in outcome.report.exercises for a in exercise.answers)]
    shown = {answer.place: hover.answer_text(answer, spec.locale) for answer in answers if answer.place}
    for (condition, _), passed, _ in outcome.checks:
        if passed:
            shown[condition.span.start, condition.span.end] = "This holds."
    return Results(outcome.diagnostics, shown)
