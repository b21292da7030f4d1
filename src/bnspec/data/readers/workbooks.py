"""A sheet of a workbook to a grid."""

import io
import re
import zipfile
import zlib
from functools import partial
from pathlib import Path

import numpy as np

from bnspec.data.files import content_of, refusing, require_unpackable
from bnspec.data.readers.grid import Grid, Origin, Vocabulary, clean
from bnspec.diagnostics import SpecError, text
from bnspec.diagnostics import data as errors

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
MAX_SHEET_CELLS = 50_000_000
# A cell that only has a style closes at once, and takes no room.
_CELL = re.compile(rb"""<(?:\w+:)?c\s[^<>]*?\br=["']([A-Za-z]{1,3})(\d{1,10})["'][^<>]*(?<!/)>""")


def read_workbook(path: Path, sheet: str | None) -> Grid:
    import fastexcel

    with refusing(path, "a workbook", fastexcel.FastExcelError, zipfile.BadZipFile, zlib.error, RuntimeError, EOFError):
        content = content_of(path)
        _require_bounded(path, content)
        book = fastexcel.read_excel(content)
        load = partial(book.load_sheet, header_row=None, skip_rows=0, dtypes="string")
        names = book.sheet_names
        if sheet is None:
            chosen = names if len(names) == 1 else [name for name in names if load(name).width] or names[:1]
        else:
            numbered = [name for number, name in enumerate(names, start=1) if str(number) == sheet]
            chosen = [name for name in names if clean(name).casefold() == sheet.casefold()] or numbered
        if len(chosen) != 1:
            raise SpecError(errors.unclear_sheet(path.name, sheet, names))
        rows = load(chosen[0]).to_polars().rows()
    vocabulary = Vocabulary()
    cells = vocabulary.encode(rows)
    return Grid(Origin(path.name), vocabulary.texts, cells, np.arange(1, len(rows) + 1)).without_blank_rows()


def _require_bounded(path: Path, content: bytes) -> None:
    """The library sets aside room for every cell up to the furthest one, and ends the process if it gets none."""
    if not zipfile.is_zipfile(io.BytesIO(content)):
        return
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        require_unpackable(path, sum(member.file_size for member in archive.infolist()))
        for name in (name for name in archive.namelist() if name.endswith(".xml")):
            letters, numbers = {b"A"}, {b"1"}
            for found in _CELL.finditer(archive.read(name)):
                letters.add(found[1])
                numbers.add(found[2])
            last, rows = max((its.upper() for its in letters), key=lambda its: (len(its), its)), max(map(int, numbers))
            if rows * sum((letter - 64) * 26**place for place, letter in enumerate(reversed(last))) > MAX_SHEET_CELLS:
                what = f"cells in a sheet of `{path.name}`, which reaches to {last.decode()}{rows}"
                raise SpecError(
                    text.past_limit(None, what, MAX_SHEET_CELLS, "clear the stray cells, or save it as CSV")
                )
