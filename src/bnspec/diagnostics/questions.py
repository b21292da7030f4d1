"""E4xx: expressions, questions and asserts."""

from collections.abc import Collection, Sequence

from bnspec.diagnostics.diagnostic import Diagnostic
from bnspec.diagnostics.phrasing import listing
from bnspec.diagnostics.spans import Span


def failed_assert(span: Span, why: str | None, findings: Sequence[str]) -> Diagnostic:
    message = f"assertion failed{f' ({why})' if why else ''}{': ' if findings else ''}{'; '.join(findings)}"
    return Diagnostic("E401", message, "mend the model, or the assert if the new value is right", span)


def impossible(span: Span | None, event: str, in_data: bool) -> Diagnostic:
    message = f"cannot condition on `{event}`: {'no row has it' if in_data else 'its probability is 0'}"
    hint = "drop one of these conditions" + ("" if in_data else ", or check the zeros in their tables")
    return Diagnostic("E402", message, hint, span)


def wrong_kind(span: Span, expected: str, found: str, hint: str) -> Diagnostic:
    return Diagnostic("E403", f"expected {expected}, found {found}", hint, span)


def wrong_arguments(span: Span, problem: str, usage: str) -> Diagnostic:
    return Diagnostic("E404", problem, f"write {usage}", span)


def wrong_scope(span: Span, function: str, found: str, wanted: Collection[str], names: Collection[str]) -> Diagnostic:
    message = f"`{function}` is a question for {listing(wanted, 'or', quote='')}, not for {found}"
    hint = f"add {listing([f'in {name}' for name in names], 'or')} after the call"
    return Diagnostic("E405", message, hint if names else "declare one, and name it with `in NAME`", span)


def no_tables(span: Span, what: str) -> Diagnostic:
    hint = "give each variable a `cpt`; without tables a model answers only graph questions"
    return Diagnostic("E406", f"{what} needs probability tables, and this model has none", hint, span)


def state_needed(span: Span, variable: str, states: Sequence[str]) -> Diagnostic:
    hint = f"name one, as in `{variable} = {states[0]}`; the states are {listing(states)}"
    return Diagnostic("E407", f"`{variable}` is not true/false, so it needs a state", hint, span)


def unordered(span: Span, what: str, hint: str) -> Diagnostic:
    return Diagnostic("E408", f"{what} cannot be ordered", hint, span)


def repeated_variable(span: Span | None, variable: str) -> Diagnostic:
    message = f"`{variable}` stands in more than one part of this question"
    return Diagnostic("E409", message, "use each variable once", span)


def too_little_data(span: Span | None, rows: int, expected: float) -> Diagnostic:
    message = (
        f"too little data for this test: {rows:,} rows, with an expected count of {expected:.2g} where 5 is needed"
    )
    return Diagnostic("E410", message, "collect more rows, or condition on fewer variables", span)


def too_large(span: Span | None, what: str, size: int | None, limit: int, hint: str) -> Diagnostic:
    need = f"more than {limit:,} {what}" if size is None else f"{size:,} {what}, and the limit is {limit:,}"
    return Diagnostic("E411", f"this needs {need}", hint, span)
