"""`bn diff`."""

import json
import os
import sys
from argparse import Namespace
from pathlib import Path

from bnspec.cli.listing import Findings
from bnspec.cli.progress import showing_progress
from bnspec.compiler.failures import located
from bnspec.compiler.pipeline import compile_variants
from bnspec.compiler.sources import read_source
from bnspec.diagnostics import Source, each, start_of
from bnspec.differences.models import Version, differences
from bnspec.differences.report import differences_json, sections
from bnspec.emit.json_output import diagnostic_json
from bnspec.model.answers import DEFAULT_TOP, Report


def diff(options: Namespace) -> int:
    findings, found, shared = Findings(options.new), None, set[Path]()
    with showing_progress(), findings, located(start_of(options.new)):
        old, new = each(lambda path: _evaluated(path, options, findings, shared), (options.old, options.new))
        found = differences(old, new, options.top or (sys.maxsize if options.format == "json" else DEFAULT_TOP))
    uncompared = sorted(map(os.path.normpath, shared))
    if options.format == "json":
        document = {
            "diagnostics": list(map(diagnostic_json, findings.in_order())),
            **(differences_json(found, uncompared) if found else {}),
        }
        sys.stdout.write(json.dumps(document, ensure_ascii=False, allow_nan=False) + "\n")
    elif found:
        from bnspec.emit.documents import render

        title = str(_home(options) or f"{options.old} → {options.new}")
        report = Report(title, options.locale or "en", list(sections(found, uncompared)))
        sys.stdout.write(str(render(report, options.format)))
    else:
        findings.show(sys.stderr)
    return int(found is None or (options.exit_code and (found.is_changed or bool(uncompared))))


def _home(options: Namespace) -> Path | None:
    """git hands a difftool temporary copies, and tells it in `BASE` where the file really is."""
    base = os.environ.get("BASE") if "GIT_DIFF_PATH_TOTAL" in os.environ else None
    home: Path | None = options.home or (Path(base) if base else None)
    return home


def _evaluated(path: Path, options: Namespace, findings: Findings, shared: set[Path]) -> Version:
    """Run one side. Where both stand in one place, the files that it reads from there are added to `shared`."""
    is_absent = str(path) in (os.devnull, "/dev/null")
    source = Source(str(path), "") if is_absent else read_source(path)
    home = Path("absent.bn") if is_absent else _home(options) or path
    spec = next(compile_variants(home, options.grants, source=source))
    outcome = spec.run(None)
    # A false assert is what a change often leads to, so it does not stop the comparison.
    findings.add(*(found for found in outcome.diagnostics if found.severity == "error" and found.code != "E401"))
    findings.raise_any()
    if _home(options):
        shared.update(read for read in spec.inputs if read != home and read.is_file())
    return Version(spec, outcome)
