"""E5xx: options and directives."""

from collections.abc import Sequence

from bnspec.diagnostics.diagnostic import Diagnostic
from bnspec.diagnostics.spans import Span


def bad_option(span: Span | None, name: str, found: str, wanted: str) -> Diagnostic:
    return Diagnostic("E501", f"`{name}` cannot be {found}", f"`{name}` takes {wanted}", span)


def missing_option(span: Span | None, name: str, wanted: str) -> Diagnostic:
    return Diagnostic("E502", f"the option `{name}` is missing", f"add `{name}:` with {wanted}", span)


def conflicting_options(span: Span | None, problem: str, hint: str) -> Diagnostic:
    return Diagnostic("E503", problem, hint, span)


def no_rules(span: Span | None) -> Diagnostic:
    return Diagnostic("E504", "this mining has itemsets only, and no rules", "give it a `min_confidence`", span)


def contradictory_knowledge(span: Span | None, chain: Sequence[str]) -> Diagnostic:
    message = f"the declared knowledge puts `{chain[0]}` before itself: {' -> '.join([*chain, chain[0]])}"
    return Diagnostic("E505", message, "make `context`, `order` and `required` agree on what comes first", span)


def not_in_graph(span: Span | None, variable: str) -> Diagnostic:
    message = f"`{variable}` is too rare to be in this filter's graph"
    return Diagnostic("E506", message, "lower the mining's `min_support`, or name it in the filter's `order`", span)


def mismatch(span: Span | None, problem: str, hint: str) -> Diagnostic:
    return Diagnostic("E507", problem, hint, span)
