"""From whatever the caller gave to its pieces, each read where it will stay."""

import os
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

from bnspec.data.files import Files, Stretch, is_compressed, kind_of, opened
from bnspec.data.options import FileOptions
from bnspec.data.readers.delimited import BadCutError, can_be_cut, read_delimited
from bnspec.data.readers.frames import PARQUET, Slice, is_frame, read_parquet, slices_of
from bnspec.data.readers.grid import Piece
from bnspec.data.readers.header import Selection
from bnspec.data.readers.workbooks import WORKBOOKS, read_workbook
from bnspec.model.answers import Items, Sentence
from bnspec.workspace import Partitions, Workspace

T = TypeVar("T")
# The most bytes of a file for one task of a cluster. Parquet is about this much smaller than its text.
_STRETCH_BYTES = 1 << 25
_PARQUET_RATIO = 4


class Reading(NamedTuple, Generic[T]):
    """How a layout reads: `of_piece` takes text and workbooks, and `of_slice` frames and Parquet."""

    options: FileOptions
    selection: Selection
    of_piece: Callable[[Piece], T]
    of_slice: Callable[[Slice], T]
    rectangular: bool


def pieces_of(source: Any, reading: Reading[T], workspace: Workspace) -> Partitions[T]:
    """Read `Files` or a frame."""
    size = workspace.partition_bytes
    if is_frame(source):
        return workspace.holding(map(reading.of_slice, slices_of(source, size)))
    paths = [path.absolute() if workspace.workers else path for path in source.paths]
    shares = [_shares(path, reading.options, size) if workspace.workers else 1 for path in paths]
    stretches = (Stretch(path, number, its) for path, its in zip(paths, shares, strict=True) for number in range(its))
    try:
        return workspace.loading(partial(_read, stretch, reading, size) for stretch in stretches)
    except BadCutError:
        return workspace.loading(partial(_read, Stretch(path), reading, size) for path in paths)


def files_note(source: Any) -> list[Sentence]:
    several = isinstance(source, Files) and len(source.paths) > 1
    return [Sentence("files", names=Items([path.name for path in source.paths]))] if several else []


def _shares(path: Path, options: FileOptions, size: int) -> int:
    if is_compressed(path) or kind_of(path) in WORKBOOKS or not can_be_cut(options.encoding):
        return 1
    with opened(path) as stream:
        length = int(stream.seek(0, os.SEEK_END)) * (_PARQUET_RATIO if kind_of(path) in PARQUET else 1)
    return length // min(size, _STRETCH_BYTES) + 1


def _read(stretch: Stretch, reading: Reading[T], size: int) -> Iterator[T]:
    kind = kind_of(stretch.path)
    if kind in PARQUET:
        yield from map(reading.of_slice, read_parquet(stretch, reading.selection, size))
    elif kind in WORKBOOKS:
        grid = read_workbook(stretch.path, reading.options.sheet)
        yield reading.of_piece(Piece(grid, grid.head()))
    else:
        yield from map(reading.of_piece, read_delimited(stretch, reading.options, reading.rectangular, size))
