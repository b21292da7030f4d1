"""`bn check`."""

import sys
from argparse import Namespace
from itertools import islice
from pathlib import Path

from bnspec.cli.listing import listing, start_of
from bnspec.cli.progress import showing_progress
from bnspec.compiler.pipeline import compile_variants
from bnspec.compiler.spec import Outcome
from bnspec.diagnostics import Problems, text
from bnspec.model.answers import View

CHECKED_VARIANTS = 20


def check(options: Namespace) -> int:
    problems, reports = Problems(), []
    with showing_progress():
        for given in options.paths:
            paths = _specs_in(given) if given.is_dir() else [given]
            if not paths:
                hint = "name a file or another folder"
                problems.add(text.unreadable(start_of(given), str(given), "it holds no .bn file", hint))
            for path in paths:
                outcome = _checked(path, options)
                problems.add(*outcome.diagnostics)
                reports += [outcome.report] * (options.format == "json")
    if options.format == "json":
        from bnspec.emit.json_output import render_json

        sys.stdout.write(render_json(reports, problems.in_order()))
    else:
        sys.stdout.write(listing(problems.in_order()))
    return int(problems.failed)


def _checked(path: Path, options: Namespace) -> Outcome:
    """Return the outcome of the first variant that fails, or else of variant 1."""
    variants = compile_variants(path, options.allow_read, options.normalize)
    spec = next(variants)
    first = spec.run(View() if options.format == "json" else None)
    for later in islice(variants, (CHECKED_VARIANTS - 1) * bool(spec.variant and not first.failed)):
        if not later.repeats and (outcome := later.run(None)).failed:
            return outcome._replace(report=first.report)
    return first


def _specs_in(folder: Path) -> list[Path]:
    found = (path for path in folder.rglob("*.bn") if path.is_file())
    return sorted(path for path in found if not any(part.startswith(".") for part in path.relative_to(folder).parts))
