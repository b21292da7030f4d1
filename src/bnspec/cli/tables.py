"""`--tables`: every itemset, rule and edge, as CSV."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any
from urllib.parse import quote

import polars as pl

from bnspec.emit.escaping import FORMULA
from bnspec.emit.files import atomically
from bnspec.inference.network import Network
from bnspec.mining.mining import Mining
from bnspec.mining.results import Columnar
from bnspec.model.progress import working

_BATCH_ROWS = 1_000_000


def write_tables(results: Mapping[str, Any], folder: Path) -> None:
    for name, result in results.items():
        stem = "".join(c if c.isalnum() or c in "_- " else quote(c, safe="").replace(".", "%2E") for c in name)
        for kind, table in _tables(result):
            write_csv(table, folder / f"{stem}.{kind}.csv")


def write_csv(table: Columnar[Any] | pl.DataFrame, path: Path) -> None:
    with working("writing tables", len(table)) as task, atomically(path) as temporary, temporary.open("wb") as out:
        for start in range(0, max(len(table), 1), _BATCH_ROWS):
            rows = slice(start, start + _BATCH_ROWS)
            frame = table[rows] if isinstance(table, pl.DataFrame) else table.take(rows).to_frame(joined=True)
            _defused(frame).write_csv(out, include_header=start == 0)
            task.done += len(frame)


def _tables(result: Any) -> Iterator[tuple[str, Columnar[Any] | pl.DataFrame]]:
    if isinstance(result, Mining):
        yield "itemsets", result.itemsets
    else:
        schema = {"from": pl.String, "to": pl.String, "directed": pl.Boolean}
        graph = result if isinstance(result, Network) else result.graph
        edges = pl.DataFrame(list(map(tuple, graph.edges())), schema, orient="row")
        shares = list(getattr(graph, "stability", {}).values())
        yield "edges", edges.with_columns(stability=pl.Series(shares)) if shares else edges
    if not isinstance(result, Network) and (not isinstance(result, Mining) or result.has_rules):
        yield "rules", result.rules


def _defused(frame: pl.DataFrame) -> pl.DataFrame:
    texts = [name for name, kind in frame.schema.items() if kind == pl.String]
    return frame.with_columns(
        pl.when(pl.col(name).str.contains(FORMULA)).then("'" + pl.col(name)).otherwise(name).alias(name)
        for name in texts
    )
