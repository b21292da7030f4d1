"""Named things that are worked out on first use, so that the order of statements does not matter."""

from collections.abc import Callable
from typing import Generic, TypeVar

from bnspec.compiler.failures import located
from bnspec.diagnostics import SpecError, names
from bnspec.syntax.tree import Name

T = TypeVar("T")


class Lazy(Generic[T]):
    """Remembers its value or its failure. `pending` is shared by all that can depend on one another."""

    def __init__(self, name: Name, compute: Callable[[], T], pending: list[Name]) -> None:
        self._name, self._compute, self._pending = name, compute, pending
        self._outcome: tuple[T] | SpecError | None = None

    def __call__(self) -> T:
        if self._outcome is None:
            if self._name in self._pending:
                chain = [name.text for name in self._pending[self._pending.index(self._name) :]]
                raise SpecError(names.circular(self._name.span, [*chain, self._name.text]))
            self._pending.append(self._name)
            try:
                with located(self._name.span):
                    self._outcome = (self._compute(),)
            except SpecError as error:
                self._outcome = error
            finally:
                self._pending.pop()
        if isinstance(self._outcome, SpecError):
            raise SpecError(*self._outcome.diagnostics)
        return self._outcome[0]
