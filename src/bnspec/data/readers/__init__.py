"""The four layouts of data, each read from text, a workbook, Parquet or a frame.

text, workbook ──▶ Piece ──▶ Sheet ◀── Slice ◀── Parquet, frame
                     │         └──▶ orders, onehot, table ──▶ Part
                     └──▶ baskets ◀── Slice, lists

Pieces are read apart, each with its own texts. Once all the texts are known, each piece is recoded into a part.
"""

import os
import warnings
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from bnspec.data.files import Files, matching
from bnspec.data.options import BasketOptions, FileOptions, OnehotOptions, OrderOptions, TableOptions
from bnspec.data.readers.baskets import read_baskets
from bnspec.data.readers.columns import read_onehot, read_table
from bnspec.data.readers.idle import require_effect
from bnspec.data.readers.orders import read_orders
from bnspec.data.store import Data
from bnspec.diagnostics import data as errors
from bnspec.model.notation import label
from bnspec.model.progress import working
from bnspec.validation import validate
from bnspec.workspace import Workspace, workspace_for


class Layout(NamedTuple):
    options: type[FileOptions]
    read: Callable[[Any, Any, Workspace], Data]


LAYOUTS = {
    "baskets": Layout(BasketOptions, read_baskets),
    "orders": Layout(OrderOptions, read_orders),
    "onehot": Layout(OnehotOptions, read_onehot),
    "table": Layout(TableOptions, read_table),
}


def read(layout: str, source: Any, options: FileOptions, workspace: Workspace) -> Data:
    """Read `Files`, a frame or, for baskets, an iterable. Raises `SpecError`."""
    require_effect(source, options)
    with working("reading data"):
        data = LAYOUTS[layout].read(source, options, workspace)
    alike: dict[str, list[str]] = {}
    for name in (item if isinstance(item, str) else label(item) for item in data.items):
        alike.setdefault(name.casefold(), []).append(name)
    groups = [names for names in alike.values() if len(names) > 1]
    return replace(data, warnings=(*data.warnings, errors.differ_in_case(groups))) if groups else data


def read_from_python(layout: str, source: Any, options: dict[str, Any]) -> Data:
    workspace = workspace_for(options.pop("memory", None), options.pop("client", None))
    checked = validate(LAYOUTS[layout].options, options)
    if isinstance(source, str | os.PathLike):
        source = Files(matching(Path(), os.fspath(source)))
    data = read(layout, source, checked, workspace)
    for warning in data.warnings:
        warnings.warn(str(warning), stacklevel=4)
    return data
