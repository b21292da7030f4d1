"""What the algorithms may ask of a workspace. They are written once, against this."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar

from bnspec.workspace.budget import Budget

T = TypeVar("T")
U = TypeVar("U")
P = ParamSpec("P")

# Each of a few threads holds some copies of a partition, and together they should take a small part of the memory.
_PARTITIONS_IN_MEMORY = 32
_LARGEST_PARTITION = 1 << 28
# Kernels address a task's rows with 32 bits.
_LARGEST_TASK = 1 << 33


class Partitions(ABC, Generic[T]):
    """Values in order, wherever they are. A task may run more than once, so it must not change what it is given."""

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def __iter__(self) -> Iterator[T]:
        """Bring the values to the caller, one at a time."""

    @abstractmethod
    def map(self, task: Callable[Concatenate[T, P], U], *args: P.args, **kwargs: P.kwargs) -> "Partitions[U]":
        """Apply a module's function to each value. Unless they are `kept`, the results are made anew on each use."""

    @abstractmethod
    def kept(self) -> "Partitions[T]": ...

    @abstractmethod
    def zipped(self, others: Sequence[U]) -> "Partitions[tuple[T, U]]": ...

    @abstractmethod
    def batched(self, counts: Sequence[int]) -> "Partitions[Iterable[T]]":
        """Gather runs of consecutive values, each for one task."""

    @abstractmethod
    def transposed(self: "Partitions[list[U]]", count: int) -> "Partitions[U]":
        """Each value is a list of `count` slices. Keep all the first slices, then all the second, and so on."""


class Workspace(ABC):
    """`budget` is the caller's own. `workers` is 0 where tasks run in the caller's process."""

    workers = 0

    def __init__(self, budget: Budget) -> None:
        self.budget = budget
        # Of partitions that are kept in the memory which tasks use too.
        self.held_bytes = 0

    @property
    def partition_bytes(self) -> int:
        return min(self._task_memory() // _PARTITIONS_IN_MEMORY, _LARGEST_PARTITION)

    @property
    def room(self) -> int:
        """The bytes that one task may take when it runs alone."""
        return min(self._task_memory() * 3 // 4 - self.held_bytes, _LARGEST_TASK)

    @abstractmethod
    def holding(self, values: Iterable[T]) -> Partitions[T]:
        """Keep values that the caller makes."""

    @abstractmethod
    def loading(self, jobs: Iterable[Callable[[], Iterable[T]]]) -> Partitions[T]:
        """Keep all that the jobs yield. They run where their values will stay."""

    @abstractmethod
    def _task_memory(self) -> int: ...


def batches(sizes: Iterable[int], most: int) -> list[int]:
    """Return the lengths of runs whose sizes add up to at most `most`, or which have one member.

    >>> batches([3, 1, 2, 9, 1], 4)
    [2, 1, 1, 1]
    """
    counts: list[int] = []
    total = 0
    for size in sizes:
        if not counts or total + size > most:
            counts.append(0)
            total = 0
        counts[-1] += 1
        total += size
    return counts


def weight(value: Any) -> int:
    """Return about how many bytes a partition takes. A list of texts is judged by its length."""
    if isinstance(value, list) and value and isinstance(value[0], str):
        return 80 * len(value)
    if isinstance(value, tuple | list | dict):
        return sum(map(weight, value.values() if isinstance(value, dict) else value))
    return int(value.estimated_size() if hasattr(value, "estimated_size") else getattr(value, "nbytes", 0))
