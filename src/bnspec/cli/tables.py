"""`--tables`: every itemset, rule and edge, as CSV."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any
from urllib.parse import quote

import polars as pl

from bnspec.cli.destinations import TABLE_NAMES
from bnspec.cli.folders import OutputFolder
from bnspec.compiler.inputs import Inputs
from bnspec.data.files import real
from bnspec.emit.escaping import FORMULA
from bnspec.emit.files import Batch
from bnspec.inference.network import Network
from bnspec.mining.mining import Mining
from bnspec.mining.results import Columnar
from bnspec.model.progress import working

_HEADERS = (b"itemset,size,count,support", b"antecedent,consequent,count,support,confidence,", b"from,to,directed")
_BATCH_ROWS = 1_000_000


def stage_tables(results: Mapping[str, Any], path: Path, spec: Path, inputs: Inputs, batch: Batch) -> list[str]:
    """Stage a spec's tables in place of its earlier ones, and return those that must stay. Raises `SpecError`."""
    tables = {f"{_stem(name)}.{kind}.csv": table for name, result in results.items() for kind, table in _tables(result)}
    folder = OutputFolder(path, TABLE_NAMES, _seen_from(real(path), real(spec)), inputs, batch)
    folder.require_free(list(tables))
    for name, table in tables.items():
        with folder.staged(name) as temporary:
            write_csv(table, temporary)
    return folder.settle(lambda name: _has_our_header(real(path) / name))


def _stem(name: str) -> str:
    return "".join(c if c.isalnum() or c in "_- " else quote(c, safe="").replace(".", "%2E") for c in name)


def _seen_from(folder: Path, spec: Path) -> str:
    """Name a spec in a way that lasts when a project is moved as a whole."""
    return Path(os.path.relpath(spec, folder) if spec.drive == folder.drive else spec).as_posix()


def _has_our_header(path: Path) -> bool:
    with path.open("rb") as stream:
        return stream.read(100).startswith(_HEADERS)


def write_csv(table: Columnar[Any] | pl.DataFrame, path: Path) -> None:
    with working("writing tables", len(table)) as task, path.open("wb") as out:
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
