"""Reading model files, and what a spec is allowed to read."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from bnspec.data.files import kind_of, matching, opened, real
from bnspec.diagnostics import Diagnostic, Problems, Source, Span, SpecError, exchange, reading, start_of, text
from bnspec.diagnostics.quotas import Quotas
from bnspec.formats import READABLE, declared_encoding, format_of
from bnspec.syntax import tree
from bnspec.workspace import Workspace

MAX_FILE_BYTES = 2**26
_URL = re.compile(r"[A-Za-z][A-Za-z0-9+.-]+://")


class Module(NamedTuple):
    """One file's declarations, and the mistakes in its syntax."""

    path: Path
    statements: list[tree.Statement]
    diagnostics: Sequence[Diagnostic] = ()


class Access:
    """A spec may come from a stranger, so it reads only near itself, with symbolic links followed first."""

    def __init__(self, spec: Path, extra: Sequence[Path], workspace: Workspace) -> None:
        self.workspace, self.quotas = workspace, Quotas()
        folder = real(spec.parent)
        work_tree = next((above for above in (folder, *folder.parents) if (above / ".git").exists()), folder)
        self._roots = [work_tree, real(Path()), *map(real, extra)]
        # Each variant of an exam is compiled afresh, but its files are read only once.
        self.modules: dict[Path, Module] = {}
        self.touched = {spec}
        # Where the modules really are, which a later change of working folder does not alter.
        self.origins: set[Path] = set()
        self.data: dict[object, Any] = {}

    def module(self, path: Path, asked_at: Span | None = None, source: Source | None = None) -> Module:
        """Raises `SpecError` if the file cannot be read at all."""
        if path not in self.modules:
            start = asked_at or start_of(path)
            if kind_of(path) not in READABLE and (source or os.path.exists(path)):  # noqa: PTH110 (`Path.exists` can raise)
                raise SpecError(exchange.unknown_format(start, path.name, READABLE))
            self.modules[path] = parse_module(path, source or read_source(path, start))
            self.origins.add(real(path))
        return self.modules[path]

    def files(self, beside: Path, pattern: tree.Name) -> list[Path]:
        if _URL.match(pattern.text):
            raise SpecError(reading.url_refused(pattern.span))
        if "\0" in pattern.text:
            raise SpecError(
                reading.unreadable(pattern.span, pattern.text, "no file has such a name", "retype the path")
            )

        def require_inside(path: Path) -> None:
            if not any(map(real(path).is_relative_to, self._roots)):
                raise SpecError(reading.outside_allowed_folders(pattern.span, pattern.text))

        self.touched.add(beside.parent / pattern.text)
        try:
            paths = matching(beside.parent, pattern.text, require_inside)
        except SpecError as error:
            raise error.at(pattern.span) from None
        self.touched.update(paths)
        return paths


def parse_module(path: Path, source: Source) -> Module:
    problems = Problems()
    statements: list[tree.Statement] = [tree.Broken("use", (), Span(source, 0, 0))]
    with problems:
        statements = format_of(kind_of(path)).read(source, problems)
    return Module(path, statements, problems.in_order())


def read_source(path: Path, asked_at: Span | None = None) -> Source:
    """Raises `SpecError`."""
    start = asked_at or start_of(path)
    try:
        with opened(path) as stream:
            raw = stream.read(MAX_FILE_BYTES + 1)
    except SpecError as error:
        raise error.at(start) from None
    if len(raw) > MAX_FILE_BYTES:
        raise SpecError(
            text.past_limit(start, "bytes in a model file", MAX_FILE_BYTES, "keep data in a file of its own")
        )
    encoding = declared_encoding(raw)
    try:
        source = Source(str(path), raw.decode(encoding))
        # Some encodings can spell half a character.
        source.text.encode()
    except (UnicodeError, LookupError) as error:
        before = error.object[: error.start].decode(errors="replace") if isinstance(error, UnicodeDecodeError) else ""
        source = Source(str(path), before + "\N{REPLACEMENT CHARACTER}")
        raise SpecError(
            reading.wrong_encoding(Span(source, len(source.text) - 1, len(source.text)), encoding)
        ) from None
    return source
