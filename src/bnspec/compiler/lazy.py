"""Named things that are worked out on first use, so that the order of statements does not matter."""

from collections.abc import Callable
from itertools import groupby
from threading import RLock
from typing import Any, Generic, TypeVar

from bnspec.compiler.failures import located
from bnspec.diagnostics import SpecError, names
from bnspec.syntax.tree import Name

T = TypeVar("T")


class Pending:
    """What one file is in the middle of working out. One thread at a time does so, and the others wait for it."""

    def __init__(self) -> None:
        self.lock = RLock()
        self.chain: list[Lazy[Any]] = []


class Lazy(Generic[T]):
    """Remembers its value or its failure. `pending` is shared by all that can depend on one another."""

    def __init__(self, name: Name, compute: Callable[[], T], pending: Pending) -> None:
        self._name, self._compute, self._pending = name, compute, pending
        self._outcome: tuple[T] | SpecError | None = None

    def __call__(self) -> T:
        if self._outcome is None:
            with self._pending.lock:
                self._outcome = self._outcome or self._work_out()
        if isinstance(self._outcome, SpecError):
            raise SpecError(*self._outcome.diagnostics)
        return self._outcome[0]

    def _work_out(self) -> tuple[T] | SpecError:
        chain = self._pending.chain
        if self in chain:
            # One statement can be several steps, such as its options and then its result.
            circle = [name.text for name, _ in groupby(step._name for step in chain[chain.index(self) :])]
            raise SpecError(names.circular(self._name.span, [*circle, self._name.text]))
        chain.append(self)
        try:
            with located(self._name.span):
                return (self._compute(),)
        except SpecError as error:
            return error
        finally:
            chain.pop()
