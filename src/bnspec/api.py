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
from bnspec.emit.files import atomically
from bnspec.formats.bn_writer import write_bn
from bnspec.inference.network import Network
from bnspec.mining.mining import Mining
from bnspec.mining.options import MineOptions
from bnspec.structure import learning
from bnspec.structure.filtering import Filtering
from bnspec.structure.fitting import FittedNetwork
from bnspec.structure.learning import LearntGraph
from bnspec.structure.options import FilterOptions, FitOptions, LearnOptions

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
    _require(data, Data, "mine takes a Data, such as Data.baskets(...)")
    with located(None):
        return Mining(data, validate(MineOptions, options))


def filter_rules(found: Mining, **options: Any) -> Filtering:
    """Give each rule a verdict. Takes the options of `filter`, with a `Network` for `graph`. Raises `SpecError`."""
    _require(found, Mining, "filter_rules takes the result of mine(...)")
    checked = validate(FilterOptions, options)
    if not isinstance(checked.graph, Network | None):
        raise SpecError(directives.bad_option(None, "graph", repr(checked.graph), "a network, such as `spec.network`"))
    with located(None):
        return Filtering(found, checked, checked.graph)


def learn(data: Data, **options: Any) -> LearntGraph:
    """Learn a graph over all the variables. Takes the options of `learn`. Raises `SpecError`."""
    _require(data, Data, "learn takes a Data, such as Data.table(...)")
    with located(None):
        return learning.learn(data, validate(LearnOptions, options))


def fit(data: Data, graph: Network, **options: Any) -> Network:
    """Estimate the tables of a learnt graph or of a spec's network. Takes `prior`. Raises `SpecError`."""
    _require(data, Data, "fit takes a Data, such as Data.table(...)")
    _require(graph, Network, "fit takes a graph, such as learn(data) or spec.network")
    with located(None):
        return FittedNetwork(data, graph.states, graph.dag, {}, validate(FitOptions, options).prior)


def save(network: Network, path: StrPath) -> None:
    """Write a network as a `.bn` file, which replaces any old one only once it is whole."""
    _require(network, Network, "save takes a network, such as fit(...) or spec.network")
    if Path(path).suffix != ".bn":
        raise ValueError(f"save writes .bn files, and the path is {os.fspath(path)!r}")
    with atomically(Path(path)) as temporary:
        temporary.write_text(write_bn(network), encoding="utf-8", newline="\n")


def _require(value: object, kind: type, wanted: str) -> None:
    if not isinstance(value, kind):
        raise TypeError(f"{wanted}, not a {type(value).__name__}")
