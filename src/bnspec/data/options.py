"""The options of the readers."""

import codecs
from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from bnspec.model.options import Flag, Name, Names, Options, Whole, option

_SEPARATOR_WORDS = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}


def _text_encoding(name: str) -> str:
    try:
        b"a".decode(name, "ignore")
    except LookupError as error:
        raise ValueError(name) from error
    return codecs.lookup(name).name


def _separator(text: str) -> str:
    character = _SEPARATOR_WORDS.get(text, text)
    if len(character) != 1 or character in '"\r\n':
        raise ValueError(text)
    return character


def _pairs(value: Any) -> Any:
    if isinstance(value, Mapping):
        return value
    pairs = value if isinstance(value, list) else [value]
    return dict(pairs) if all(isinstance(pair, tuple) and len(pair) == 2 for pair in pairs) else value


class FileOptions(Options):
    numeric = ("bins",)
    flags = ("header", "quantities")

    separator: Annotated[str, AfterValidator(_separator)] | None = option(None, 'one character, such as ";", or `tab`')
    encoding: Annotated[str, AfterValidator(_text_encoding)] = option("utf-8", 'an encoding, such as "cp1252"')
    sheet: Name | None = option(None, "the name or number of a sheet")
    id: Name | None = option(None, "the name of the column that identifies a row")
    columns: Names | None = option(None, "the names of the columns to read, such as `{Age, City}`")
    ignore: Names = option((), "the names of the columns to leave out, such as `{Date, Till}`")
    drop: Names = option((), "the items to leave out, such as `{Bag, NONE}`")
    missing: Names = option((), 'the texts that mean no value, such as `{NA, "?"}`')


class BasketOptions(FileOptions):
    header: Flag | None = option(None, "`true` or `false`")


class TableOptions(FileOptions):
    bins: Annotated[dict[Name, Annotated[Whole, Field(ge=2, le=1000)]], BeforeValidator(_pairs)] = option(
        {}, "a number of bins from 2 to 1,000 for each column, such as `{Age = 4}`"
    )
    decimal: Literal[".", ","] | None = option(None, '"." or ","')


class ContextOptions(TableOptions):
    context: Names = option((), "the names of the columns that describe a whole basket")


class OnehotOptions(ContextOptions):
    quantities: Flag = option(False, "`true` or `false`")


class OrderOptions(ContextOptions):
    id: Name = option(..., "the name of the column that identifies an order")
    item: Name = option(..., "the name of the column that holds the item")
