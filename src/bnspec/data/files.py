"""Finding and opening the files that a path names."""

import glob
import gzip
import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from bnspec.diagnostics import SpecError, text
from bnspec.diagnostics.phrasing import suggestion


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


def matching(folder: Path, pattern: str) -> list[Path]:
    """Return the file that `pattern` names or, failing that, those that it matches as a glob, in order of name."""
    path = folder / pattern
    if os.path.isfile(path):  # noqa: PTH113 (`Path.is_file` raises on a name that is too long)
        return [path]
    found = sorted(folder / name for name in glob.glob(pattern, root_dir=folder, recursive=True))  # noqa: PTH207
    if files := [match for match in found if match.is_file()]:
        return files
    reason = "it is not a file" if found else "no file matches" if glob.has_magic(pattern) else "there is no such file"
    beside = glob.glob(str(Path(glob.escape(str(Path(pattern).parent))) / "*"), root_dir=folder)  # noqa: PTH207
    hint = suggestion(pattern, set(beside) - {pattern}, f"a relative path starts from `{folder.resolve()}`")
    raise SpecError(text.unreadable(None, pattern, reason, hint))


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
        raise SpecError(text.unreadable(None, str(path), reason, hint)) from None
