"""Model files of every format, read into the same declarations."""

from collections.abc import Callable

from bnspec.diagnostics import Problems, Source
from bnspec.formats.bif import read_bif
from bnspec.syntax.parser import parse
from bnspec.syntax.tree import Statement

READERS: dict[str, Callable[[Source, Problems], list[Statement]]] = {".bn": parse, ".bif": read_bif}
