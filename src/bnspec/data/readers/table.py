"""A whole table, known by the texts in its columns and how often each occurs. Its rows stay in their sheets."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from bnspec.data.options import FileOptions
from bnspec.data.readers.header import Header, Selection
from bnspec.data.readers.sheets import Sheet
from bnspec.diagnostics import SpecError, directives, each
from bnspec.diagnostics import data as errors
from bnspec.model.answers import Items, Sentence
from bnspec.workspace import Partitions, Workspace

# With its state, its item, their numbers and the keys that sort them.
BYTES_A_NAME = 400


class Texts(NamedTuple):
    """The texts of a column. It is called `name`, and spelt `found` in the header."""

    name: str
    found: str
    counts: Mapping[str, int]


class _Summary(NamedTuple):
    header: Header
    counts: dict[str, Counter[str]]
    rows: int
    left_out: Mapping[str, int]
    plain_numbers: bool


class Table:
    """Files are matched by the names of their columns. Of a column of `ids`, only the `absent` texts are counted."""

    def __init__(
        self, sheets: Partitions[Sheet], workspace: Workspace, ids: str | None = None, absent: Collection[str] = ()
    ) -> None:
        self.sheets, self.workspace, self.rows, self.plain_numbers = sheets, workspace, 0, True
        self._by_header: dict[tuple[str, ...], _Summary] = {}
        left_out = Counter[str]()
        for summary in sheets.map(_summary, ids, absent):
            self.rows += summary.rows
            self.plain_numbers &= summary.plain_numbers
            left_out.update(summary.left_out)
            self._add(summary)
        headers = [summary.header for summary in self._by_header.values()]
        spellings = {name.casefold(): name for header in reversed(headers) for name in header.names}
        folded = dict.fromkeys(name.casefold() for header in headers for name in header.names)
        self.name = headers[0].file
        self.header = headers[0] if len(headers) == 1 else Header(self.name, [spellings[name] for name in folded])
        self.notes = [Sentence(key, count=count) for key, count in left_out.items() if count]
        if not self.rows:
            raise SpecError(errors.no_rows(self.name))

    def column(self, name: str) -> Texts:
        """The column takes the spelling that it was asked for by, so a spec need not follow the header's case."""
        found, counts = self.header.find(name), Counter[str]()
        for header, columns, *_ in self._by_header.values():
            if (own := header.find_only(found)) not in columns:
                raise SpecError(errors.unknown_column(header.file, found, list(columns)))
            counts.update(columns[own])
        return Texts(name if name.casefold() == found.casefold() else found, found, counts)

    def first(self, column: Texts, texts: Collection[str]) -> tuple[str, str]:
        """Return the place of the first cell that holds one of these texts, and which one it holds."""
        return next(filter(None, self.sheets.map(_first, column.found, set(texts))))

    def _add(self, summary: _Summary) -> None:
        known = self._by_header.setdefault(tuple(summary.header.names), summary._replace(counts={}))
        for name, counts in summary.counts.items():
            known.counts.setdefault(name, Counter()).update(counts)
        if known.counts:
            widest = max(known.counts, key=lambda name: len(known.counts[name]))
            self.workspace.budget.require(
                BYTES_A_NAME * sum(map(len, known.counts.values())),
                f"the distinct values of `{widest}`",
                "leave the column out with `ignore`, or round its numbers",
            )


def choose_columns(
    header: Header, options: FileOptions, spelt: Sequence[str] = (), taken: Sequence[str] = ()
) -> tuple[list[str], list[Sentence]]:
    """Return the columns to read, less those `taken` for another use, and a note on the rest."""
    aside = Selection.of(options).aside
    mentioned = [*(options.columns or ()), *spelt, *taken, *aside]
    found = dict(zip(mentioned, each(header.find, mentioned), strict=True))
    spelling = {found[name]: name for name in [*spelt, *(options.columns or ())]}
    wanted = header.names if options.columns is None else [found[name] for name in [*options.columns, *spelt]]
    if clash := [name for name in (*spelt, *taken) if found[name] in {found[other] for other in aside}]:
        problem = f"the column `{clash[0]}` is to be both read and left out"
        raise SpecError(directives.conflicting_options(None, problem, "name it in one option"))
    unwanted = {found[name] for name in [*aside, *taken]}
    chosen = [name for name in dict.fromkeys(wanted) if name not in unwanted]
    used = {*chosen, *(found[name] for name in taken)}
    left_out = [name for name in header.names if name not in used]
    notes = [Sentence("ignored_columns", names=Items(left_out))] if left_out else []
    return [spelling.get(name, name) for name in chosen], notes


def _summary(sheet: Sheet, ids: str | None, absent: Collection[str]) -> _Summary:
    counts = {}
    for name, (texts, codes) in sheet.columns.items():
        times = np.bincount(codes).tolist()
        if ids and name in sheet.header.matches(ids):
            counts[name] = Counter({text: times[texts.index(text)] for text in absent if text in texts})
        else:
            counts[name] = Counter(dict(zip(texts, times, strict=True)))
    return _Summary(sheet.header, counts, len(sheet.lines), sheet.left_out, sheet.plain_numbers)


def _first(sheet: Sheet, name: str, among: set[str]) -> tuple[str, str] | None:
    texts, codes = sheet.column(name)
    rows = np.flatnonzero(np.array([text in among for text in texts], bool)[codes])
    return (sheet.origin.place(sheet.lines[rows[0]]), texts[codes[rows[0]]]) if len(rows) else None
