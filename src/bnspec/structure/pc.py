"""The PC algorithm (Spirtes and Glymour 1991), in its order-independent form (Colombo and Maathuis 2014)."""

from collections.abc import Sequence
from functools import partial
from typing import Protocol

import numpy as np

from bnspec.kernels import Array
from bnspec.model.progress import Task, working
from bnspec.structure.knowledge import Knowledge
from bnspec.structure.orientation import Pattern, orient
from bnspec.workspace.threads import in_parallel

_Edge = tuple[int, int]


class Oracle(Protocol):
    """Answers about variables by their numbers."""

    threads: int

    def dependent(self) -> Array:
        """Return a symmetric matrix that marks the pairs which are dependent given nothing."""

    def can_tell(self, x: int, y: int) -> bool:
        """Would a dependence between these two have been noticed?"""

    def separator(self, x: int, y: int, candidates: Sequence[int], size: int) -> tuple[int, ...] | None:
        """Return a subset of this size given which the two are independent, if there is one."""


def pc(variables: Sequence[str], oracle: Oracle, knowledge: Knowledge, max_given: int) -> Pattern:
    """Start from every dependent pair, frequent or not, and condition on at most `max_given` neighbours."""
    number = {name: index for index, name in enumerate(variables)}
    required = {(min(pair), max(pair)) for pair in ((number[a], number[b]) for a, b in knowledge.required)}
    edges = [
        (x, y)
        for x, y in np.argwhere(np.triu(oracle.dependent(), 1)).tolist()
        if (x, y) not in required
        and (knowledge.allows(variables[x], variables[y]) or knowledge.allows(variables[y], variables[x]))
    ]
    separators: dict[_Edge, tuple[int, ...]] = {}
    for size in range(1, max_given + 1):
        # Neighbours are fixed for a whole level, so no removal depends on another.
        neighbours: list[list[int]] = [[] for _ in variables]
        for x, y in sorted([*edges, *required]):
            neighbours[x].append(y)
            neighbours[y].append(x)
        if not edges or all(len(its) <= size for its in neighbours):
            break
        with working(f"testing edges given {size}", len(edges)) as task:
            batches = [edges[start : start + 16] for start in range(0, len(edges), 16)]
            for found in in_parallel(partial(_separate, oracle, neighbours, size, task), batches, oracle.threads):
                separators |= found
        edges = [edge for edge in edges if edge not in separators]
    dependent = oracle.dependent()

    def is_collider(a: str, b: str, c: str) -> bool:
        x, y = sorted((number[a], number[c]))
        if dependent[x, y]:
            return (x, y) in separators and number[b] not in separators[x, y]
        return oracle.can_tell(x, y)

    pattern = orient(variables, [(variables[x], variables[y]) for x, y in [*edges, *required]], is_collider, knowledge)
    for (x, y), given in separators.items():
        pattern.separators[frozenset((variables[x], variables[y]))] = [variables[z] for z in given]
    return pattern


def _separate(
    oracle: Oracle, neighbours: list[list[int]], size: int, task: Task, edges: list[_Edge]
) -> dict[_Edge, tuple[int, ...]]:
    found = {}
    for x, y in edges:
        for end in sorted((x, y), key=lambda node: len(neighbours[node])):
            candidates = [node for node in neighbours[end] if node != x and node != y]
            if len(candidates) >= size and (separator := oracle.separator(x, y, candidates, size)):
                found[x, y] = separator
                break
    task.done += len(edges)
    return found
