"""From a path to a `Spec`: read and parse, draw, then compile the file and each exercise."""

from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path

from bnspec.compiler.rows import Leniency
from bnspec.compiler.sources import Access, Module
from bnspec.compiler.spec import Spec
from bnspec.compiler.variants import Dealer
from bnspec.diagnostics import Source, SpecError


def compile_file(path: Path, allow_read: Sequence[Path] = (), normalize: bool = False) -> Spec:
    """Check a file's declarations. Never raises for bad input: the spec's `diagnostics` say what is wrong."""
    return next(compile_variants(path, allow_read, normalize))


def compile_variants(
    path: Path,
    allow_read: Sequence[Path] = (),
    normalize: bool = False,
    seed: int = 1,
    source: Source | None = None,
    quick: bool = False,
) -> Iterator[Spec]:
    """Yield variant 1, 2, and so on without end. A `source` stands in for what is at `path`.

    A `quick` compilation does no heavy work, not even for a `require`.
    """
    access = Access(path, allow_read)
    try:
        module = access.module(path, source=source)
    except SpecError as error:
        module = Module(path, [], error.diagnostics)
    dealer = Dealer(module, access, Leniency(normalize=normalize), seed, quick)
    return (Spec(dealer.deal(variant), access) for variant in count(1))
