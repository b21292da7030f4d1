"""Columns of itemsets as polars series, built without a Python object for each itemset."""

import numpy as np
import polars as pl

from bnspec.kernels import Array
from bnspec.mining.tree import ItemsetTree
from bnspec.model.notation import label


def item_column(tree: ItemsetTree, nodes: Array, joined: bool) -> pl.Series:
    # Many rules share a side, so each distinct one is spelt out once.
    used = np.zeros(len(tree), bool)
    used[nodes] = True
    distinct = np.flatnonzero(used)
    distinct = distinct[np.argsort(tree.size[distinct], kind="stable")]
    place = np.empty(len(tree), np.uint32)
    place[distinct] = np.arange(len(distinct))

    names = pl.Series(
        [item if isinstance(item, str) and not joined else label(item) for item in tree.data.items], dtype=pl.String
    )
    parts = [pl.Series(dtype=pl.String if joined else pl.List(pl.String))]
    sizes, starts = np.unique(tree.size[distinct], return_index=True)
    for size, same_size in zip(sizes.tolist(), np.split(distinct, starts[1:]), strict=False):
        lists = names.gather(tree.item_numbers(same_size).values).reshape((-1, size))
        parts.append(lists.arr.join(", ") if joined else lists.arr.to_list())
    return pl.concat(parts, rechunk=True).gather(place[nodes])
