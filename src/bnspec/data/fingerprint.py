"""A value that two data sets share just when they hold the same rows, in whatever order."""

import hashlib

import numpy as np

from bnspec.data.parts import Part
from bnspec.data.store import BASKET_LAYOUTS, Data
from bnspec.kernels import Array


def fingerprint(data: Data) -> object:
    """Besides the rows, this covers all that a question can tell: the order of states, the context and the labels."""
    # An item has one key for the rows that hold it, and one for those in which it is unknown.
    digests = b"".join(hashlib.blake2b(repr(item).encode(), digest_size=16).digest() for item in data.items)
    keys = np.frombuffer(digests, np.uint64).reshape(-1, 2)
    rows = sum(data.parts.map(_summed, keys)) % 2**64
    states = {name: its if name in data.ordered else frozenset(its) for name, its in data.states.items()}
    source = None if data.source is None else fingerprint(data.source)
    is_basket = data.layout in BASKET_LAYOUTS
    return len(data), rows, states, frozenset(data.context), is_basket, data.has_empty, list(data.labels), source


def _summed(part: Part, keys: Array) -> int:
    running = np.concatenate([np.zeros(1, np.uint64), keys[part.rows.values, 0].cumsum()])
    rows = np.diff(running[part.rows.offsets])
    for item, unknown in part.unknown.items():
        rows[unknown] += keys[item, 1]
    # Unless each row's sum is scrambled first, an item could move from one row to another unnoticed.
    for _ in range(2):
        rows = (rows ^ (rows >> np.uint64(32))) * np.uint64(0x9E3779B97F4A7C15)
    return int((rows ^ (rows >> np.uint64(32))).sum())
