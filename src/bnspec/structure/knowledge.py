"""What the user knows about causes before seeing the data."""

from collections.abc import Collection, Iterable, Sequence
from itertools import pairwise, product

from bnspec.graphs.pdag import Pair
from bnspec.graphs.search import cycles, reachable
from bnspec.model.errors import ContradictionError

# Stands between the context and the items, so that their order takes one arrow for each and not one for each pair.
BARRIER = "\0"


class Knowledge:
    """Raises `ContradictionError` if the declarations put a variable before itself."""

    def __init__(
        self,
        variables: Collection[str],
        context: Collection[str] = (),
        order: Sequence[Sequence[str]] = (),
        required: Sequence[Pair] = (),
        forbidden: Iterable[Pair] = (),
        drawn: Iterable[Pair] = (),
    ) -> None:
        self.context, self.required, self.forbidden = frozenset(context), tuple(required), frozenset(forbidden)
        declared = {
            "graph": list(drawn),
            "context": [(v, BARRIER) if v in self.context else (BARRIER, v) for v in variables] if context else [],
            "order": [pair for earlier, later in pairwise(order) for pair in product(earlier, later)],
            "required": list(required),
        }
        # Each pair says that its first comes before its second.
        self.precedence = [pair for pairs in declared.values() for pair in pairs]
        for position, cycle in cycles(self.precedence):
            option = [name for name, pairs in declared.items() for _ in pairs][position]
            raise ContradictionError([node for node in cycle if node != BARRIER], option)
        self._next: dict[str, list[str]] = {}
        for first, second in self.precedence:
            self._next.setdefault(first, []).append(second)
        self._after: dict[str, set[str]] = {}

    def precedes(self, first: str, second: str) -> bool:
        if first not in self._after:
            self._after[first] = reachable(self._next.get(first, ()), lambda node: self._next.get(node, ()))
        return second in self._after[first]

    def allows(self, cause: str, effect: str) -> bool:
        return (cause, effect) not in self.forbidden and not self.precedes(effect, cause)
