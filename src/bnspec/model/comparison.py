"""When two values are the same."""

from collections.abc import Mapping, Set
from typing import Any

from bnspec.model.errors import TooLargeError
from bnspec.model.values import Number, equal

MAX_COMPARED = 1_000_000


def same(left: Any, right: Any) -> bool:
    if isinstance(left, Number) and isinstance(right, Number):
        return equal(left, right)
    if isinstance(left, Mapping) and isinstance(right, Mapping):
        return left.keys() == right.keys() and all(same(left[key], right[key]) for key in left)
    if isinstance(left, Set) and isinstance(right, Set):
        if len(left) == len(right) > MAX_COMPARED:
            raise TooLargeError("members in the sets to compare", len(left), MAX_COMPARED, "compare their `size`")
        # Looking a member up in a mining is slow, and listing a mining is not.
        return len(left) == len(right) and frozenset(left) == frozenset(right)
    return bool(left == right)
