"""A language and compiler for Bayesian networks and association rules."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from bnspec.api import filter_rules, fit, learn, load, mine, render, save
    from bnspec.compiler.spec import Spec
    from bnspec.data.store import Data
    from bnspec.diagnostics import Diagnostic, SpecError
    from bnspec.inference.network import Network
    from bnspec.model.values import Edge, Rule, State, Verdict

__all__ = [
    "Data",
    "Diagnostic",
    "Edge",
    "Network",
    "Rule",
    "Spec",
    "SpecError",
    "State",
    "Verdict",
    "filter_rules",
    "fit",
    "learn",
    "load",
    "mine",
    "render",
    "save",
]


def __getattr__(name: str) -> Any:
    # The command line imports this package too, and should load no more than its spec needs.
    if name in __all__:
        for module in ("diagnostics", "model.values", "api"):
            if hasattr(found := import_module(f"bnspec.{module}"), name):
                return getattr(found, name)
    raise AttributeError(f"module 'bnspec' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
