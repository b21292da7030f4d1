"""Splitting itemsets into rules, with every threshold compared exactly."""

from collections.abc import Sequence
from fractions import Fraction
from typing import TYPE_CHECKING

import numpy as np

from bnspec.kernels import PLAIN_WORK, Array
from bnspec.mining import walks
from bnspec.mining.gaps import Gaps
from bnspec.mining.results import Rules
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


def find_rules(tree: ItemsetTree, gaps: Gaps | None, itemsets: Array, options: "MineOptions") -> Rules:
    """Raises `TooLargeError`."""
    confidence = _ceiling(options.min_confidence or Fraction(0), max(len(tree.data), 1))
    lift = options.min_lift or Fraction(0)
    itemsets = itemsets[tree.size[itemsets] > 1]
    columns = (tree.parent, tree.rank, tree.count, tree.size, *tree.children)
    sides = (_allowed(tree, options.antecedent), _allowed(tree, options.consequent))
    longest = min(options.max_consequent or 64, 64)
    # With gaps the kernel gives only candidates, whose lift is not known until their rows are counted.
    thresholds = (longest, confidence.numerator, confidence.denominator, 0.0 if gaps else float(lift) * (1 - _MARGIN))
    work = len(itemsets) << min(int(tree.size.max()), 5) if len(itemsets) > PLAIN_WORK else _splits(tree, itemsets)
    totals: list[int] = []
    budget = tree.data.workspace.budget
    limit = budget.most(options.limit, _BYTES_A_RULE)
    # No itemset has more splits than the tree has nodes.
    most_room = len(tree) + _BUFFER if gaps else limit

    def split(batch: Array) -> list[Rules]:
        parts, room = [], min(_BUFFER, 8 * len(batch) + 1, most_room)
        left_out = gaps.left_out(batch) if gaps else np.zeros(len(batch), np.int64)
        while len(batch):
            out = np.empty((room, 3), np.int32)
            done, made = walks.split.sized(work)(*columns, batch, left_out, *sides, *thresholds, out)
            found = _confident(tree, gaps, out[:made], confidence) if gaps else Rules(tree, out[:made])
            parts.append(_with_lift(found, lift))
            totals.append(len(parts[-1]))
            task.done += done
            batch, left_out = batch[done:], left_out[done:]
            overflow = room - made + 1 if len(batch) and not gaps else 0
            if sum(totals) + overflow > limit:
                if limit < options.limit:
                    raise budget.refusal(f"more than {limit:,} rules", _ADVICE)
                raise TooLargeError("rules", None, limit, _ADVICE)
            room = min(max(4 * room, _BUFFER), most_room)
        return parts

    # Counting over several partitions has threads of its own.
    threads = 1 if gaps and len(tree.data.parts) > 1 else threads_for(work // 4)
    batches = np.array_split(itemsets, max(len(itemsets) // _BATCH, 1 if threads == 1 else 2 * threads))
    with working("finding rules", len(itemsets)) as task:
        found = [part for parts in in_parallel(split, batches, threads) for part in parts]
    nothing = np.empty((0, 3), np.int32)
    nodes = np.concatenate([nothing, *(part.nodes for part in found)])
    recounted = np.concatenate([nothing, *(part.recounted for part in found if part.recounted is not None)])
    return Rules(tree, nodes, recounted if gaps else None)


def _confident(tree: ItemsetTree, gaps: Gaps, candidates: Array, confidence: Fraction) -> Rules:
    """Count each candidate over the rows that have all its variables, and keep it if it then has the confidence."""
    both, antecedent = tree.count[candidates[:, :2]].astype(np.int64).T
    antecedent = antecedent - gaps.left_out(candidates[:, 0], candidates[:, 1])
    passes = both * confidence.denominator >= antecedent * confidence.numerator
    nodes = candidates[passes]
    rows = len(tree.data) - gaps.left_out(nodes[:, 0])
    consequent = tree.count[nodes[:, 2]] - gaps.left_out(nodes[:, 0], nodes[:, 2])
    return Rules(tree, nodes, np.column_stack([rows, antecedent[passes], consequent]).astype(np.int32))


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


def _with_lift(rules: Rules, lift: Fraction) -> Rules:
    if not lift:
        return rules
    both, antecedent, consequent, rows = rules.counts()
    observed, expected = both * rows, antecedent * consequent
    passes = observed >= float(lift) * (1 + _MARGIN) * expected
    if passes.all():
        return rules
    close = np.flatnonzero(~passes & (observed >= float(lift) * (1 - _MARGIN) * expected))
    passes[close] = observed[close].astype(object) * lift.denominator >= expected[close].astype(object) * lift.numerator
    return rules.take(passes)
