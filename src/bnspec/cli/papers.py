"""Putting an exam's papers and key into their folder."""

import re
from collections.abc import Mapping
from pathlib import Path

from bnspec.cli.folders import OutputFolder
from bnspec.cli.receipts import is_plain_file
from bnspec.compiler.inputs import Inputs
from bnspec.data.files import real
from bnspec.diagnostics import SpecError, outputs
from bnspec.emit.files import Batch
from bnspec.emit.formats import REPORT_FORMATS

KEY, MOODLE = "key.csv", "moodle.xml"
_SUFFIXES = "|".join(re.escape(its.suffixes[0]) for its in REPORT_FORMATS.values())
_NAMES = re.compile(rf"(?:sheet|solution)-[0-9]{{3,5}}(?:{_SUFFIXES})|{re.escape(KEY)}|{re.escape(MOODLE)}")


def stage_exam(files: Mapping[str, bytes], path: Path, inputs: Inputs, batch: Batch) -> list[str]:
    """Stage an exam in place of any other, and return the old papers that must stay. Raises `SpecError`."""
    folder = OutputFolder(path, _NAMES, "exam", inputs, batch)
    folder.require_free(list(files))
    for name, content in files.items():
        with folder.staged(name) as temporary:
            temporary.write_bytes(content)
    covered = 0 if folder.has_receipts_for(KEY) else _variants_in(real(path) / KEY, files[KEY])
    same_key = folder.is_unchanged(KEY)
    # If the key and any solution come out as they were, so did the exam, and a paper that differs has been edited.
    same_exam = same_key and any(folder.is_unchanged(name) for name in files if name.startswith("solution"))
    left = folder.settle(lambda name: _variant_of(name) <= covered and not same_exam)
    # These cannot be shown to be unedited, and would lose the only key that fits them.
    orphans = [name for name in left if _variant_of(name) <= covered]
    if orphans and not same_key:
        raise SpecError(outputs.in_the_way(path, orphans))
    return left


def _variants_in(key: Path, new_key: bytes) -> int:
    """Return how many variants an old key covers, which is 0 for a file that is no key."""
    lines = key.read_bytes().splitlines() if is_plain_file(key) else []
    if lines[:1] != new_key.splitlines()[:1]:
        return 0
    last = re.match(rb"([0-9]{1,5}),", lines[-1])
    return int(last[1]) if last else 0


def _variant_of(name: str) -> int:
    """Return a paper's number. The key and a question bank begin with variant 1."""
    number = re.search("[0-9]+", name)
    return int(number[0]) if number else 1
