"""What the names of one file stand for: constants, and the scopes that a call can be put to."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from bnspec.compiler.lazy import Pending
from bnspec.compiler.vocabulary import Doubts, Vocabulary
from bnspec.diagnostics import Diagnostic, SpecError, names, questions
from bnspec.diagnostics.phrasing import listing
from bnspec.model.answers import Section, View
from bnspec.questions.signature import Subject
from bnspec.syntax import tree

NETWORK = "network"


def abandon() -> Any:
    """Give up on work that rests on an error which has been reported."""
    raise SpecError


@dataclass(eq=False)
class Scope:
    """Something that answers questions. Each callable raises `SpecError` where its declaration is at fault.

    `vocabulary(dry)` gives up rather than read a file, when dry. `structure` is the graph without its tables.
    `check` makes the checks that need no data. `summary(view, preview)` is what a report says of it.
    """

    name: str
    kind: Subject
    vocabulary: Callable[[bool], Vocabulary] = lambda _: abandon()
    subject: Callable[[], Any] = abandon
    structure: Callable[[], Any] = abandon
    check: Callable[[], object] = lambda: None
    summary: Callable[[View, bool], Section] | None = None
    # True of a network or graph that is worked out from data, and so is left alone in a dry run.
    needs_data: bool = False


@dataclass(eq=False)
class Environment:
    constants: dict[str, tuple[tree.Let, Callable[[], Fraction]]] = field(default_factory=dict)
    scopes: dict[str, Scope] = field(default_factory=dict)
    network: Scope = field(default_factory=lambda: Scope(NETWORK, Subject.NETWORK))
    doubts: Doubts = field(default_factory=Doubts)
    pending: Pending = field(default_factory=Pending)
    # What reading the data has found so far.
    warnings: list[Diagnostic] = field(default_factory=list)

    def scope(self, name: tree.Name, kinds: Sequence[Subject] = tuple(Subject)) -> Scope:
        found = self.scopes.get(name.text)
        if name.text == NETWORK and not name.quoted and Subject.NETWORK in kinds:
            if found and found.kind in kinds:
                raise SpecError(names.ambiguous(name.span, NETWORK, ["the file's own network", found.kind]))
            return self.network
        if found is not None and found.kind in kinds:
            return found
        wanted = listing(kinds, "or", quote="")
        fitting = [other for other, scope in self.scopes.items() if scope.kind in kinds]
        if found is None:
            otherwise = f"use {listing(fitting, 'or')}" if fitting else f"declare {wanted} with this name"
            raise self.doubts.unknown(name, "name", fitting, otherwise)
        hint = f"use {listing(fitting, 'or')}" if fitting else f"declare {wanted} first"
        raise SpecError(questions.wrong_kind(name.span, wanted, found.kind, hint))
