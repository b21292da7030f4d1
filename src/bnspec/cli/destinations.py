"""Where a command may write."""

import os
import re
from argparse import Namespace
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from bnspec import emit
from bnspec.cli.receipts import MANIFEST
from bnspec.compiler.inputs import Inputs
from bnspec.compiler.spec import Spec
from bnspec.data.files import kind_of, real
from bnspec.diagnostics import SpecError, outputs
from bnspec.formats import READABLE

TABLE_NAMES = re.compile(r"([^.]*)\.(?:itemsets|rules|edges)\.csv")
_MOST_LINKS = 40


def inputs_of(spec: Spec, options: Namespace) -> Inputs:
    """Return the spec's inputs, with those that the command reads around it."""
    above = Path(os.path.abspath(options.file)).parents  # noqa: PTH100 (settings are looked for without following links)
    others = [options.file, *(folder / "pyproject.toml" for folder in above)]
    if template := getattr(options, "template", None):
        others.append(template)
    # These are all that a template can include.
    others += Path(emit.__file__).with_name("templates").iterdir()
    return Inputs(spec.access, others)


def require_no_model(report: Path, spec: Path) -> None:
    """Raise `SpecError` if the report's file has a model's extension under any name that can be found."""
    for name in [*_link_chain(report), *_hard_links(report, spec)]:
        if kind_of(name) in READABLE:
            raise SpecError(outputs.report_in_model(report, name))


def require_apart(report: Path, tables: Path) -> None:
    """Raise `SpecError` if the folder of tables needs the report's name."""
    target, folder = real(report), real(tables)
    is_reserved = TABLE_NAMES.fullmatch(target.name) or target.name == MANIFEST
    if folder.is_relative_to(target) or (target.parent == folder and is_reserved):
        raise SpecError(outputs.report_among_tables(report))


def has_unknown_names(report: Path, spec: Path) -> bool:
    """Return whether the file has a hard link elsewhere, which for all that can be told is a model."""
    return report.is_file() and report.stat().st_nlink > len(_hard_links(report, spec))


def _link_chain(path: Path) -> Iterator[Path]:
    yield path
    with suppress(OSError):
        for _ in range(_MOST_LINKS):
            path = real(path.parent) / (real(path.parent) / path.name).readlink()
            yield path


def _hard_links(path: Path, spec: Path) -> list[Path]:
    """Return the names that a file has in its own folder, the spec's and the working folder."""
    target, found = real(path), []
    if not target.is_file() or target.stat().st_nlink == 1:
        return [target]
    for folder in {target.parent, real(spec.parent), real(Path())}:
        with suppress(OSError):
            found += [other for other in folder.iterdir() if not other.is_symlink() and other.samefile(target)]
    return found
