"""`bn run` and `bn ask`."""

import sys
import time
from argparse import Namespace
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice
from pathlib import Path

from bnspec.cli.destinations import has_unknown_names, inputs_of, require_apart, require_no_model
from bnspec.cli.listing import Findings
from bnspec.cli.progress import showing_progress
from bnspec.compiler.failures import located
from bnspec.compiler.pipeline import compile_variants
from bnspec.compiler.sources import read_source
from bnspec.compiler.spec import Spec
from bnspec.diagnostics import Source, SpecError, directives, outputs, reading, start_of
from bnspec.emit.files import Batch
from bnspec.emit.formats import document
from bnspec.model.answers import Report, View

_WATCH_SECONDS = 0.2


def run(options: Namespace) -> int:
    status, inputs = _run_once(options)
    while options.watch:
        print("Watching for changes. Press Ctrl-C to stop.", file=sys.stderr, flush=True)
        while _stamps(inputs) == inputs:
            time.sleep(_WATCH_SECONDS)
        status, inputs = _run_once(options)
    return status


def _run_once(options: Namespace) -> tuple[int, dict[Path, object]]:
    """Return the status, and how each input stood before it was read, so that no later change is missed."""
    problems, inputs = Findings(options.file, options.strict), _stamps(filter(None, [options.file, options.template]))
    with problems:
        with showing_progress():
            spec = _spec(options)
            inputs = _stamps(spec.inputs) | inputs
            require_effect(spec, options)
            _require_destination(spec, options)
            report, diagnostics, _ = spec.run(_view(options))
        problems.add(*diagnostics)
        return _deliver(spec, report, problems, options, brief=False), inputs
    problems.show(sys.stderr)
    return problems.status, inputs


def _stamps(paths: Iterable[Path]) -> dict[Path, object]:
    stamps: dict[Path, object] = dict.fromkeys(paths)
    for path in stamps:
        with suppress(OSError, ValueError):
            stamps[path] = (found := path.stat()).st_mtime_ns, found.st_size
    return stamps


def ask(options: Namespace) -> int:
    problems, answers, view = Findings(options.file, options.strict), [], _view(options)
    with showing_progress():
        spec = _spec(options)
        problems.add(*spec.diagnostics)
        with problems:
            require_effect(spec, options)
            _require_destination(spec, options)
        for number, question in enumerate([] if problems.failed else options.questions, start=1):
            with problems:
                answers.append(spec.answer(Source(f"<question {number}>", question), view))
    problems.add(*spec.warnings)
    return _deliver(spec, Report(spec.title, spec.locale, answers=answers), problems, options, brief=True)


def _spec(options: Namespace) -> Spec:
    variants = compile_variants(options.file, options.grants, options.seed)
    return next(islice(variants, options.variant - 1, None))


def require_effect(spec: Spec, options: Namespace) -> None:
    """Raise `SpecError` for a flag that this file leaves with nothing to do."""
    if any(found.severity == "error" for found in spec.diagnostics):
        return
    place = start_of(options.file)
    for flag in ("seed", "variant"):
        if spec.variant is None and getattr(options, flag, 1) != 1:
            hint = "remove it; `sample` and `learn` take a `seed` of their own"
            raise SpecError(directives.idle_option(place, f"--{flag}", "this file has no `random` or `choice`", hint))


def _require_destination(spec: Spec, options: Namespace) -> None:
    """Raise `SpecError` if the report may not go to `-o`, before any long work is spent on it."""
    if options.output and not options.check:
        inputs_of(spec, options).require_spared(options.output)
        require_no_model(options.output, options.file)
        if options.tables:
            require_apart(options.output, options.tables)


def _view(options: Namespace) -> View:
    return View(steps=options.steps, interactive=options.format == "html", worked=set())


def template_of(options: Namespace) -> Source | None:
    return read_source(options.template) if options.template else None


def _deliver(spec: Spec, report: Report, problems: Findings, options: Namespace, brief: bool) -> int:
    """Print what could be worked out. With errors, no file is touched, so a good report is never replaced."""
    report, reported = report._replace(locale=options.locale or report.locale), problems.in_order()
    is_wanted = not problems.failed or (options.output is None and options.format != "pdf")
    has_content = (
        not problems.failed or options.format == "json" or report.answers or report.sections or report.exercises
    )
    with problems, located(start_of(options.file)):
        if is_wanted and has_content:
            content = document(report, reported, options.format, template_of(options), brief)
            if options.check:
                _require_current(options.output, content)
            elif not options.output:
                _print(content)
            if (options.output or options.tables) and not problems.failed and not options.check:
                with showing_progress():
                    _write_files(spec, content, problems, options)
    if options.format != "json" or options.output or problems.in_order() != reported:
        problems.show(sys.stderr)
    return problems.status


def _print(content: str | bytes) -> None:
    if isinstance(content, str):
        sys.stdout.write(content)
    else:
        sys.stdout.buffer.write(content)
    sys.stdout.flush()


def _write_files(spec: Spec, content: str | bytes, problems: Findings, options: Namespace) -> None:
    """Write the report of `-o` and the tables of `--tables`, both or neither. Raises `SpecError`."""
    results = spec.results() if options.tables else {}
    with Batch() as batch:
        if options.tables:
            from bnspec.cli.tables import stage_tables

            if left := stage_tables(results, options.tables, options.file, inputs_of(spec, options), batch):
                problems.add(outputs.left_over(start_of(options.file), options.tables, left))
            problems.raise_any()
        if options.output:
            batch.write(options.output, content, may_rewrite=not has_unknown_names(options.output, options.file))


def _require_current(path: Path, content: str | bytes) -> None:
    """git may have checked a text out with other line ends."""
    found = path.read_bytes() if path.is_file() else None
    if found is None or (
        found.replace(b"\r\n", b"\n") != content.encode() if isinstance(content, str) else found != content
    ):
        raise SpecError(reading.stale(start_of(path), str(path), found is not None))
