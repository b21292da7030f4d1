"""A mining: the itemsets and rules that some options give on some data."""

from functools import cached_property
from math import ceil
from typing import TYPE_CHECKING

import numpy as np

from bnspec.data.store import Data
from bnspec.kernels import Array
from bnspec.mining.apriori import MAX_CANDIDATES, Candidate, join_and_prune
from bnspec.mining.counting import MAX_DEPTH
from bnspec.mining.gaps import gaps_in
from bnspec.mining.itemsets import frequent_itemsets
from bnspec.mining.results import Itemsets, Rules
from bnspec.mining.rules import find_rules
from bnspec.mining.tree import ItemsetTree
from bnspec.model.display import Displayed
from bnspec.model.errors import NoRulesError, UnknownNameError, state_index
from bnspec.model.notation import label
from bnspec.model.values import state_of

if TYPE_CHECKING:
    from bnspec.mining.options import MineOptions


class Mining(Displayed):
    """Raises `UnknownNameError` for an item that the data lacks, and `TooLargeError` past the limit."""

    def __init__(self, data: Data, options: "MineOptions") -> None:
        self.data, self.options = data, options
        for item in (*(options.antecedent or ()), *(options.consequent or ())):
            if item not in data.item_numbers:
                state_index(data.states, *state_of(item))
                raise UnknownNameError(label(item), [state_of(item).variable])
        self.min_count = options.min_count or max(1, ceil((options.min_support or 0) * len(data)))
        largest = options.max_size or MAX_DEPTH
        # Whether an itemset is closed or maximal depends on the supersets that are one item larger.
        self._depth = largest + (options.keep != "all")
        self.tree = frequent_itemsets(data, self.min_count, self._depth, options.limit)
        self.gaps = gaps_in(self.tree)
        self.itemsets = Itemsets(self.tree, self._reported(largest), self.gaps)
        self._rules = None
        if options.min_confidence is not None:
            self._rules = find_rules(self.tree, self.gaps, self.itemsets.nodes, options)

    def __repr__(self) -> str:
        rules = f" and {len(self.rules):,} rules" if self.has_rules else ""
        return f"<Mining of {len(self.itemsets):,} itemsets{rules}>"

    @property
    def has_rules(self) -> bool:
        return self._rules is not None

    @property
    def rules(self) -> Rules:
        if self._rules is None:
            raise NoRulesError
        return self._rules

    @cached_property
    def frequent_pairs(self) -> Array:
        """The item numbers of every frequent pair, whatever is reported."""
        return self.frequent(2)

    def candidates(self, size: int, limit: int = MAX_CANDIDATES) -> list[Candidate]:
        """Return what Apriori's join gives at this level. No reporting option changes it."""
        if size == 1:
            return [Candidate((number,), None) for number in range(len(self.data.items))]
        return join_and_prune(list(map(tuple, self.frequent(size - 1).tolist())), limit) if size <= MAX_DEPTH else []

    def frequent(self, size: int) -> Array:
        """Return the item numbers of every frequent itemset of this size, whatever is reported."""
        tree: ItemsetTree = self.tree
        if size > self._depth:
            tree = frequent_itemsets(self.data, self.min_count, size, self.options.limit)
        return tree.item_numbers(np.flatnonzero(tree.size == size)).values.reshape(-1, size)

    def _reported(self, largest: int) -> Array:
        tree, options = self.tree, self.options
        if options.keep == "all" and options.min_size == 1:
            return np.arange(1, len(tree), dtype=np.int32)
        chosen = (tree.size >= min(options.min_size, MAX_DEPTH)) & (tree.size <= min(largest, MAX_DEPTH))
        if options.keep != "all":
            chosen &= ~tree.absorbed(same_count=options.keep == "closed")
        return np.flatnonzero(chosen).astype(np.int32)
