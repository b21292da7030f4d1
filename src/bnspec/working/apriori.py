"""Apriori, level by level."""

from collections.abc import Iterator, Sequence
from itertools import count
from math import comb
from typing import TYPE_CHECKING

import numpy as np

from bnspec.data.counting import tally
from bnspec.mining.apriori import Candidate, Itemset
from bnspec.mining.gaps import variables_with_gaps
from bnspec.model.answers import (
    Block,
    Heading,
    Items,
    Joined,
    Rounded,
    Sentence,
    Share,
    Table,
    Text,
    Threshold,
    View,
    Worked,
)
from bnspec.model.errors import TooLargeError
from bnspec.model.formulas import MINUS, Power, Series
from bnspec.model.values import OrderedSet, ratio, state_of
from bnspec.questions.signature import Asked, Subject
from bnspec.working.baskets import Group, groups_of
from bnspec.working.registry import works

if TYPE_CHECKING:
    from bnspec.mining.mining import Mining

_MOST_ITEMS, _MOST_CANDIDATES, _MOST_IN_ALL = 14, 30, 120
# Apriori's join runs in plain Python, and past this many itemsets of one size it would take seconds.
_MOST_JOINED = 20_000


@works("itemsets", "candidates", "pruned", on=[Subject.MINING])
def levels(asked: Asked, view: View) -> Iterator[Block]:
    mining, size = asked.request.subject, next(iter(asked.arguments), None)
    if view.is_first((mining, size)):
        yield from apriori(mining, size)
        yield from selection(mining) if asked.name == "itemsets" else ()
    else:
        yield Sentence("worked_above")


def selection(mining: "Mining") -> Iterator[Block]:
    """Say why some frequent itemsets are not in the answer."""
    options = mining.options
    yield from [Sentence(f"keep_{options.keep}")] * (options.keep != "all")
    yield from [Sentence("keep_min_size", size=options.min_size)] * (options.min_size > 1)


def gaps(mining: "Mining") -> Iterator[Block]:
    if variables := variables_with_gaps(mining.data, np.arange(len(mining.data.items))):
        yield Sentence("mined_with_gaps", names=Items(variables, most=8))


def itemset(mining: "Mining", numbers: Sequence[int]) -> object:
    return OrderedSet(mining.data.items[number] for number in sorted(numbers))


def apriori(mining: "Mining", only: int | None = None) -> Iterator[Block]:
    """Work through every level, or `only` one."""
    data, options = mining.data, mining.options
    yield threshold(mining)
    yield from gaps(mining)
    groups = groups_of(data) if len(data.items) <= _MOST_ITEMS else None
    if groups is None or len(mining.tree) > _MOST_IN_ALL:
        yield from _outline(mining)
        return
    if only is None or only == 1:
        yield from _matrix(mining, groups)
    counted = 0
    for size in [only] if only else count(1):
        candidates = mining.candidates(size)
        if not candidates:
            yield Sentence("stop_no_join", size=size, previous=size - 1)
            break
        if options.max_size and size > options.max_size and not only:
            yield Sentence("stop_max_size", size=options.max_size)
            break
        yield Heading(Sentence("level", size=size))
        if size > 1:
            yield from _join(mining, candidates, size)
        survivors = [candidate.items for candidate in candidates if not candidate.lacking]
        counted += len(survivors)
        if not survivors:
            yield Sentence("stop_all_pruned", size=size)
            break
        yield from _counts(mining, groups, survivors, size)
        if not len(mining.frequent(size)):
            yield Sentence("stop_none_frequent", size=size)
            break
    if only is None:
        yield _savings(counted, len(data.items))


def threshold(mining: "Mining") -> Sentence:
    support, rows = mining.options.min_support, len(mining.data)
    key = "threshold_count" if support is None else "threshold_support"
    return Sentence(key, support=Threshold(support or 0), rows=rows, least=mining.min_count)


def _savings(counted: int, items: int) -> Sentence:
    possible = Series(MINUS, [Power(2, items), 1])
    key = "savings" if items <= 40 else "savings_vast"
    return Sentence(key, count=counted, formula=Worked(possible), total=2 ** min(items, 40) - 1)


def _matrix(mining: "Mining", groups: Sequence[Group]) -> Iterator[Block]:
    items, is_grouped = mining.data.items, any(group.times > 1 for group in groups)
    rows: list[list[object]] = [
        [Text(label), *[times] * is_grouped, *(int(number in held) for number in range(len(items)))]
        for label, held, times in groups
    ]
    rows.append([Sentence("total"), *[len(mining.data)] * is_grouped, *mining.data.item_counts().tolist()])
    yield Sentence("matrix")
    yield Table(["basket", *["times"] * is_grouped, *(Items([item]) for item in items)], rows, marked=[len(groups)])


def _join(mining: "Mining", candidates: Sequence[Candidate], size: int) -> Iterator[Block]:
    def fate(candidate: Candidate) -> Sentence:
        return Sentence("pruned", subset=itemset(mining, candidate.lacking)) if candidate.lacking else Sentence("kept")

    if size == 2:
        yield Sentence("join_pairs", count=len(candidates))
        return
    rows = [
        [
            itemset(mining, c.items[:-1]),
            itemset(mining, (*c.items[:-2], c.items[-1])),
            itemset(mining, c.items),
            fate(c),
        ]
        for c in candidates[:_MOST_CANDIDATES]
    ]
    yield Sentence("join", previous=size - 1)
    yield Table(["join_first", "join_second", "candidate", "prune"], rows)
    if len(candidates) > _MOST_CANDIDATES:
        yield Sentence("candidates_cut", count=_MOST_CANDIDATES, total=len(candidates))


def _counts(mining: "Mining", groups: Sequence[Group], candidates: Sequence[Itemset], size: int) -> Iterator[Block]:
    rows: list[list[object]] = []
    for items in candidates[:_MOST_CANDIDATES]:
        holding = [group for group in groups if group.items.issuperset(items)]
        total = sum(group.times for group in holding)
        baskets = Text(", ".join(group.label for group in holding) or "–")
        verdict = Sentence("yes" if total >= mining.min_count else "no")
        variables = [state_of(mining.data.items[number]).variable for number in items]
        known = len(mining.data) - tally(mining.data, variables).left_out
        rows.append([itemset(mining, items), baskets, total, Share(ratio(total, known)), verdict])
    marked = [index for index, row in enumerate(rows) if row[-1] == Sentence("yes")]
    yield Table(["candidate", "baskets", "count", "support", "frequent"], rows, marked=marked)
    if len(candidates) > _MOST_CANDIDATES:
        yield Sentence("candidates_cut", count=_MOST_CANDIDATES, total=len(candidates))
    if frequent := sorted(mining.frequent(size).tolist()):
        yield Sentence("survivors", size=size, sets=Joined([itemset(mining, items) for items in frequent]))


def _outline(mining: "Mining") -> Iterator[Block]:
    rows: list[list[object]] = []
    counted: int | None = 0
    previous = len(mining.data.items)
    for size in range(1, (mining.options.max_size or len(mining.data.items)) + 1):
        joined, pruned = _joined(mining, size, previous)
        if joined == 0:
            break
        previous = len(mining.frequent(size))
        kept = None if joined is None else joined - pruned
        counted = None if kept is None or counted is None else counted + kept
        rows.append([size, *([Rounded(None)] * 3 if kept is None else [joined, pruned, kept]), previous])
        if not previous:
            break
    yield Sentence("apriori_outline")
    yield Table(["level", "joined", "pruned", "counted", "frequent_count"], rows)
    yield Sentence("join_too_large") if counted is None else _savings(counted, len(mining.data.items))


def _joined(mining: "Mining", size: int, previous: int) -> tuple[int | None, int]:
    """Return how many candidates the join gives, if that can be had quickly, and how many of them are pruned."""
    if size <= 2:
        return comb(previous, size), 0
    try:
        candidates = mining.candidates(size, 10 * _MOST_JOINED) if previous <= _MOST_JOINED else None
    except TooLargeError:
        candidates = None
    return (None, 0) if candidates is None else (len(candidates), sum(bool(c.lacking) for c in candidates))
