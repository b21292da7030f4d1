"""The files that a spec reads or names, which no output may replace."""

import glob
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fnmatch import fnmatch
from pathlib import Path

from bnspec.compiler.sources import Access, parse_module, read_source
from bnspec.data.files import kind_of, real
from bnspec.diagnostics import Span, SpecError, outputs
from bnspec.syntax import tree


class Inputs:
    """What a spec and the models that it uses name, whether or not this run needs it, and any `others`."""

    def __init__(self, access: Access, others: Sequence[Path] = ()) -> None:
        self._paths: dict[object, Path] = {}
        self._globs: list[_Glob] = []
        pending = list(access.modules.values())
        seen = {module.path for module in pending}
        for path in [*others, *seen]:
            self._add(path)
        while pending:
            module = pending.pop()
            for pattern, is_model in _paths_in(module.statements):
                for path in self._add_matches(access, module.path, pattern):
                    if is_model and kind_of(path) == ".bn" and real(path) not in seen:
                        seen.add(real(path))
                        with suppress(SpecError):
                            pending.append(access.modules.get(path) or parse_module(path, read_source(path)))

    def __contains__(self, path: Path) -> bool:
        return any(key in self._paths for key in _identities(path))

    def require_spared(self, output: Path) -> None:
        """Raise `SpecError` if writing `output` would change what this run read, or what the next would."""
        for key in _identities(output):
            if key in self._paths:
                raise SpecError(outputs.output_is_input(output, self._paths[key]))
        for pattern in self._globs:
            if pattern.would_match(real(output)):
                raise SpecError(outputs.output_would_be_read(output, pattern.span))

    def _add(self, path: Path) -> None:
        for key in _identities(path):
            self._paths.setdefault(key, path)

    def _add_matches(self, access: Access, beside: Path, pattern: tree.Name) -> list[Path]:
        named, found = beside.parent / os.path.normpath(pattern.text), []
        # A path that is at fault is reported by the run that needs it.
        with suppress(SpecError):
            found = access.files(beside, pattern)
        for path in [named, *found]:
            self._add(path)
        if glob.has_magic(pattern.text) and found != [named]:
            self._globs.append(_Glob(beside.parent, pattern, found))
        return found


class _Glob:
    """A path with wildcards, to be tried on files and folders that do not exist yet."""

    def __init__(self, folder: Path, pattern: tree.Name, found: Sequence[Path]) -> None:
        parts = Path(os.path.normpath(pattern.text)).parts
        fixed = next((index for index, part in enumerate(parts) if glob.has_magic(part)), len(parts) - 1)
        self.span: Span = pattern.span
        self._root = real(folder.joinpath(*parts[:fixed]))
        self._parts = [*parts[fixed:], "*"] if parts[-1] == "**" else list(parts[fixed:])
        # A wildcard may have come to these through a link.
        self._folders = set(map(real, {path.parent for path in found}))

    def would_match(self, path: Path) -> bool:
        if path.parent in self._folders and _fits(path.name, self._parts[-1]):
            return True
        if not path.is_relative_to(self._root):
            return False
        names = path.relative_to(self._root).parts
        # How many of the names the parts so far can account for.
        counts = {0}
        for part in self._parts:
            if part != "**":
                counts = {count + 1 for count in counts if count < len(names) and _fits(names[count], part)}
                continue
            for count, name in enumerate(names):
                if count in counts and _fits(name, "*"):
                    counts.add(count + 1)
        return len(names) in counts


def _fits(name: str, part: str) -> bool:
    """Return whether one part of a glob matches a name. As in a shell, a wildcard passes over hidden files."""
    return fnmatch(name, part) and (part.startswith(".") or not name.startswith("."))


def _identities(path: Path) -> list[object]:
    """Return what all the spellings of a path share, and for a file that exists what its hard links do."""
    found: list[object] = []
    with suppress(OSError, ValueError):
        found.append(target := real(path))
        # Some network drives number every file 0.
        if (status := target.stat()).st_ino:
            found.append((status.st_dev, status.st_ino))
    return found


def _paths_in(statements: Sequence[tree.Statement]) -> Iterator[tuple[tree.Name, bool]]:
    """Yield each path that the statements name, and whether it is of a model."""
    for statement in statements:
        match statement:
            case tree.Exercise(parts=parts):
                yield from _paths_in(parts)
            case tree.Use(path) if "\0" not in path.text:
                yield path, True
            case tree.Data(source=tree.Call(function, (tree.Name() as path, *_))):
                if function.text != "sample" and "\0" not in path.text:
                    yield path, False
