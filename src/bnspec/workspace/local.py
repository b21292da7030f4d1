"""Partitions in this process: in memory while they fit, and otherwise on disk."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import accumulate, pairwise
from typing import Any, Concatenate

from bnspec.workspace.base import P, Partitions, T, U, Workspace, weight
from bnspec.workspace.budget import Budget
from bnspec.workspace.spill import Spill
from bnspec.workspace.threads import in_order

# Of the usable memory, for partitions that are kept. The rest is for the work on them.
_HELD_SHARE = 1 / 3


class LocalWorkspace(Workspace):
    def __reduce__(self) -> tuple[Any, ...]:
        return LocalWorkspace, (Budget(self.budget.limit),)

    def holding(self, values: Iterable[T]) -> "_Local[T]":
        held, remaining = _Held(self), iter(values)
        for value in remaining:
            held.add(value)
            if not self.budget.allows(self.held_bytes, _HELD_SHARE):
                # What is only partly in memory would save little reading, and leave less room for everything else.
                spill = Spill()
                getters = [spill.put(held.values.pop(0)) for _ in range(len(held.values))]
                held.release()
                return _Local(self, [*getters, *map(spill.put, remaining)])
        return _Local(self, [partial(held.get, index) for index in range(len(held.values))])

    def loading(self, jobs: Iterable[Callable[[], Iterable[T]]]) -> Partitions[T]:
        return self.holding(value for job in jobs for value in job())

    def _task_memory(self) -> int:
        return self.budget.usable


class _Held:
    """Counts against the budget for as long as anything can still ask for its values."""

    def __init__(self, workspace: Workspace) -> None:
        self.values: list[Any] = []
        self._workspace, self._size = workspace, 0

    def add(self, value: Any) -> None:
        size = weight(value)
        self.values.append(value)
        self._size += size
        self._workspace.held_bytes += size

    def release(self) -> None:
        self._workspace.held_bytes -= self._size
        self._size = 0

    def __del__(self) -> None:
        self.release()

    def get(self, index: int) -> Any:
        return self.values[index]


class _Local(Partitions[T]):
    def __init__(self, workspace: LocalWorkspace, getters: Sequence[Callable[[], T]]) -> None:
        self._workspace, self._getters = workspace, getters

    def __reduce__(self) -> tuple[Any, ...]:
        return LocalWorkspace.holding, (self._workspace, list(self))

    def __len__(self) -> int:
        return len(self._getters)

    def __iter__(self) -> Iterator[T]:
        return in_order(self._getters, len(self) > 1)

    def map(self, task: Callable[Concatenate[T, P], U], *args: P.args, **kwargs: P.kwargs) -> Partitions[U]:
        def apply(get: Callable[[], T]) -> U:
            return task(get(), *args, **kwargs)

        return _Local(self._workspace, [partial(apply, get) for get in self._getters])

    def kept(self) -> Partitions[T]:
        return self._workspace.holding(self)

    def zipped(self, others: Sequence[U]) -> Partitions[tuple[T, U]]:
        def pair(index: int) -> tuple[T, U]:
            return self._getters[index](), others[index]

        return _Local(self._workspace, [partial(pair, index) for index in range(len(self))])

    def batched(self, counts: Sequence[int]) -> Partitions[Iterable[T]]:
        if len(counts) == 1:
            return _Local(self._workspace, [self.__iter__])
        groups = (self._getters[low:high] for low, high in pairwise(accumulate(counts, initial=0)))
        return _Local(self._workspace, [partial(in_order, group, False) for group in groups])

    def transposed(self: "_Local[list[U]]", count: int) -> Partitions[U]:
        getters = self._workspace.holding(piece for pieces in self for piece in pieces)._getters
        return _Local(self._workspace, [get for place in range(count) for get in getters[place::count]])
