"""Bootstrap samples that depend on what the rows hold, and not on their order or on the partitions."""

from collections.abc import Iterator

import numpy as np

from bnspec.data.parts import Part
from bnspec.data.store import Data
from bnspec.kernels import Array

_BYTES_A_ROW = 24


def resamples(data: Data, seed: int) -> Iterator[Data]:
    """Yield, without end, as many rows drawn with replacement."""
    data.workspace.budget.require(_BYTES_A_ROW * len(data), "the draws of a bootstrap", "leave out `stability`")
    keys = np.random.default_rng(0).integers(2**40, size=(2, len(data.items)))
    order = np.argsort(np.concatenate(list(data.parts.map(_contents, keys)))).astype(np.int32)
    starts = np.cumsum([extent.rows for extent in data.extents])[:-1]
    rng = np.random.default_rng(seed)
    while True:
        times = np.bincount(order[rng.integers(len(data), size=len(data))], minlength=len(data)).astype(np.uint8)
        yield data.with_parts(data.parts.zipped(np.split(times, starts)).map(_repeated))


def _contents(part: Part, keys: Array) -> Array:
    contents = np.diff(np.concatenate([[0], keys[0, part.rows.values].cumsum()])[part.rows.offsets])
    for item, rows in part.unknown.items():
        contents[rows] += keys[1, item]
    return contents


def _repeated(pair: tuple[Part, Array]) -> Part:
    part, times = pair
    return part.take(np.repeat(np.arange(len(times)), times))
