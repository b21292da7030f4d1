"""The kernels that walk the tree of itemsets: to find subsets, to split itemsets into rules, and to list items.

A node's children are the rows `first[node] : last[node]`, in rising rank. Along a path, ranks fall.
"""

import numpy as np

from bnspec.kernels import Array, Int, Kernel, helper

_DEPTH = 34


@helper
def child(first: Array, last: Array, rank: Array, node: Int, wanted: Int) -> Int:
    """Return the child of `node` with that rank if there is one, and otherwise some other row."""
    low = np.int64(first[node])
    # Ranks are distinct and start at 0, so the child can be no further in than its rank.
    length: Int = min(last[node] - low, np.int64(wanted) + 1)
    while length > 1:
        half = length >> 1
        low += half * (rank[low + half] <= wanted)
        length -= half
    return low


@helper
def _path(parent: Array, rank: Array, node: Int, size: Int, nodes: Array, ranks: Array) -> None:
    for place in range(size - 1, -1, -1):
        ranks[place] = rank[node]
        node = parent[node]
        nodes[place] = node


@Kernel
def link(parent: Array, first: Array, last: Array) -> None:
    for node in range(len(parent) - 1, 0, -1):
        first[parent[node]] = node
    for node in range(1, len(parent)):
        last[parent[node]] = node + 1


@Kernel
def mark_absorbed(
    parent: Array, rank: Array, count: Array, size: Array, first: Array, last: Array, same_count: bool, absorbed: Array
) -> None:
    """Mark each itemset that has a frequent superset: with `same_count`, only one that is in as many baskets."""
    nodes, ranks = np.empty(_DEPTH, np.int64), np.empty(_DEPTH, np.int64)
    for node in range(1, len(parent)):
        length = np.int64(size[node])
        _path(parent, rank, node, length, nodes, ranks)
        for omitted in range(length):
            subset = nodes[omitted]
            for place in range(omitted + 1, length):
                subset = child(first, last, rank, subset, ranks[place])
            if not same_count or count[subset] == count[node]:
                absorbed[subset] = True


@Kernel
def split(
    parent: Array,
    rank: Array,
    count: Array,
    size: Array,
    first: Array,
    last: Array,
    itemsets: Array,
    left_out: Array,
    may_lead: Array,
    may_follow: Array,
    max_consequent: Int,
    numerator: Int,
    denominator: Int,
    least_lift: float,
    out: Array,
) -> tuple[int, int]:
    """Write rules to `out` as (itemset, antecedent, consequent). Returns how many itemsets and rules were done.

    Items move to the consequent one at a time. Each move can only lower the confidence, so a move that
    fails is never built on (Agrawal and Srikant 1994). Where an itemset has rows `left_out` for a missing value,
    a rule is written if it would pass with all of those taken from its antecedent.
    """
    ranks, nodes = np.empty(_DEPTH, np.int64), np.empty(_DEPTH, np.int64)
    places, stayed, moved = np.empty(_DEPTH, np.int64), np.empty(_DEPTH, np.int64), np.empty(_DEPTH, np.int64)
    used = 0
    for done in range(len(itemsets)):
        node, before = itemsets[done], used
        length, both, doubtful = np.int64(size[node]), np.int64(count[node]), left_out[done]
        _path(parent, rank, node, length, nodes, ranks)
        must_move = -1
        for place in range(length):
            must_move = must_move if may_lead[ranks[place]] else place
        depth = places[0] = stayed[0] = moved[0] = 0
        while depth >= 0:
            place, prefix = places[depth], stayed[depth]
            if place == length:
                depth -= 1
                continue
            item = ranks[place]
            places[depth] = place + 1 if may_lead[item] else length
            if place + 1 < length:
                stayed[depth] = nodes[place + 1] if depth == 0 else child(first, last, rank, prefix, item)
            if not may_follow[item] or depth + 1 == length:
                continue
            antecedent = prefix
            for later in range(place + 1, length):
                antecedent = child(first, last, rank, antecedent, ranks[later])
            if both * denominator < numerator * (np.int64(count[antecedent]) - doubtful):
                continue
            consequent = child(first, last, rank, moved[depth], item)
            if place >= must_move and float(both) * count[0] >= least_lift * count[antecedent] * count[consequent]:
                if used == len(out):
                    return done, before
                out[used, 0], out[used, 1], out[used, 2] = node, antecedent, consequent
                used += 1
            if depth + 1 < max_consequent:
                depth += 1
                places[depth], stayed[depth], moved[depth] = place + 1, prefix, consequent
    return len(itemsets), used


@Kernel
def list_items(parent: Array, rank: Array, by_rank: Array, nodes: Array, offsets: Array, out: Array) -> None:
    """Write the item numbers of each node, in rising order."""
    for index in range(len(nodes)):
        node, start = nodes[index], offsets[index]
        for end in range(start, offsets[index + 1]):
            item, place = by_rank[rank[node]], end
            while place > start and out[place - 1] > item:
                out[place] = out[place - 1]
                place -= 1
            out[place] = item
            node = parent[node]
