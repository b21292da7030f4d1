"""Putting an exam's papers and key into their folder."""

import re
from collections.abc import Mapping
from pathlib import Path

from bnspec.cli.folders import OutputFolder
from bnspec.compiler.inputs import Inputs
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
    # Nothing in a paper shows whether a lecturer has edited it, so only its receipt can say.
    return folder.settle(looks_ours=lambda _name: False)
