"""Reader options that can have no effect on what is read."""

from collections.abc import Iterator
from typing import Any

from bnspec.data.files import Files, kind_of
from bnspec.data.options import BasketOptions, FileOptions, OnehotOptions, TableOptions
from bnspec.data.readers.frames import PARQUET, is_frame
from bnspec.data.readers.workbooks import WORKBOOKS
from bnspec.diagnostics import SpecError, directives


def require_effect(source: Any, options: FileOptions) -> None:
    """Raise `SpecError` for each option that is given, and is not for this kind of source."""
    given = {name for name in options.model_fields_set if getattr(options, name) not in (None, ())}
    errors = [directives.idle_option(None, name, reason) for name, reason in _idle(source, options) if name in given]
    if errors:
        raise SpecError(*errors)


def _idle(source: Any, options: FileOptions) -> Iterator[tuple[str, str]]:
    kinds = {kind_of(path) for path in source.paths} if isinstance(source, Files) else set()
    if kinds.isdisjoint(WORKBOOKS):
        yield "sheet", "it is for workbooks"
    if kinds <= {*WORKBOOKS, *PARQUET}:
        yield "encoding", "it is for text files"
        # For baskets it also says that a cell is one item, whatever commas it holds.
        if not isinstance(options, BasketOptions):
            yield "separator", "it is for text files"
    if not isinstance(source, Files) and not is_frame(source):
        for name in ("id", "columns", "ignore"):
            yield name, "lists have no columns"
    has_amounts = isinstance(options, OnehotOptions) and options.quantities
    if isinstance(options, TableOptions) and not options.bins and not has_amounts:
        yield "decimal", "no column is read as numbers, as those in `bins` are"
