"""Splitting itemsets into rules, with every threshold compared exactly."""

from collections.abc import Sequence
from fractions import Fraction
from typing import TYPE_CHECKING

import numpy as np

from bnspec.kernels import PLAIN_WORK, Array
from bnspec.mining import walks
from bnspec.mining.tree import ItemsetTree
from bnspec.model.errors import TooLargeError
from bnspec.model.progress import working
from bnspec.model.values import Item
from bnspec.workspace.threads import in_parallel, threads_for

if TYPE_CHECKING:
    from bnspec.mining.options import MineOptions

_BATCH = 20_000
_BUFFER = 1 << 18
# Floats decide a lift, unless it is within this margin of the threshold.
_MARGIN = 1e-12
# With the columns that a report sorts by.
_BYTES_A_RULE = 64
_ADVICE = "raise `min_confidence` or `min_support`, or set `max_size` or `max_consequent`"


def find_rules(tree: ItemsetTree, itemsets: Array, options: "MineOptions") -> Array:
    """Return a row of nodes (itemset, antecedent, consequent) for each rule. Raises `TooLargeError`."""
    confidence = _ceiling(options.min_confidence or Fraction(0), max(len(tree.data), 1))
    lift = options.min_lift or Fraction(0)
    itemsets = itemsets[tree.size[itemsets] > 1]
    columns = (tree.parent, tree.rank, tree.count, tree.size, *tree.children)
    sides = (_allowed(tree, options.antecedent), _allowed(tree, options.consequent))
    longest = min(options.max_consequent or 64, 64)
    thresholds = (longest, confidence.numerator, confidence.denominator, float(lift) * (1 - _MARGIN))
    work = len(itemsets) << min(int(tree.size.max()), 5) if len(itemsets) > PLAIN_WORK else _splits(tree, itemsets)
    totals: list[int] = []
    budget = tree.data.workspace.budget
    limit = budget.most(options.limit, _BYTES_A_RULE)

    def split(batch: Array) -> list[Array]:
        parts, room = [], min(_BUFFER, 8 * len(batch) + 1, limit)
        while len(batch):
            out = np.empty((room, 3), np.int32)
            done, made = walks.split.sized(work)(*columns, batch, *sides, *thresholds, out)
            parts.append(_with_lift(tree, out[:made], lift))
            totals.append(len(parts[-1]))
            task.done += done
            batch = batch[done:]
            if sum(totals) + (room - made + 1 if len(batch) else 0) > limit:
                if limit < options.limit:
                    raise budget.refusal(f"more than {limit:,} rules", _ADVICE)
                raise TooLargeError("rules", None, limit, _ADVICE)
            room = min(max(4 * room, _BUFFER), limit)
        return parts

    threads = threads_for(work // 4)
    batches = np.array_split(itemsets, max(len(itemsets) // _BATCH, 1 if threads == 1 else 2 * threads))
    with working("finding rules", len(itemsets)) as task:
        found = in_parallel(split, batches, threads)
    return np.concatenate([np.empty((0, 3), np.int32), *(part for parts in found for part in parts)])


def _splits(tree: ItemsetTree, itemsets: Array) -> int:
    return int((1 << tree.size[itemsets].astype(np.int64)).sum())


def _allowed(tree: ItemsetTree, items: Sequence[Item] | None) -> Array:
    if items is None:
        return np.ones(len(tree.by_rank), bool)
    return np.isin(tree.by_rank, [tree.data.item_numbers[item] for item in items])


def _ceiling(threshold: Fraction, most: int) -> Fraction:
    """Return the least fraction that is at least `threshold` and has a denominator of at most `most`.

    No confidence lies between the two, and with this one the kernel's products fit in 64 bits.

    >>> _ceiling(Fraction("0.3333333334"), 10)
    Fraction(3, 8)
    """
    near = threshold.limit_denominator(most)
    if near >= threshold:
        return near
    # The next term of the Farey sequence: c/d follows a/b when bc - ad = 1.
    a, b = near.numerator, near.denominator
    d = most - (most + pow(a, -1, b)) % b
    return Fraction((1 + a * d) // b, d)


def _with_lift(tree: ItemsetTree, rules: Array, lift: Fraction) -> Array:
    if not lift:
        return rules
    both, antecedent, consequent = tree.count[rules].astype(np.int64).T
    observed, expected = both * len(tree.data), antecedent * consequent
    close = np.flatnonzero(observed < float(lift) * (1 + _MARGIN) * expected)
    fails = observed[close].astype(object) * lift.denominator < expected[close].astype(object) * lift.numerator
    return np.delete(rules, close[fails.astype(bool)], axis=0)
