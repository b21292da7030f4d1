"""`bn check`."""

import sys
from argparse import Namespace
from itertools import islice
from pathlib import Path

from bnspec.cli.finding import files_in
from bnspec.cli.listing import Findings, show
from bnspec.cli.progress import showing_progress
from bnspec.cli.tracked import Tracked
from bnspec.compiler.pipeline import compile_variants
from bnspec.compiler.spec import Outcome
from bnspec.diagnostics import Diagnostic
from bnspec.model.answers import Report, View
from bnspec.syntax.parser import on_one_line

CHECKED_VARIANTS = 20


def check(options: Namespace) -> int:
    results: list[tuple[Path, Outcome, Findings]] = []
    tracked = Tracked(options.exclude) if options.tracked else None
    with showing_progress():
        for path, problem in files_in([*options.paths, *tracked.specs] if tracked else options.paths):
            outcome = Outcome(Report("", "en"), [problem]) if problem else _checked(path, options, tracked)
            findings = Findings(path, options.strict)
            findings.add(*outcome.diagnostics)
            results.append((path, outcome, findings))
    # A mistake in a file that several others use is told once.
    distinct = {str(found): found for _, _, findings in results for found in findings.in_order()}
    _write(options.format, list(distinct.values()), results)
    return int(any(findings.failed for _, _, findings in results))


def _checked(path: Path, options: Namespace, tracked: Tracked | None) -> Outcome:
    """Return the outcome of the first variant that fails, or else of variant 1."""
    variants = compile_variants(path, options.grants)
    spec = next(variants)
    first = spec.run(View() if options.format == "json" else None)
    if tracked and (absent := tracked.not_added(path, spec.inputs)):
        first = first._replace(diagnostics=[*first.diagnostics, *absent])
    for later in islice(variants, (CHECKED_VARIANTS - 1) * bool(spec.variant and not first.failed)):
        if not later.repeats and (outcome := later.run(None)).failed:
            return outcome._replace(report=first.report)
    return first if options.format == "json" else first._replace(report=Report("", "en"))


def _write(format_name: str, diagnostics: list[Diagnostic], results: list[tuple[Path, Outcome, Findings]]) -> None:
    if format_name == "text":
        show(diagnostics, sys.stdout, any(findings.failed for _, _, findings in results))
    elif format_name == "json":
        from bnspec.emit.json_output import render_json

        sys.stdout.write(render_json([outcome.report for _, outcome, _ in results], diagnostics))
    elif format_name == "sarif":
        from bnspec.emit.sarif import sarif

        sys.stdout.write(sarif(diagnostics))
    else:
        from bnspec.emit import ci

        files = [
            ci.Checked(
                path,
                [
                    ci.Case(why or on_one_line(test.span), test.span.line, passed, errors)
                    for (test, why), passed, errors in outcome.checks
                ],
                [found for found in findings.in_order() if found.severity == "error" or findings.is_strict],
            )
            for path, outcome, findings in results
        ]
        sys.stdout.write(ci.junit(files) if format_name == "junit" else ci.github(diagnostics))
