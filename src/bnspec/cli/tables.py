"""`--tables`: every itemset, rule and edge, as CSV."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any
from urllib.parse import quote

import polars as pl

from bnspec.cli.files import atomically
from bnspec.mining.mining import Mining
from bnspec.mining.results import Columnar
from bnspec.model.progress import working

_BATCH_ROWS = 1_000_000
# A spreadsheet would run a cell that starts like this as a formula.
_FORMULA = r"^[=+@\t\r]|^-.*[^0-9.]"


def write_tables(results: Mapping[str, Any], folder: Path) -> None:
    for name, result in results.items():
        stem = "".join(c if c.isalnum() or c in "_- " else quote(c, safe="").replace(".", "%2E") for c in name)
        for kind, frames in _tables(result):
            with working(f"writing {kind}"), atomically(folder / f"{stem}.{kind}.csv") as path, path.open("wb") as out:
                for index, frame in enumerate(frames):
                    _defused(frame).write_csv(out, include_header=index == 0)


def _tables(result: Any) -> Iterator[tuple[str, Iterable[pl.DataFrame]]]:
    if isinstance(result, Mining):
        yield "itemsets", _in_batches(result.itemsets)
    else:
        schema = {"from": pl.String, "to": pl.String, "directed": pl.Boolean}
        yield "edges", [pl.DataFrame(list(map(tuple, result.graph.edges())), schema, orient="row")]
    if not isinstance(result, Mining) or result.has_rules:
        yield "rules", _in_batches(result.rules)


def _in_batches(found: Columnar[Any]) -> Iterator[pl.DataFrame]:
    for start in range(0, max(len(found), 1), _BATCH_ROWS):
        yield found.take(slice(start, start + _BATCH_ROWS)).to_frame(joined=True)


def _defused(frame: pl.DataFrame) -> pl.DataFrame:
    texts = [name for name, kind in frame.schema.items() if kind == pl.String]
    return frame.with_columns(
        pl.when(pl.col(name).str.contains(_FORMULA)).then("'" + pl.col(name)).otherwise(name).alias(name)
        for name in texts
    )
