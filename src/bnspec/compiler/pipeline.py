"""From a path to a `Spec`: read and parse, draw, then compile the file and each exercise."""

from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path
from typing import NamedTuple

from bnspec.compiler.rows import Leniency
from bnspec.compiler.sources import Access, Module
from bnspec.compiler.spec import Spec
from bnspec.compiler.variants import Dealer
from bnspec.diagnostics import Source, SpecError
from bnspec.workspace import Workspace, workspace_for


class Grants(NamedTuple):
    """What only the caller can decide, since a spec may come from a stranger."""

    allow_read: Sequence[Path] = ()
    normalize: bool = False
    workspace: Workspace | None = None


_NONE = Grants()


def compile_file(path: Path, grants: Grants = _NONE) -> Spec:
    """Check a file's declarations. Never raises for bad input: the spec's `diagnostics` say what is wrong."""
    return next(compile_variants(path, grants))


def compile_variants(
    path: Path, grants: Grants = _NONE, seed: int = 1, source: Source | None = None, quick: bool = False
) -> Iterator[Spec]:
    """Yield variant 1, 2, and so on without end. A `source` stands in for what is at `path`.

    A `quick` compilation does no heavy work, not even for a `require`.
    """
    access = Access(path, grants.allow_read, grants.workspace or workspace_for())
    try:
        module = access.module(path, source=source)
    except SpecError as error:
        module = Module(path, [], error.diagnostics)
    dealer = Dealer(module, access, Leniency(normalize=grants.normalize), seed, quick)
    return (Spec(dealer.deal(variant), access) for variant in count(1))
