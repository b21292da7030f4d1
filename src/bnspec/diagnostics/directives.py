"""E5xx: options and directives."""

import re
from collections.abc import Sequence

from bnspec.diagnostics.diagnostic import Diagnostic, replacements
from bnspec.diagnostics.spans import Span


def bad_option(span: Span | None, name: str, found: str, wanted: str) -> Diagnostic:
    """E501: an option has a value that it cannot take.

    The hint says what it takes.

        data d { {Tea} }
        mine m from d { min_support: 20 }
    """
    number = found.strip("`")
    is_percent = wanted.startswith("a share") and re.fullmatch(r"[1-9][0-9]?(\.[0-9]+)?|100", number)
    hint = f"`{name}` takes {wanted}" + f"; did you mean `{number}%`?" * bool(is_percent)
    fixes = replacements(span, f"{number}%") if is_percent else ()
    return Diagnostic("E501", f"`{name}` cannot be {found}", hint, span, fixes=fixes)


def missing_option(span: Span | None, name: str, wanted: str) -> Diagnostic:
    """E502: an option is missing.

    Some readers cannot work without being told their columns.

        data d = orders("till.csv")
        # till.csv
        Order,Item
        1,Tea
    """
    return Diagnostic("E502", f"the option `{name}` is missing", f"add `{name}:` with {wanted}", span)


def conflicting_options(span: Span | None, problem: str, hint: str) -> Diagnostic:
    """E503: options do not go together.

    Each is valid alone.

        data d { {Tea} }
        mine m from d {
          min_support: 1%
          min_count: 10
        }
    """
    return Diagnostic("E503", problem, hint, span)


def no_rules(span: Span | None) -> Diagnostic:
    """E504: a mining has no rules.

    Rules are made only if `min_confidence` is given.

        data d { {Tea} }
        mine m from d { min_count: 1 }
        ask rules() in m
    """
    return Diagnostic("E504", "this mining has itemsets only, and no rules", "give it a `min_confidence`", span)


def contradictory_knowledge(span: Span | None, chain: Sequence[str]) -> Diagnostic:
    """E505: declared knowledge is circular.

    `context`, `order` and `required` must all fit one order of the variables.

        data d { {A, B} }
        learn g from d {
          order: A, B
          required: B -> A
        }
    """
    message = f"the declared knowledge puts `{chain[0]}` before itself: {' -> '.join([*chain, chain[0]])}"
    return Diagnostic("E505", message, "make `context`, `order` and `required` agree on what comes first", span)


def not_in_graph(span: Span | None, variable: str) -> Diagnostic:
    """E506: an item is too rare to be in a filter's graph.

    The graph holds every frequent variable, and the commonest of the others up to 300 in all.
    """
    message = f"`{variable}` is too rare to be in this filter's graph"
    return Diagnostic("E506", message, "lower the mining's `min_support`, or name it in the filter's `order`", span)


def mismatch(span: Span | None, problem: str, hint: str) -> Diagnostic:
    """E507: a model does not go with its data or its use.

    The message says how they differ.

        var A
        $ bn convert model.bn model.bif
    """
    return Diagnostic("E507", problem, hint, span)


def idle_option(span: Span | None, name: str, reason: str, hint: str = "remove it") -> Diagnostic:
    """E508: an option does nothing where it stands.

    Whoever wrote it expects something of it, so it is never passed over.

        var A, B
        ask dsep(A, B) { method: frequencies }
    """
    return Diagnostic("E508", f"`{name}` does nothing here: {reason}", hint, span)
