"""Each node's ancestors as the bits of one integer, so that d-connection takes a few operations and no search."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import compress

from bnspec.model.errors import UnknownNameError, require_disjoint

# The masks take nodes² / 8 bytes.
MAX_MASKED_NODES = 20_000
_BITS = bytes.maketrans(b"01", b"\0\1")


class Ancestry:
    """Call the *sources* of a node the node itself and the ancestors that reach it without passing a given node.

    An open path is a run of treks that meet at given nodes (Shachter 1998). So two nodes are d-connected
    just when their sources overlap, directly or through the sources of given nodes.
    """

    def __init__(self, parents: Mapping[str, Sequence[str]], topological_order: Sequence[str]) -> None:
        self._nodes = topological_order
        self._bit = {node: 1 << index for index, node in enumerate(topological_order)}
        self._ancestral: dict[str, int] = {}
        self._parents: dict[str, list[tuple[str, int, int]]] = {}
        for node in topological_order:
            self._parents[node] = [(parent, self._bit[parent], self._ancestral[parent]) for parent in parents[node]]
            mask = self._bit[node]
            for parent in parents[node]:
                mask |= self._ancestral[parent]
            self._ancestral[node] = mask

    def separated(self, x: str, y: str, given: Collection[str]) -> bool:
        """Raises `UnknownNameError`, and `RepeatedVariableError` if a node is in two parts of the question."""
        bit, ancestral = self._bit, self._ancestral
        blocked = 0
        try:
            for node in given:
                blocked |= bit[node]
            start, end = bit[x], bit[y]
        except KeyError as error:
            raise UnknownNameError(error.args[0], bit) from None
        if x == y or blocked & (start | end):
            require_disjoint([x], [y], given)
        near, far = ancestral[x], ancestral[y]
        if near & blocked:
            near = self._sources(x, blocked, end)
        if far & blocked and not near & end:
            far = self._sources(y, blocked, near)
        return not (near & far or (blocked and self._spread(near, given, blocked, far) & far))

    def requisite(self, nodes: Iterable[str], given: Collection[str]) -> list[str]:
        """Return, parents first, the nodes whose tables bear on `nodes` once `given` is observed."""
        bit = self._bit
        blocked = reached = 0
        for node in given:
            blocked |= bit[node]
        for node in nodes:
            reached |= self._sources(node, blocked, 0)
        digits = bin(self._spread(reached, given, blocked, 0))[:1:-1]
        return list(compress(self._nodes, digits.encode().translate(_BITS)))

    def _spread(self, reached: int, given: Iterable[str], blocked: int, goal: int) -> int:
        """Add the sources of each given node whose sources touch `reached`, until none is left or `goal` is met."""
        ancestral = self._ancestral
        known: dict[str, int] = {}
        before = 0
        while reached != before:
            before = reached
            for node in given:
                if ancestral[node] & reached:
                    if node not in known:
                        known[node] = self._sources(node, blocked, 0)
                    if known[node] & reached:
                        reached |= known[node]
                        if reached & goal:
                            return reached
        return reached

    def _sources(self, node: str, blocked: int, goal: int) -> int:
        """The search stops early once it meets `goal`, and takes a parent's ancestors whole where none is given."""
        parents = self._parents
        found = self._bit[node] | blocked
        pending = [node]
        for child in pending:
            for parent, bit, ancestral in parents[child]:
                if not ancestral & blocked:
                    found |= ancestral
                elif not bit & found:
                    found |= bit
                    pending.append(parent)
            if found & goal:
                break
        return found ^ blocked | self._bit[node]
