"""The Python twins of the command line and of the directives."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from bnspec.compiler.failures import located
from bnspec.compiler.pipeline import compile_file
from bnspec.compiler.spec import Spec
from bnspec.data.store import Data
from bnspec.data.validation import validate
from bnspec.diagnostics import SpecError, directives
from bnspec.inference.network import Network
from bnspec.mining.mining import Mining
from bnspec.mining.options import MineOptions
from bnspec.structure.filtering import Filtering
from bnspec.structure.options import FilterOptions

StrPath = str | os.PathLike[str]


def load(path: StrPath, allow_read: Iterable[StrPath] = ()) -> Spec:
    """Compile a model file. Its data is read, and its directives and asserts run, only on demand.

    Raises `SpecError` with every error that can be found without doing so.
    """
    outcome = (spec := compile_file(Path(path), [Path(folder) for folder in allow_read])).run(explain=False, dry=True)
    if outcome.failed:
        raise SpecError(*outcome.diagnostics)
    return spec


def mine(data: Data, **options: Any) -> Mining:
    """Find frequent itemsets and, with `min_confidence`, rules. Takes the options of `mine`. Raises `SpecError`."""
    if not isinstance(data, Data):
        raise TypeError(f"mine takes a Data, such as Data.baskets(...), not a {type(data).__name__}")
    with located(None):
        return Mining(data, validate(MineOptions, options))


def filter_rules(found: Mining, **options: Any) -> Filtering:
    """Give each rule a verdict. Takes the options of `filter`, with a `Network` for `graph`. Raises `SpecError`."""
    if not isinstance(found, Mining):
        raise TypeError(f"filter_rules takes the result of mine(...), not a {type(found).__name__}")
    checked = validate(FilterOptions, options)
    if not isinstance(checked.graph, Network | None):
        raise SpecError(directives.bad_option(None, "graph", repr(checked.graph), "a network, such as `spec.network`"))
    with located(None):
        return Filtering(found, checked, checked.graph.dag if checked.graph else None)
