"""Splitting a block of lines in bulk, which is many times quicker than the csv module and gives the same cells."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from bnspec.data.ragged import Ragged
from bnspec.kernels import Array

Cells = tuple[list[str], Ragged]
_QUOTE, _NEWLINE, _MARK = b'"\n\x1f'


def splitter(block: str, separator: str) -> Callable[[], Cells] | None:
    """Return a job that splits the block, unless its quotes need the csv module."""
    if '"' not in block:
        return partial(_split, block, separator)
    if separator == " " or not separator.isascii() or chr(_MARK) in block:
        return None
    text = np.frombuffer(bytearray(f"\n{block}\n", "utf-8"), np.uint8)
    is_quote, is_separator, is_newline = text == _QUOTE, text == ord(separator), text == _NEWLINE
    inside, is_border = np.logical_xor.accumulate(is_quote), is_quote | is_separator | is_newline
    quotes = np.flatnonzero(is_quote)
    if (inside & is_newline).any() or not (is_border[quotes[::2] - 1].all() and is_border[quotes[1::2] + 1].all()):
        return None
    np.putmask(text, is_separator & ~inside, _MARK)
    return partial(_split_quoted, text[1:-1].tobytes().decode())


def factorized(texts: Any) -> tuple[list[str], Array]:
    """Return the distinct texts of a polars series, and the index of each one among them, or -1 for a null."""
    import polars as pl

    # Categories of its own are numbered from 0, whatever else the process has read.
    series = texts.cast(pl.Categorical(pl.Categories.random()))
    codes = series.to_physical().cast(pl.Int32).fill_null(-1).to_numpy()
    # Each text is read from a row that has its code. The extra place at the end takes the nulls.
    rows = np.zeros(codes.max(initial=-1) + 2, np.uint32)
    rows[codes] = np.arange(len(codes), dtype=np.uint32)
    return texts.gather(rows[:-1]).to_list(), codes


def _split(block: str, separator: str) -> Cells:
    import polars as pl

    lines = pl.Series([block.removesuffix("\n")]).str.split("\n").explode()
    if separator == " ":
        lines = lines.str.strip_chars()
        lines = lines.str.replace_all(r"[ \t]+", " ") if "  " in block or "\t" in block else lines
    rows = lines.str.split(separator)
    texts, codes = factorized(rows.explode())
    return texts, Ragged.of_lengths(rows.list.len().to_numpy(), codes)


def _split_quoted(block: str) -> Cells:
    texts, cells = _split(block, chr(_MARK))
    return [text[1:-1].replace('""', '"') if text.startswith('"') else text for text in texts], cells
