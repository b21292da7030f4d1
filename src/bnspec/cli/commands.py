"""What each subcommand does."""

import sys
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

from bnspec.cli.progress import showing_progress
from bnspec.compiler.failures import located
from bnspec.compiler.pipeline import compile_file
from bnspec.compiler.spec import Outcome, Spec
from bnspec.diagnostics import Diagnostic, Problems, Source, Span, text
from bnspec.diagnostics.phrasing import counted
from bnspec.emit.diagnostics import render_diagnostic
from bnspec.emit.files import write_file
from bnspec.model.answers import Report


def check(options: Namespace) -> int:
    problems, reports = Problems(), []
    with showing_progress():
        for given in options.paths:
            paths = _specs_in(given) if given.is_dir() else [given]
            if not paths:
                place = Span(Source(str(given), ""), 0, 0)
                problems.add(
                    text.unreadable(place, str(given), "it holds no .bn file", "name a file or another folder")
                )
            for path in paths:
                outcome = compile_file(path, options.allow_read, options.normalize).run(
                    explain=options.format == "json"
                )
                problems.add(*outcome.diagnostics)
                reports += [outcome.report] * (options.format == "json")
    if options.format == "json":
        from bnspec.emit.json_output import render_json

        sys.stdout.write(render_json(reports, problems.in_order()))
    else:
        sys.stdout.write(_listing(problems.in_order()))
    return int(problems.failed)


def run(options: Namespace) -> int:
    with showing_progress():
        spec = compile_file(options.file, options.allow_read, options.normalize)
        outcome = spec.run()
    return _report(spec, outcome, options, brief=False)


def ask(options: Namespace) -> int:
    problems, answers = Problems(), []
    with showing_progress():
        spec = compile_file(options.file, options.allow_read, options.normalize)
        problems.add(*spec.diagnostics)
        for number, question in enumerate([] if problems.failed else options.questions, start=1):
            with problems:
                answers.append(spec.ask(question, f"<question {number}>"))
    problems.add(*spec.warnings)
    return _report(
        spec, Outcome(Report(spec.title, spec.locale, [], answers), problems.in_order()), options, brief=True
    )


def convert(options: Namespace) -> int:
    from bnspec.export import export

    problems = Problems()
    with showing_progress():
        spec = compile_file(options.file, options.allow_read, options.normalize)
        problems.add(*spec.diagnostics)
        place = Span(Source(str(options.file), ""), 0, 0)
        with problems, located(place):
            network = spec.network
            problems.add(*spec.warnings)
            problems.raise_any()
            problems.add(
                *(found.at(place) for found in export(network, options.output, spec.own_title, options.rename))
            )
    sys.stderr.write(_listing(problems.in_order()))
    return int(problems.failed)


def _report(spec: Spec, outcome: Outcome, options: Namespace, brief: bool) -> int:
    """Print what could be worked out. With errors, no file is touched, so a good report is never replaced."""
    report, diagnostics = outcome
    writing = not outcome.failed
    if options.format == "json":
        from bnspec.emit.json_output import render_json

        document = render_json([report], diagnostics)
    else:
        from bnspec.emit.documents import render

        document = render(report, options.format, brief) if writing or report.answers or report.sections else ""
    if options.output is None:
        sys.stdout.write(document)
        sys.stdout.flush()
    elif writing:
        write_file(options.output, document)
    if options.tables and writing:
        from bnspec.cli.tables import write_tables

        with showing_progress():
            problems = Problems()
            with problems:
                write_tables(spec.results(), options.tables)
        diagnostics, writing = [*diagnostics, *problems.in_order()], not problems.failed
    if options.format != "json" or options.output or diagnostics != outcome.diagnostics:
        sys.stderr.write(_listing(diagnostics))
    return int(not writing)


def _specs_in(folder: Path) -> list[Path]:
    found = (path for path in folder.rglob("*.bn") if path.is_file())
    return sorted(path for path in found if not any(part.startswith(".") for part in path.relative_to(folder).parts))


def _listing(diagnostics: Sequence[Diagnostic]) -> str:
    counts = {kind: sum(found.severity == kind for found in diagnostics) for kind in ("error", "warning")}
    summary = " and ".join(counted(count, kind) for kind, count in counts.items() if count)
    return "\n".join([*map(render_diagnostic, diagnostics), f"Found {summary}.\n"]) if diagnostics else ""
