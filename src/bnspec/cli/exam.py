"""`bn exam`: a sheet and its solutions for each variant, and one key."""

import sys
from argparse import Namespace
from collections.abc import Iterator, Sequence
from itertools import chain, islice

from bnspec.cli.destinations import inputs_of
from bnspec.cli.listing import Findings
from bnspec.cli.papers import KEY, MOODLE, stage_exam
from bnspec.cli.progress import showing_progress
from bnspec.cli.reports import require_effect, template_of
from bnspec.compiler.pipeline import compile_variants
from bnspec.compiler.spec import Spec
from bnspec.diagnostics import SpecError, exercises, outputs, start_of
from bnspec.emit.answer_key import key_csv
from bnspec.emit.files import Batch
from bnspec.emit.formats import REPORT_FORMATS, document
from bnspec.model.answers import Report, View
from bnspec.model.progress import working


def exam(options: Namespace) -> int:
    """Nothing is written until every variant has been checked and rendered."""
    problems = Findings(options.file, options.strict)
    with showing_progress(), problems:
        variants = compile_variants(options.file, options.grants, options.seed)
        first = next(variants)
        require_effect(first, options)
        reports = list(_reports(chain([first], variants), options, problems))
        # The key is the last file to arrive, so a folder that has one is whole.
        documents = [*_documents(reports, options), (KEY, key_csv(reports))]
        files = {name: content.encode() if isinstance(content, str) else content for name, content in documents}
        inputs = inputs_of(first, options)
        with Batch() as batch:
            if left := stage_exam(files, options.output, inputs, batch):
                problems.add(outputs.left_over(start_of(options.file), options.output, left))
            problems.raise_any()
    problems.show(sys.stderr)
    return problems.status


def _reports(variants: Iterator[Spec], options: Namespace, problems: Findings) -> Iterator[Report]:
    # A question in a bank is seen alone, so its working cannot point to another's.
    view, repeats = View(steps=True, alone=options.format == "moodle"), 0
    with working("working out variants", options.variants) as task:
        for number, spec in enumerate(task.counting(islice(variants, options.variants)), start=1):
            report, diagnostics, _ = spec.run(view, as_exam=True)
            problems.add(*diagnostics)
            problems.raise_any()
            if not any(exercise.answers for exercise in report.exercises):
                raise SpecError(exercises.nothing_to_examine(start_of(options.file)))
            repeats += spec.repeats
            yield report._replace(locale=options.locale or report.locale, variant=number, asserts=0)
    if repeats:
        problems.add(exercises.repeated_variants(start_of(options.file), options.variants - repeats, options.variants))


def _documents(reports: Sequence[Report], options: Namespace) -> Iterator[tuple[str, str | bytes]]:
    if options.format == "moodle":
        from bnspec.emit.moodle import moodle_xml

        yield MOODLE, moodle_xml(reports)
        return
    template, suffix = template_of(options), REPORT_FORMATS[options.format].suffixes[0]
    with working("writing sheets", len(reports)) as task:
        for report in task.counting(reports):
            for name, solutions in (("sheet", False), ("solution", True)):
                yield (
                    f"{name}-{report.variant:03}{suffix}",
                    document(report, [], options.format, template, solutions=solutions),
                )
