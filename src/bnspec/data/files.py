"""Finding and opening the files that a path names."""

import glob
import gzip
import os
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from bnspec.diagnostics import SpecError, reading, text
from bnspec.diagnostics.phrasing import suggestion

MAX_UNPACKED = 2**29
MAX_RATIO, _ANY_FILE_CELLS = 300, 50_000_000


class Files(NamedTuple):
    paths: list[Path]


class Stretch(NamedTuple):
    """One of the equal shares of a file."""

    path: Path
    number: int = 0
    shares: int = 1

    @property
    def is_last(self) -> bool:
        return self.number + 1 == self.shares

    def of(self, total: int) -> range:
        return range(total * self.number // self.shares, total * (self.number + 1) // self.shares)


def real(path: Path) -> Path:
    """As `Path.resolve`, which raises on a loop of links."""
    return Path(os.path.realpath(path))


def matching(folder: Path, pattern: str, require_allowed: Callable[[Path], None] = lambda _: None) -> list[Path]:
    """Return the file that `pattern` names or, failing that, those that it matches as a glob, in order of name.

    `require_allowed` sees each path before anything is learnt about it, so no message tells what exists elsewhere.
    """
    written = Path(os.path.normpath(pattern))
    require_allowed(folder / written)
    if os.path.isfile(folder / written):  # noqa: PTH113 (`Path.is_file` raises on a name that is too long)
        return [folder / written]
    found = [folder]
    for part in written.parts:
        # Links may lead round in a circle, so each folder is entered once.
        distinct = {real(path): path for path in sorted(found, reverse=True)}.values()
        found = [match for path in distinct for match in _entries(path, part, require_allowed)]
    if written.name == "**":
        found = [match for path in found for match in _entries(path, "*", require_allowed)]
    for path in found:
        require_allowed(path)
    if files := sorted(set(filter(os.path.isfile, found))):
        return files
    if any(map(os.path.exists, found)):
        raise SpecError(reading.unreadable(None, pattern, "it is not a file", "name a file"))
    beside = [] if glob.has_magic(str(written.parent)) else _entries((folder / written).parent, "*", require_allowed)
    known = {str(written.parent / path.name) for path in beside}
    reason = "no file matches" if glob.has_magic(pattern) else "there is no such file"
    hint = suggestion(pattern, known - {pattern}, f"a relative path starts from `{real(folder)}`")
    raise SpecError(reading.unreadable(None, pattern, reason, hint))


def _entries(folder: Path, part: str, require_allowed: Callable[[Path], None]) -> list[Path]:
    """`**` stands for the folder and all those under it, and follows no link."""
    if not glob.has_magic(part):
        return [folder / part]
    require_allowed(folder)
    if part != "**":
        return [folder / name for name in glob.glob(part, root_dir=folder)]  # noqa: PTH207
    below = []
    for parent, folders, _ in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".")]
        below.append(Path(parent))
    return below


def kind_of(path: Path) -> str:
    """Return the file's extension in lower case, looking past a `.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def is_compressed(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


@contextmanager
def opened(path: Path) -> Iterator[Any]:
    """Open a file for reading, through gzip if it ends in `.gz`."""
    try:
        with (gzip.open if is_compressed(path) else open)(path, "rb") as stream:
            yield stream
    except (OSError, EOFError, zlib.error) as error:
        reason = getattr(error, "strerror", None) or str(error)
        hints: dict[type, str] = {FileNotFoundError: "check the path", IsADirectoryError: "name a file in it"}
        hint = hints.get(type(error), "check that it is whole and can be read")
        raise SpecError(reading.unreadable(None, str(path), reason, hint)) from None


def content_of(path: Path) -> bytes:
    """Return the whole of a file that cannot be read as a stream."""
    with opened(path) as stream:
        content: bytes = stream.read(MAX_UNPACKED + 1)
    require_unpackable(path, len(content))
    return content


def require_unpackable(path: Path, size: int) -> None:
    if size > MAX_UNPACKED:
        raise SpecError(text.past_limit(None, f"bytes in `{path.name}`, unpacked", MAX_UNPACKED, "save it as CSV"))


def require_plausible(path: Path, cells: int) -> None:
    """A small file that unpacks without end would fill the disk. `cells` counts what has come out so far."""
    if cells > _ANY_FILE_CELLS and cells > MAX_RATIO * path.stat().st_size:
        what = f"cells or characters from each byte of `{path.name}`"
        raise SpecError(text.past_limit(None, what, MAX_RATIO, "if it is sound, save it as plain CSV"))


@contextmanager
def refusing(path: Path, kind: str, *failures: type[Exception]) -> Iterator[None]:
    try:
        yield
    except failures:
        hint = "save it again, or give it the extension of the format that it has"
        raise SpecError(reading.unreadable(None, path.name, f"it is damaged, or is not {kind}", hint)) from None
