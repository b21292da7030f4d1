"""The Lark parsers, from the grammars whose only copy is the `grammar` folder."""

import io
import pickle
import sys
from contextlib import suppress
from hashlib import sha256
from importlib.util import cache_from_source
from pathlib import Path
from typing import Any

import lark
from lark import Lark


def parser_for(name: str, **options: Any) -> Lark:
    """Return the parser of a grammar, from saved tables if they are sound.

    Building the tables takes longer than checking a small file, so they are kept beside the package's bytecode.
    Whoever can write there can already run code. Lark's own cache has no checksum, and damaged tables can load and
    then parse wrongly.
    """
    package = Path(__file__).parents[1]
    # An installed package holds the folder itself; a checkout has it beside `src`.
    folder = package / "grammar" if (package / "grammar").is_dir() else package.parents[1] / "grammar"
    grammar = (folder / f"{name}.lark").read_text(encoding="utf-8")
    path = Path(cache_from_source(__file__)).with_name(f"{name}.lark.tables")
    origin = pickle.dumps((sys.version, lark.__version__, grammar, options))
    parser = _load(path, origin)
    if parser is None:
        parser = Lark(grammar, parser="lalr", **options)
        _save(parser, path, origin)
    return parser


def _load(path: Path, origin: bytes) -> Lark | None:
    """Return the saved parser, if the file is whole and was built from this `origin`."""
    try:
        checksum, _, tables = path.read_bytes().partition(b"\n")
    except OSError:
        return None
    return Lark.load(io.BytesIO(tables)) if checksum == _checksum(origin, tables) else None


def _save(parser: Lark, path: Path, origin: bytes) -> None:
    """Save the tables if the disk takes them. A file that is left half written fails its checksum."""
    stream = io.BytesIO()
    parser.save(stream)
    tables = stream.getvalue()
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        # The old file may be read-only, or another user's.
        path.unlink(missing_ok=True)
        path.write_bytes(_checksum(origin, tables) + b"\n" + tables)


def _checksum(origin: bytes, tables: bytes) -> bytes:
    return sha256(origin + tables).hexdigest().encode()
