"""The diagnostic, and the means to gather many in one run."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, TypeVar

from bnspec.diagnostics.spans import Span

T = TypeVar("T")
U = TypeVar("U")
# Past this many mistakes in names and syntax, a file is something else than its reader took it for.
MAX_MISTAKES = 200


class Label(NamedTuple):
    """A second place that bears on a diagnostic."""

    span: Span
    text: str


class Fix(NamedTuple):
    """An edit that an editor can offer. If the `text` is a name, it may still need quotes."""

    title: str
    span: Span
    text: str
    is_name: bool = False


def replacements(span: Span | None, *texts: str | None, is_name: bool = False) -> tuple[Fix, ...]:
    return tuple(Fix(f"Change to `{text}`", span, text, is_name) for text in texts if span and text)


class Diagnostic(NamedTuple):
    """What was found, and how to mend it. Only a fault in a Python call has no span."""

    code: str
    message: str
    hint: str
    span: Span | None = None
    labels: tuple[Label, ...] = ()
    fixes: tuple[Fix, ...] = ()

    @property
    def severity(self) -> str:
        return "warning" if self.code.startswith("W") else "error"

    @property
    def file(self) -> str | None:
        return self.span and self.span.source.name

    @property
    def line(self) -> int | None:
        return self.span and self.span.line

    @property
    def column(self) -> int | None:
        return self.span and self.span.column

    def at(self, span: Span) -> "Diagnostic":
        """Give a place to a diagnostic that has none."""
        return self if self.span else self._replace(span=span)

    def __str__(self) -> str:
        place = f"{self.file}:{self.line}:{self.column}: " if self.span else ""
        return f"{place}{self.severity}[{self.code}]: {self.message} (hint: {self.hint})"


def too_many_mistakes(span: Span | None) -> Diagnostic:
    """E108: a file has too many mistakes to list.

    After 200 mistakes in syntax and names, the rest are not looked for.
    """
    message = f"there are more than {MAX_MISTAKES} mistakes, and the rest are not listed"
    return Diagnostic("E108", message, "mend those above, and check that this is the right kind of file", span)


def _is_mistake(found: Diagnostic) -> bool:
    """Say whether this counts towards `MAX_MISTAKES`: an error in syntax or in a name, even that of a column."""
    return found.code < "E300" or found.code == "E605"


class SpecError(ValueError):
    """Bad input. Inside the compiler, one with no diagnostics abandons work that depends on a reported error."""

    def __init__(self, *diagnostics: Diagnostic) -> None:
        super().__init__(*diagnostics)
        self.diagnostics = list(diagnostics)

    def at(self, span: Span) -> "SpecError":
        return SpecError(*(diagnostic.at(span) for diagnostic in self.diagnostics))

    def __str__(self) -> str:
        return "\n".join(map(str, self.diagnostics))


class Problems:
    """Diagnostics gathered so far. As a context manager it notes a `SpecError` and goes on after the block."""

    def __init__(self) -> None:
        self._found: dict[Diagnostic, None] = {}
        self._mistakes = 0
        self.failed = False

    @property
    def is_full(self) -> bool:
        """Looking further would find only mistakes that are no longer listed."""
        return self._mistakes > MAX_MISTAKES

    def add(self, *diagnostics: Diagnostic) -> None:
        for found in diagnostics:
            self.failed |= found.severity == "error"
            if found.code == "E108" and not self.is_full:
                self._found[found], self._mistakes = None, MAX_MISTAKES + 1
            elif not _is_mistake(found) or found in self._found:
                self._found[found] = None
            elif not self.is_full:
                self._mistakes += 1
                self._found[too_many_mistakes(found.span) if self.is_full else found] = None

    def __enter__(self) -> None:
        return None

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> bool:
        if isinstance(error, SpecError):
            self.add(*error.diagnostics)
            self.failed = True
        return isinstance(error, SpecError)

    def raise_any(self) -> None:
        if self.failed:
            raise SpecError(*self.in_order())

    def in_order(self) -> list[Diagnostic]:
        return sorted(self._found, key=lambda found: (found.file or "", found.span.start if found.span else 0))


def each(function: Callable[[T], U], values: Iterable[T]) -> list[U]:
    """Map over all the values even when some fail, so that one mistake does not hide the next."""
    problems = Problems()
    results = []
    for value in values:
        with problems:
            results.append(function(value))
        if problems.is_full:
            break
    problems.raise_any()
    return results


def all_steps(*steps: Callable[[], Any]) -> list[Any]:
    """Run independent steps, and raise what all of them found."""
    return each(lambda step: step(), steps)
