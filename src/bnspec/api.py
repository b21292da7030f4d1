"""The Python twins of the command line and of the directives."""

import os
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from bnspec.compiler.failures import located
from bnspec.compiler.pipeline import Grants, compile_file
from bnspec.compiler.spec import Spec
from bnspec.data.store import Data
from bnspec.diagnostics import SpecError, directives
from bnspec.diagnostics.phrasing import listing
from bnspec.emit.formats import REPORT_FORMATS, document
from bnspec.export import SUFFIXES, export
from bnspec.inference.network import Network
from bnspec.model.answers import View
from bnspec.model.locales import locale_named
from bnspec.workspace import workspace_for

# Options need pydantic, which takes longer to import than a small model does to load.
if TYPE_CHECKING:
    from bnspec.mining.mining import Mining
    from bnspec.structure.filtering import Filtering
    from bnspec.structure.learning import LearntGraph

StrPath = str | os.PathLike[str]


def load(
    path: StrPath,
    allow_read: StrPath | Iterable[StrPath] = (),
    normalize: bool = False,
    memory: int | str | None = None,
    client: Any = None,
) -> Spec:
    """Compile a model file. Its data is read, and its directives and asserts run, only on demand.

    Data stays within `memory`, such as "1GB", or goes to the cluster of a Dask `client`.
    Raises `SpecError` with every error that can be found without doing so.
    """
    folders = [allow_read] if isinstance(allow_read, str | os.PathLike) else allow_read
    spec = compile_file(Path(path), Grants(list(map(Path, folders)), normalize, workspace_for(memory, client)))
    outcome = spec.run(None, dry=True, lints=False)
    if outcome.failed:
        raise SpecError(*outcome.diagnostics)
    return spec


def render(spec: Spec, format: str = "text", steps: bool = False, locale: str | None = None) -> str | bytes:
    """Run a spec and return the report that `bn run` would write: bytes for a PDF. Raises `SpecError`."""
    _require(spec, Spec, "render takes the result of load(...)")
    if format not in REPORT_FORMATS:
        raise ValueError(f"render writes {listing(list(REPORT_FORMATS), most=20)}, not {format!r}")
    language = locale_named(locale or spec.locale)
    outcome = spec.run(View(steps=steps, interactive=format == "html"))
    if outcome.failed:
        raise SpecError(*outcome.diagnostics)
    return document(outcome.report._replace(locale=language), outcome.diagnostics, format, None)


def mine(data: Data, **options: Any) -> "Mining":
    """Find frequent itemsets and, with `min_confidence`, rules. Takes the options of `mine`. Raises `SpecError`."""
    from bnspec.mining.mining import Mining
    from bnspec.mining.options import MineOptions
    from bnspec.validation import validate

    _require(data, Data, "mine takes a Data, such as Data.baskets(...)")
    with located(None):
        return Mining(data, validate(MineOptions, options))


def filter_rules(found: "Mining", **options: Any) -> "Filtering":
    """Give each rule a verdict. Takes the options of `filter`, with a `Network` for `graph`. Raises `SpecError`."""
    from bnspec.mining.mining import Mining
    from bnspec.structure.filtering import Filtering
    from bnspec.structure.options import FilterOptions
    from bnspec.validation import validate

    _require(found, Mining, "filter_rules takes the result of mine(...)")
    checked = validate(FilterOptions, options)
    if not isinstance(checked.graph, Network | None):
        raise SpecError(directives.bad_option(None, "graph", repr(checked.graph), "a network, such as `spec.network`"))
    with located(None):
        return Filtering(found, checked, checked.graph)


def learn(data: Data, **options: Any) -> "LearntGraph":
    """Learn a graph over all the variables. Takes the options of `learn`. Raises `SpecError`."""
    from bnspec.structure import learning
    from bnspec.structure.options import LearnOptions
    from bnspec.validation import validate

    _require(data, Data, "learn takes a Data, such as Data.table(...)")
    with located(None):
        return learning.learn(data, validate(LearnOptions, options))


def fit(data: Data, graph: Network, **options: Any) -> Network:
    """Estimate the tables of a learnt graph or of a spec's network. Takes `prior`. Raises `SpecError`."""
    from bnspec.structure.fitting import FittedNetwork
    from bnspec.structure.options import FitOptions
    from bnspec.validation import validate

    _require(data, Data, "fit takes a Data, such as Data.table(...)")
    _require(graph, Network, "fit takes a graph, such as learn(data) or spec.network")
    with located(None):
        return FittedNetwork(data, graph, None, validate(FitOptions, options).prior)


def save(network: Network, path: StrPath, title: str | None = None, rename: bool = False) -> None:
    """Write a network in the format of the path's extension. Raises `SpecError`.

    With `rename`, names that the format cannot hold are respelt, with a warning.
    """
    _require(network, Network, "save takes a network, such as fit(...) or spec.network")
    if Path(path).suffix.lower() not in SUFFIXES:
        raise ValueError(
            f"save writes {listing(SUFFIXES, quote='', most=20)} files, and the path is {os.fspath(path)!r}"
        )
    with located(None):
        for warning in export(network, Path(path), title, rename):
            warnings.warn(warning.message, stacklevel=2)


def _require(value: object, kind: type, wanted: str) -> None:
    if not isinstance(value, kind):
        raise TypeError(f"{wanted}, not a {type(value).__name__}")
