"""The Lark parsers, from the grammars whose only copy is the `grammar` folder."""

from importlib.util import cache_from_source
from pathlib import Path
from typing import Any

from lark import Lark


def parser_for(name: str, **options: Any) -> Lark:
    """Building the tables takes longer than checking a small file, so they are kept beside the package's bytecode.

    Whoever can write there can already run code. Lark's own default is the shared temporary folder, which is not safe.
    """
    package = Path(__file__).parents[1]
    # An installed package holds the folder itself; a checkout has it beside `src`.
    folder = package / "grammar" if (package / "grammar").is_dir() else package.parents[1] / "grammar"
    tables = Path(cache_from_source(__file__)).with_name(f"{name}.lark.tables")
    return Lark((folder / f"{name}.lark").read_text(encoding="utf-8"), parser="lalr", cache=str(tables), **options)
