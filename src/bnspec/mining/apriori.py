"""Apriori's own join and prune (Agrawal and Srikant 1994), for the questions about its levels."""

from collections.abc import Sequence
from itertools import combinations, groupby
from math import comb
from typing import NamedTuple

from bnspec.model.errors import TooLargeError

MAX_CANDIDATES = 2_000_000

# Item numbers in rising order, which is alphabetical.
Itemset = tuple[int, ...]


class Candidate(NamedTuple):
    """`lacking` is the first subset that is not frequent. A candidate that has one is pruned without being counted."""

    items: Itemset
    lacking: Itemset | None


def join_and_prune(frequent: Sequence[Itemset], limit: int = MAX_CANDIDATES) -> list[Candidate]:
    """Join the itemsets of one level that differ only in their last item, and check each result's subsets.

    >>> join_and_prune([(0, 1), (0, 2), (1, 3)])
    [Candidate(items=(0, 1, 2), lacking=(1, 2))]
    """
    groups = [list(group) for _, group in groupby(sorted(frequent), key=lambda itemset: itemset[:-1])]
    total = sum(comb(len(group), 2) for group in groups)
    if total > limit:
        raise TooLargeError("candidates", total, limit, "raise `min_support`, or ask for `itemsets` instead")
    known = set(frequent)
    joined = ((*one, other[-1]) for group in groups for one, other in combinations(group, 2))
    return [
        Candidate(items, next((subset for subset in combinations(items, len(items) - 1) if subset not in known), None))
        for items in joined
    ]
