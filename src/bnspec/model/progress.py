"""Long work says what it is doing here. The library prints nothing: an interface may watch `ACTIVE`."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeVar

T = TypeVar("T")


@dataclass(eq=False)
class Task:
    description: str
    done: int = 0
    total: int | None = None

    def counting(self, steps: Iterable[T]) -> Iterator[T]:
        for step in steps:
            yield step
            self.done += 1


ACTIVE: list[Task] = []


@contextmanager
def working(description: str, total: int | None = None) -> Iterator[Task]:
    task = Task(description, total=total)
    ACTIVE.append(task)
    try:
        yield task
    finally:
        ACTIVE.remove(task)
