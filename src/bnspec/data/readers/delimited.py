"""Delimited text to a grid, a piece at a time."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import IO

import numpy as np

from bnspec.data.files import kind_of, opened
from bnspec.data.kernels import Array
from bnspec.data.options import FileOptions
from bnspec.data.ragged import Ragged
from bnspec.data.readers.grid import Grid, Vocabulary
from bnspec.diagnostics import SpecError
from bnspec.diagnostics import data as errors

# In characters. A file that fills a piece is split by polars, which repays the time that it takes to load.
PIECE = 4_000_000
_SAMPLE_LINES = 500
_BATCH_ROWS = 50_000
_SEPARATORS = {"\t": "tab", ";": '";"', ",": '","', "|": '"|"'}
_DECLARED = re.compile(r'"?sep=(.)"?[;,\t]*(?=\n)', re.IGNORECASE)
# Bytes that did not decode, or the NULs that lie between the letters when UTF-16 is read as something else.
_UNDECODED = re.compile("[\udc80-\udcff]|\x00[^\x00]\x00[^\x00]\x00")
_QUOTED = re.compile(r'"[^"]*"')
_BETWEEN_DIGITS = re.compile(r"(?<=\d),(?=\d)")
_SPACES = re.compile(r"[ \t]+")
_END = "\ufdd0"


def read_delimited(path: Path, options: FileOptions, rectangular: bool) -> Grid:
    vocabulary = Vocabulary()
    with opened(path) as raw:
        pieces = _pieces(io.TextIOWrapper(raw, options.encoding, "surrogateescape"), path, options.encoding)
        first = next(pieces, "").removeprefix("\ufeff")
        declared = _DECLARED.match(first)
        first = first[declared.end() :] if declared else first
        separator = options.separator or (declared[1] if declared else _guess_separator(first, path, rectangular))
        parts = list(_split(chain([first], pieces), separator, vocabulary, path))
    cells = Ragged.joined([cells for cells, _ in parts])
    return Grid(path.name, vocabulary.texts, cells, np.concatenate([lines for _, lines in parts]), separator == ",")


def _pieces(stream: IO[str], path: Path, encoding: str) -> Iterator[str]:
    """Yield whole lines, many at a time."""
    line = 1
    try:
        while piece := stream.read(PIECE) + stream.readline():
            if bad := ("\x00" in piece or not piece.isascii()) and _UNDECODED.search(piece):
                line += piece.count("\n", 0, bad.start())
                raise UnicodeError
            line += piece.count("\n")
            yield piece
    except UnicodeError:
        raise SpecError(errors.wrong_encoding(f"{path.name}, line {line}", encoding.upper())) from None


def _guess_separator(text: str, path: Path, rectangular: bool) -> str:
    """Choose the candidate that splits the most lines. Where another one is nearly as good, ask."""
    sample = _QUOTED.sub("x", "\n".join(text.split("\n", _SAMPLE_LINES)[:_SAMPLE_LINES]))
    lines = [line for line in sample.split("\n") if line.strip()]
    kind = kind_of(path)
    if kind == ".tsv":
        return "\t"

    def lines_with(characters: str) -> int:
        return sum(any(character in line for character in characters) for line in lines)

    def lines_split_by(candidate: str) -> int:
        if candidate == "|" and lines_with(",;\t") * 2 >= lines_with("|"):
            return 0
        # Beside a likely separator, a comma between digits is a decimal comma.
        beside = candidate == "," and lines_with(";\t") * 2 >= lines_with(",")
        widths = Counter((_BETWEEN_DIGITS.sub("", line) if beside else line).count(candidate) for line in lines)
        del widths[0]
        return max(widths.values(), default=0) if rectangular else widths.total()

    scores = Counter({candidate: lines_split_by(candidate) for candidate in _SEPARATORS})
    (best, score), (second, second_score) = scores.most_common(2)
    if score:
        # No program puts a tab inside a name, and a table's header settles it where the rows do not.
        decided = best == "\t" or (rectangular and score > second_score) or score > 2 * second_score
        if not decided:
            raise SpecError(errors.unclear_separator(path.name, [_SEPARATORS[best], _SEPARATORS[second]]))
        return best
    if kind == ".dat" or not re.search(r"[^\d\s]", sample) or '" "' in text.partition("\n")[0]:
        return " "
    words = Counter(word for line in set(lines) for word in line.split())
    if not rectangular and words.total() > len(set(lines)) and words.most_common(1)[0][1] > 1:
        if kind == ".csv":
            raise SpecError(errors.unclear_separator(path.name, ["space", '","']))
        return " "
    return ","


def _split(pieces: Iterator[str], separator: str, vocabulary: Vocabulary, path: Path) -> Iterator[tuple[Ragged, Array]]:
    line = 1
    for piece in pieces:
        # A quoted cell may run over lines and pieces, so from the first quote on the csv module takes over.
        if '"' in piece or (line == 1 and len(piece) < PIECE // 2):
            yield from _split_quoted(chain([piece], pieces), separator, vocabulary, path, line)
            return
        cells = _split_plain(piece, separator, vocabulary)
        yield cells, np.arange(line, line + cells.rows, dtype=np.uint32)
        line += cells.rows


def _split_plain(piece: str, separator: str, vocabulary: Vocabulary) -> Ragged:
    import polars as pl

    lines = pl.Series([piece.removesuffix("\n")]).str.split("\n").explode()
    if separator == " ":
        lines = lines.str.strip_chars()
        lines = lines.str.replace_all(_SPACES.pattern, " ") if "  " in piece or "\t" in piece else lines
    rows = lines.str.split(separator)
    cells = rows.explode()
    distinct = cells.unique()
    codes = cells.cast(pl.Enum(distinct)).to_physical().to_numpy()
    return Ragged.of_lengths(rows.list.len().to_numpy(), vocabulary.codes(distinct.to_list())[codes])


def _split_quoted(
    pieces: Iterable[str], separator: str, vocabulary: Vocabulary, path: Path, first_line: int
) -> Iterator[tuple[Ragged, Array]]:
    lines: Iterable[str] = chain.from_iterable(map(io.StringIO, pieces))
    if separator == " ":
        lines = (line.strip().replace("\t", " ") + "\n" for line in lines)
    # The mark comes back as a row of its own unless an open quote has swallowed it.
    reader = csv.reader(chain(lines, [_END]), delimiter=separator, skipinitialspace=True)
    rows: list[list[str]] = []
    ends = [0]
    while not rows or rows[-1][-1:] != [_END]:
        rows, ends = [], ends[-1:]
        try:
            for row in islice(reader, _BATCH_ROWS):
                if row and row[-1].endswith(_END) and row != [_END]:
                    raise csv.Error
                rows.append(row)
                ends.append(reader.line_num)
        except csv.Error:
            raise SpecError(errors.unclosed_quote(f"{path.name}, line {first_line + ends[-1]}")) from None
        kept = rows[:-1] if rows[-1] == [_END] else rows
        yield vocabulary.encode(kept), np.array(ends[: len(kept)], np.uint32) + first_line
