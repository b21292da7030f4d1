"""E4xx: expressions, questions and asserts."""

from collections.abc import Collection, Sequence

from bnspec.diagnostics.diagnostic import Diagnostic
from bnspec.diagnostics.phrasing import listing
from bnspec.diagnostics.spans import Span


def failed_assert(span: Span, why: str | None, findings: Sequence[str], rounded: str | None) -> Diagnostic:
    """E401: an assert is false.

    The message shows the values that it compared. `=` is exact, and `~` compares to the digits written.

        var A
        cpt A = 1/3
        assert P(A) = 0.33
    """
    message = f"assertion failed{f' ({why})' if why else ''}{': ' if findings else ''}{'; '.join(findings)}"
    hint = "mend the model, or the assert if the new value is right"
    return Diagnostic(
        "E401", message, f"`=` is exact; for a rounded value, write `~ {rounded}`" if rounded else hint, span
    )


def impossible(span: Span | None, event: str, in_data: bool) -> Diagnostic:
    """E402: a condition is impossible.

    A probability given an event of probability 0 has no value, even where that evidence would not matter.

        var A, B
        cpt A = 0.5
        cpt B | A = when A
        ask P(A | B, not A)
    """
    message = f"cannot condition on `{event}`: {'no row has it' if in_data else 'its probability is 0'}"
    hint = "drop one of these conditions" + ("" if in_data else ", or check the zeros in their tables")
    return Diagnostic("E402", message, hint, span)


def wrong_kind(span: Span, expected: str, found: str, hint: str) -> Diagnostic:
    """E403: a value is of the wrong kind.

    An assert needs a truth, arithmetic needs numbers, and so on.

        var A
        cpt A = 0.5
        assert P(A)
    """
    return Diagnostic("E403", f"expected {expected}, found {found}", hint, span)


def wrong_arguments(span: Span, problem: str, usage: str) -> Diagnostic:
    """E404: a function has the wrong arguments.

    The hint gives its form.

        var A, B
        ask dsep(A)
    """
    return Diagnostic("E404", problem, f"write {usage}", span)


def wrong_scope(span: Span, function: str, found: str, wanted: Collection[str], names: Collection[str]) -> Diagnostic:
    """E405: a function is put to the wrong thing.

    Without `in NAME`, a call is put to the network.

        data d { {Tea} }
        ask count(Tea)
    """
    message = f"`{function}` is a question for {listing(wanted, 'or', quote='')}, not for {found}"
    hint = f"add {listing([f'in {name}' for name in names], 'or')} after the call"
    return Diagnostic("E405", message, hint if names else "declare one, and name it with `in NAME`", span)


def no_tables(span: Span, what: str) -> Diagnostic:
    """E406: a question needs tables, and the model has none.

    A structure answers only graph questions.

        var A
        ask P(A)
    """
    hint = "give each variable a `cpt`; without tables a model answers only graph questions"
    return Diagnostic("E406", f"{what} needs probability tables, and this model has none", hint, span)


def state_needed(span: Span, variable: str, states: Sequence[str]) -> Diagnostic:
    """E407: an event needs a state.

    Only a true/false variable is an event by its name alone.

        var A
        var Sky: clear, dark
        cpt A = 0.5
        cpt Sky = uniform
        ask P(A | Sky)
    """
    hint = f"name one, as in `{variable} = {states[0]}`; the states are {listing(states)}"
    return Diagnostic("E407", f"`{variable}` has states other than `true` and `false`, so it needs one", hint, span)


def unordered(span: Span, what: str, hint: str) -> Diagnostic:
    """E408: a value cannot be ordered.

    `none`, truths and a text column have no order.

        assert 0/0 < 1
    """
    return Diagnostic("E408", f"{what} cannot be ordered", hint, span)


def repeated_variable(span: Span | None, variable: str) -> Diagnostic:
    """E409: a variable stands in two parts of one question.

    The two sides and the conditions must not overlap.

        var A, B
        ask dsep(A, B | A)
    """
    message = f"`{variable}` stands in more than one part of this question"
    return Diagnostic("E409", message, "use each variable once", span)


def too_little_data(span: Span | None, rows: int, expected: float) -> Diagnostic:
    """E410: a test has too little data.

    A test without power would say yes to any independence, so it says nothing.

        data d {
          {A, B}
          {A}
          {B}
          {}
        }
        ask independent(A, B) in d
    """
    message = (
        f"too little data for this test: {rows:,} rows, with an expected count of {expected:.2g} where 5 is needed"
    )
    return Diagnostic("E410", message, "collect more rows, or condition on fewer variables", span)


def too_large(span: Span | None, what: str, size: int | None, limit: int, hint: str) -> Diagnostic:
    """E411: a question is too large to answer.

    Its size is worked out before any memory is taken.

        data d { {A, B, C} }
        mine m from d {
          min_count: 1
          limit: 3
        }
    """
    need = (
        f"more than {limit:,} {what}"
        if size is None or size > 10**18
        else f"{size:,} {what}, and the limit is {limit:,}"
    )
    return Diagnostic("E411", f"this needs {need}", hint, span)


def undirected(span: Span | None, edges: Sequence[str], examples: Sequence[tuple[str, str]]) -> Diagnostic:
    """E412: an answer depends on an edge that has no direction.

    Data can show that two variables are linked without showing which is the cause. A question is answered only if
    every way to direct such edges gives the same answer.

        var Smoker, Cough
        edge Smoker -- Cough
        ask parents(Cough)
    """
    message = f"this depends on the direction of {listing(edges, most=20)}, which the graph leaves open"
    if examples:
        message += ": it can be " + ", or ".join(f"{value} with `{arrows}`" for value, arrows in examples)
    hint = (
        "if you know which is the cause, tell `learn` with `order`, `context`, `required` or `forbidden`; "
        "in a written graph, change `--` to `->`, with the tables to match"
    )
    return Diagnostic("E412", message, hint, span)
